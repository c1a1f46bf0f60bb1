format: 1
id: every-slurm-field
name: Slurm
scheduler: slurm
time_zone: UTC
unit: SU
servers: [{name: one}]
gpu_types: [{name: a100}, {name: 1g.10gb+me}]
models:
  - name: mig
    nodes: 2
    cores: 8
    memory: 64 GB
    gpus: [{type: 1g.10gb+me, count: 7}, {type: a100, count: 1}]
    features: [nvme, ib]
    weight: 1000000
    module: mig
flavours:
  - {name: fast, title: Fast, models: [mig], constraint: nvme&ib, module: fast}
queues:
  - name: gpu
    qos: [low]
    defaults: {memory_per_cpu: 1 GB, memory_per_node: 2 GB, memory_per_gpu: 3 GB, cpus_per_gpu: 4}
qos:
  - {name: plain, preemptible: true, undecided_factor: 2}
  - name: low
    description: Low
    default: true
    priority: 7
    limits: {max_walltime: 1 h, max_gpus: 16}
    billing: {factor: 0.25, min_time: 2 h, whole_nodes: true}
rules: {plugin_options: [gpu-mps, tmp-size=], findings_off: [odd_cpus], require_exclusive: true, whole_nodes_above_one: true, exclusive_takes_memory: true, other_features: [old]}
unmodelled:
  - {setting: LLN=YES, effect: It spreads jobs out., queues: [gpu], qos: [low]}
reservations:
  offers: [{name: pair, model: mig, nodes: 2, price_per_hour: 10.000001, ec2_instance_type: g1.large}]
  lengths: [{name: weeks, step_days: 7, max_days: 28}]
  max_days_ahead: 30
  changeover_utc: 9:05
  unusable_end: 30 min
  max_nodes_per_block: 2
  max_nodes: 8
