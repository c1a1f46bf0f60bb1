# The rules that stand for what PBS hooks do.
format: 1
id: pbs-hooks
name: Hooks
scheduler: pbs
time_zone: UTC
unit: core-hours
servers:
  - {name: one}
gpu_types:
  - {name: a100}
models:
  - {name: big, nodes: 2, cores: 8, memory: 64 GB, gpus: [{type: a100, count: 2}], labels: [{name: gpu_type, value: a100}]}
queues:
  - {name: work, walltime_steps: [{above_cpus: 8, max_walltime: 5 h}]}
rates:
  - {jobs: with_gpus, unit: GPU-hours, terms: [{resource: gpu, price: 1}]}
  - {jobs: without_gpus, terms: [{resource: cpu, price: 1}]}
price_factors:
  - {resource: job_priority, value: premium, factor: 1.5, description: Sooner, default: true, queues: [work]}
rules:
  job_wide_resources: [gpu_type]
  job_wide_retired: true
  totals_become_nodes: true
  cores_follow_gpus: true
  routes_by_labels: true
