# Between them, the two files here set every field of a site, each to a value unlike its neighbours'.
format: 1
id: every-pbs-field
name: "Zürich “α” \U0001F680"
centre: "null"
description: 'Quotes " and '' , a \ and a # stay: text'
scheduler: pbs
time_zone: Australia/Lord_Howe
unit: SU
servers:
  - {name: one, submit_from: [login1, login2]}
  - {name: two}
gpu_types:
  - {name: a100, title: A100, memory: 80 GB, specs: [{name: "true", value: "1.10"}, {name: "<<", value: "2026-01-01"}]}
models:
  - name: big
    title: Big
    server: two
    hosts: ["big[0-9]*"]
    nodes: 30
    sockets: 2
    cores: 64
    threads_per_core: 3
    memory: 512 GB
    gpus: [{type: a100, count: 8}]
    specs: [{name: "~", value: "\U0001F680 & <b>"}]
    vnodes: 4
    labels: [{name: model, value: "007"}]
    max_gpus_per_job: 5
    nvlink_domain_nodes: 6
  - {name: small, nodes: 1, cores: 1, memory: 1 GB}
flavours:
  - {name: any, title: Any, models: [big]}
queues:
  - name: work
    server: two
    description: Work
    models: [big]
    default: true
    projects: [p1, p2]
    priority: -3
    preemptible: true
    suggest_up_to: 90 min
    limits:
      max_walltime: 45 days
      min_nodes: 2
      max_nodes: 9
      max_gpus: 10
      max_cpus: 11
      min_walltime: 1 min
      min_gpus: 5
      min_cpus: 6
      min_memory: 7 GB
      max_memory: 800 GB
      max_memory_per_node: 12 GB
      max_jobs_per_user: 14
      max_running_per_user: 13
      max_gpus_per_user: 15
    windows: [{opens: "Friday 18:30", closes: "Monday 06:00"}, {opens: "Sunday 00:00", closes: "Sunday 01:00"}]
    defaults: {walltime: 61 s}
    billing: {factor: 0, min_time: 2 h, whole_nodes: true}
  - {name: work, routed: true, closed: true}
  - {name: old, closed: true, limits: {no_gpus: true}}
rates:
  - queue: work
    model: big
    unit: EUR
    combine: max
    round_up_shares: true
    terms:
      - {resource: gpu, gpu_type: a100, price: 999999999.000000000001, per: 4}
      - {resource: memory, price: 144, per_memory: 382 GB}
  - {floor_hourly: true, terms: [{resource: node, price: 0}]}
charging: {shared_pays_for_vnodes: true, excl_holds_node: true, waive_node_failure: true, gpus_not_recorded: true}
awards: {first_month: 4, needs_award: [credits], needs_balance: [core-hours], refuse: uncovered, overdraft_percent: 5, exempt_queues: [old]}
money: {currency: CHF, prices: [{unit: credits, price: 0.0125, from: 2027-01-01}]}
idle_alerts: {after: 90 min, weekly_gpu_hours: 24}
rules:
  required_options: [queue]
  recommended_options: [project]
  forbidden_options: [array]
  project_option: group_list
  max_array_size: 4000001
  sets_visible_devices: true
  modules_need_login_shell: true
  required_resources: [model]
  other_resources: [scratch]
  chunk_default: {cpus: 4, gpus: 3, memory: 32 GB}
  chunk_minimum: {cpus: 2, gpus: 1, memory: 1048577 bytes}
presets:
  - {name: mpi, title: MPI, models: [big], recommended: true, modules: [mpi/1.0], environment: [{name: DEBUG, value: "no"}], launcher: mpi}
notices:
  - {name: wide, text: Wide, warning: true, when: {model: big, min_nodes: 2, min_gpus: 3, memory_per_node_above: 4 GB}}
unmodelled:
  - {setting: resources_max.scratch=1tb, effect: It can refuse a job., jobs: with_gpus, models: [big], dismissed: true}
status:
  models.big: assumed
  models.big.cores: documented
