version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [gpuportal]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - forbidigo
    - funlen
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [forbidigo, funlen, gocognit, gosec, noctx, unparam]
      # The operator chooses the data directory and PATH.
      - path: ^internal/postgres/private/
        linters: [gosec]
        text: ^G70[23]
      # Only the pure packages are kept from the clock.
      - path-except: ^internal/(job|site|scheduler|charge|estimate|builder|reservation)/
        linters: [forbidigo]

  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep)$
          msg: pure code is handed the time as a value
    funlen:
      lines: 80
      statements: 50
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors
        - G204 # running PostgreSQL's and the schedulers' programs is part of the job
        - G304 # as is opening the files that a user names
    nolintlint:
      require-explanation: true
      require-specific: true

    # The order of the packages: each imports only those before it. Tests may import any.
    depguard:
      rules:
        job:
          list-mode: lax
          files: ["**/internal/job/**", "!$test"]
          deny: &only-those-above
            - pkg: gpuportal/
              desc: a package imports only those before it in the order
          allow:
            - gpuportal/internal/job
        site:
          list-mode: lax
          files: ["**/internal/site/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
        scheduler:
          list-mode: lax
          files: ["**/internal/scheduler/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
        charge:
          list-mode: lax
          files: ["**/internal/charge/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
        estimate:
          list-mode: lax
          files: ["**/internal/estimate/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
        builder:
          list-mode: lax
          files: ["**/internal/builder/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
        reservation:
          list-mode: lax
          files: ["**/internal/reservation/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
        catalog:
          list-mode: lax
          files: ["**/internal/catalog/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/postgres
        audit:
          list-mode: lax
          files: ["**/internal/audit/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/postgres
        mail:
          list-mode: lax
          files: ["**/internal/mail/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/mail
        account:
          list-mode: lax
          files: ["**/internal/account/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/postgres
        usage:
          list-mode: lax
          files: ["**/internal/usage/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/postgres
        cluster:
          list-mode: lax
          files: ["**/internal/cluster/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/postgres
        allocation:
          list-mode: lax
          files: ["**/internal/allocation/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/allocation
            - gpuportal/internal/postgres
        alert:
          list-mode: lax
          files: ["**/internal/alert/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/allocation
            - gpuportal/internal/alert
            - gpuportal/internal/postgres
        policy:
          list-mode: lax
          files: ["**/internal/policy/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/allocation
            - gpuportal/internal/policy
            - gpuportal/internal/postgres
        collector:
          list-mode: lax
          files: ["**/internal/collector/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/allocation
            - gpuportal/internal/policy
            - gpuportal/internal/collector
        demo:
          list-mode: lax
          files: ["**/internal/demo/**", "!$test"]
          deny: *only-those-above
          allow:
            - gpuportal/internal/job
            - gpuportal/internal/site
            - gpuportal/internal/scheduler
            - gpuportal/internal/charge
            - gpuportal/internal/estimate
            - gpuportal/internal/builder
            - gpuportal/internal/reservation
            - gpuportal/internal/catalog
            - gpuportal/internal/audit
            - gpuportal/internal/mail
            - gpuportal/internal/account
            - gpuportal/internal/usage
            - gpuportal/internal/cluster
            - gpuportal/internal/allocation
            - gpuportal/internal/policy
            - gpuportal/internal/collector
            - gpuportal/internal/demo
            - gpuportal/internal/postgres
        postgres:
          list-mode: lax
          files: ["**/internal/postgres/**", "!$test"]
          deny:
            - pkg: gpuportal/
              desc: postgres holds no rule, and imports no domain package
          allow:
            - gpuportal/internal/postgres
            - gpuportal/migrations
        pure:
          files:
            - "**/internal/job/**"
            - "**/internal/site/**"
            - "**/internal/scheduler/**"
            - "**/internal/charge/**"
            - "**/internal/estimate/**"
            - "**/internal/builder/**"
            - "**/internal/reservation/**"
            - "!$test"
          deny:
            - { pkg: net/http, desc: pure code knows no HTTP }
            - { pkg: database/sql, desc: pure code knows no database }
            - { pkg: github.com/jackc, desc: pure code knows no database }
        collector-has-no-database:
          files: ["**/internal/collector/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: the collector has no database }
            - { pkg: github.com/jackc, desc: the collector has no database }
        test-support:
          files:
            - "!$test"
            - "!**/internal/browsertest/**"
            - "!**/internal/postgres/pgtest/**"
            - "!**/web/webtest/**"
            - "!**/web/spend/spendtest/**"
          deny:
            - { pkg: gpuportal/internal/browsertest, desc: it is for tests only }
            - { pkg: gpuportal/internal/postgres/pgtest, desc: it is for tests only }
            - { pkg: gpuportal/internal/mail/mailtest, desc: it is for tests only }
            - { pkg: gpuportal/web/webtest, desc: it is for tests only }
            - { pkg: gpuportal/web/spend/spendtest, desc: it is for tests only }
