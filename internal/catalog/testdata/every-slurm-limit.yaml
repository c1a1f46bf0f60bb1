# The fields for Slurm's limits, their order, and who may use a partition.
format: 1
id: every-slurm-limit
name: Limits
scheduler: slurm
time_zone: UTC
unit: SU
servers: [{name: one}]
gpu_types: [{name: a100}]
models:
  - {name: big, nodes: 4, cores: 8, memory: 64 GB, gpus: [{type: a100, count: 4}]}
queues:
  - {name: gpu, partition_qos: own, priority_tier: 3, groups: [staff], denied_projects: [p9], hidden: true}
  - {name: old, closed: true, alternate: gpu}
  - {name: held, stopped: true, admins_only: true, needs_reservation: true}
qos:
  - name: own
    hidden: true
    deny_on_limit: true
    tres_limits: [{limit: MaxTRESPU, resource: gpu, gpu_type: a100, amount: 6}]
  - name: over
    needs_reservation: true
    overrides: {partition_qos: true, max_walltime: true, min_nodes: true, max_nodes: true}
rates:
  - {combine: max_plus_gpus, floor_hourly: true, floating_point: true, terms: [{resource: cpu, price: 0.58}, {resource: gpu, price: 2}]}
rules: {limits_shape_jobs: true, enforce_part_limits: any, ignores_unknown_qos: true}
