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
      - path-except: ^internal/(job|site|scheduler|charge|estimate|builder|reservation|usage/backtest)/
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

    depguard:
      rules:
        # The order of the packages: each may import only what its allow list names. Tests may import any.
        # A package's path is written once, as &name in its own rule, and later rules refer to it as *name.
        errcode:
          <<: &in-order
            list-mode: lax
            deny: [{ pkg: gpuportal/, desc: a package imports only those before it in the order }]
          files: ["**/internal/errcode/**", "!$test"]
          allow: [&errcode gpuportal/internal/errcode]
        job:
          <<: *in-order
          files: ["**/internal/job/**", "!$test"]
          allow: [&job gpuportal/internal/job]
        postgres:
          <<: *in-order
          files: ["**/internal/postgres/**", "!$test"]
          allow: [*errcode, *job, &postgres gpuportal/internal/postgres, gpuportal/migrations]
        audit:
          <<: *in-order
          files: ["**/internal/audit/**", "!$test"]
          allow: [*errcode, *postgres, &audit gpuportal/internal/audit]
        mail:
          <<: *in-order
          files: ["**/internal/mail/**", "!$test"]
          allow: [&mail gpuportal/internal/mail]
        site:
          <<: *in-order
          files: ["**/internal/site/**", "!$test"]
          allow: [*job, &site gpuportal/internal/site]
        charge:
          <<: *in-order
          files: ["**/internal/charge/**", "!$test"]
          allow: [*job, *site, &charge gpuportal/internal/charge]
        scheduler:
          <<: *in-order
          files: ["**/internal/scheduler/**", "!$test"]
          allow: [*job, *site, *charge, &scheduler gpuportal/internal/scheduler]
        estimate:
          <<: *in-order
          files: ["**/internal/estimate/**", "!$test"]
          allow: [*job, *site, *scheduler, *charge, &estimate gpuportal/internal/estimate]
        builder:
          <<: *in-order
          files: ["**/internal/builder/**", "!$test"]
          allow: [*job, *site, *scheduler, *charge, *estimate, &builder gpuportal/internal/builder]
        reservation:
          <<: *in-order
          files: ["**/internal/reservation/**", "!$test"]
          allow: [*job, *site, *scheduler, *charge, *estimate, *builder, &reservation gpuportal/internal/reservation]
        catalog:
          <<: *in-order
          files: ["**/internal/catalog/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            &catalog gpuportal/internal/catalog]
        account:
          <<: *in-order
          files: ["**/internal/account/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, &account gpuportal/internal/account]
        access:
          <<: *in-order
          files: ["**/internal/access/**", "!$test"]
          allow: [*errcode, *account, &access gpuportal/internal/access]
        usage:
          <<: *in-order
          files: ["**/internal/usage/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, &usage gpuportal/internal/usage]
        table:
          <<: *in-order
          files: ["**/internal/table/**", "!$test"]
          allow: [*job, *usage, &table gpuportal/internal/table]
        accuracy:
          <<: *in-order
          files: ["**/internal/accuracy/**", "!$test"]
          allow: [*errcode, *catalog, *access, *usage, &accuracy gpuportal/internal/accuracy]
        cluster:
          <<: *in-order
          files: ["**/internal/cluster/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, &cluster gpuportal/internal/cluster]
        allocation:
          <<: *in-order
          files: ["**/internal/allocation/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, *table, *cluster, &allocation gpuportal/internal/allocation]
        alert:
          <<: *in-order
          files: ["**/internal/alert/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, *table, *cluster, *allocation, *accuracy, &alert gpuportal/internal/alert]
        policy:
          <<: *in-order
          files: ["**/internal/policy/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, *table, *cluster, *allocation, &policy gpuportal/internal/policy]
        books:
          <<: *in-order
          files: ["**/internal/books/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *job, *site, *catalog, *account, *access, *usage, *table, *allocation, *policy,
            &books gpuportal/internal/books]
        report:
          <<: *in-order
          files: ["**/internal/report/**", "!$test"]
          allow: [*errcode, *postgres, *job, *site, *catalog, *access, *usage, *cluster, *allocation, &report gpuportal/internal/report]
        stores:
          <<: *in-order
          files: ["**/internal/stores/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, *table, *cluster, *allocation, *accuracy, *alert, *policy,
            *books, *report, &stores gpuportal/internal/stores]
        collector:
          <<: *in-order
          files: ["**/internal/collector/**", "!$test"]
          allow: [*errcode, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation, *catalog,
            *account, *access, *usage, *table, *cluster, *allocation, *policy, &collector gpuportal/internal/collector]
        hook:
          <<: *in-order
          files: ["**/internal/hook/**", "!$test"]
          allow: [*errcode, *job, *site, *scheduler, *collector, gpuportal/internal/hook]
        demo:
          <<: *in-order
          files: ["**/internal/demo/**", "!$test"]
          allow: [*errcode, *postgres, *audit, *mail, *job, *site, *scheduler, *charge, *estimate, *builder, *reservation,
            *catalog, *account, *access, *usage, *table, *cluster, *allocation, *policy, *books, *stores, *collector, &demo gpuportal/internal/demo]

        pure:
          files: ["**/internal/{job,site,scheduler,charge,estimate,builder,reservation}/**", "**/internal/usage/backtest/**", "!$test"]
          deny:
            - { pkg: net/http, desc: pure code knows no HTTP }
            - { pkg: database/sql, desc: pure code knows no database }
            - { pkg: github.com/jackc, desc: pure code knows no database }
        collector-has-no-database:
          files: ["**/internal/{collector,hook}/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: the collector has no database }
            - { pkg: github.com/jackc, desc: the collector has no database }
        test-support:
          files: ["!$test", "!**/{browsertest,pgtest,webtest,spendtest}/**"]
          deny:
            - { pkg: gpuportal/internal/browsertest, desc: it is for tests only }
            - { pkg: gpuportal/internal/postgres/pgtest, desc: it is for tests only }
            - { pkg: gpuportal/internal/mail/mailtest, desc: it is for tests only }
            - { pkg: gpuportal/web/webtest, desc: it is for tests only }
            - { pkg: gpuportal/web/spend/spendtest, desc: it is for tests only }
