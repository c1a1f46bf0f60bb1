version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: internal/postgres/queries
    gen:
      go:
        package: db
        out: internal/postgres/db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        initialisms: [id, cpu, gpu]
        rename:
          qos: QoS
          ending: EndState
          mark: ETag
        overrides:
          - {db_type: pg_catalog.int4, go_type: int}
          - {db_type: pg_catalog.int4, nullable: true, go_type: {type: int, pointer: true}}
          - {db_type: pg_catalog.interval, go_type: time.Duration}
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: pg_catalog.timestamptz, go_type: time.Time}
          # internal/postgres/amount.go teaches pgx this type.
          - {db_type: pg_catalog.numeric, go_type: gpuportal/internal/job.Amount}
          - {db_type: pg_catalog.numeric, nullable: true, go_type: {import: gpuportal/internal/job, type: Amount, pointer: true}}
