.PHONY: dist check-dist

PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64 darwin/amd64

dist: bin/tools/nfpm ## Build archives and Debian packages in dist/ (PLATFORMS=linux/amd64 for some)
	scripts/dist dist $(PLATFORMS)

check-dist: bin/tools/nfpm ## Try this machine's archive, its package and a fresh clone, outside the checkout (Debian or Ubuntu)
	@scripts/ensure-installed postgresql curl systemd
	scripts/dist-check
