# The fields of PBS's routing, defaults and sharing.
format: 1
id: pbs-routing
name: Routing
scheduler: pbs
time_zone: UTC
unit: SU
servers: [{name: one, old_style_limits: true}]
gpu_types: [{name: a100}]
models:
  - name: big
    nodes: 30
    cores: 64
    memory: 512 GB
    gpus: [{type: a100, count: 4}]
    labels: [{name: Qlist, value: gpu}, {name: Qlist, value: cpu}]
    sharing: default_excl
queues:
  - {name: entry, default: true, routes_to: [gpu, cpu]}
  - name: cpu
    defaults: {chunk: {no_gpus: true}, job: {no_gpus: true}}
  - name: gpu
    route_only: true
    limits: {min_chunks: 2, max_chunks: 3}
    defaults:
      arrangement: scatter
      sharing: exclhost
      chunk: {cpus: 4, gpus: 1, memory: 5 GB, labels: [{name: Qlist, value: gpu}]}
      job: {cpus: 6, gpus: 2, memory: 7 GB, labels: [{name: Qlist, value: cpu}]}
rules: {queue_labels: [Qlist], maximums_are_defaults: true}
unmodelled:
  - {setting: max_run_res.ncpus, effect: A job may never start., resources: [scratch], above: {chunks: 8, cpus: 9, gpus: 10, memory: 11 GB}}
