# The package. scripts/dist sets the variables: TREE is the unpacked archive of the same platform.
name: gpuportal
version: ${VERSION}
version_schema: none
arch: ${ARCH}
maintainer: GPU Portal maintainers
section: science
depends: [adduser, ca-certificates, tzdata]
recommends: [curl]
suggests: [postgresql (>= 14)]
description: |
  check, price and account for GPU jobs on PBS and Slurm
  A web portal and command line that build and check job scripts, price them
  before they run, and charge finished runs to projects by the same rule.

  The server needs PostgreSQL, here or on another machine. The collector and
  the estimates on the command line do not.
contents:
  - { src: "${TREE}/bin", dst: /usr/bin, type: tree, expand: true }
  - { src: "${TREE}/share", dst: /usr/share, type: tree, expand: true }
  - { src: "${TREE}/systemd", dst: /lib/systemd/system, type: tree, expand: true }
  - { src: "${TREE}/etc/*", dst: /etc/gpuportal, type: config|noreplace, expand: true }
scripts:
  postinstall: packaging/debian/postinst
  preremove: packaging/debian/prerm
