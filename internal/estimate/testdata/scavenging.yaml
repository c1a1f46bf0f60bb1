format: 1
id: scavenging
name: Scavenging
scheduler: slurm
time_zone: UTC
unit: SU
servers: [{name: main}]
gpu_types: [{name: a100}]
models:
  - {name: c, nodes: 4, cores: 64, memory: 256 GB}
  - {name: g, nodes: 2, cores: 64, memory: 256 GB, gpus: [{type: a100, count: 4}]}
queues:
  - {name: cpu, models: [c], default: true, limits: {max_walltime: 48 h}, defaults: {memory_per_cpu: 2 GB}}
  - {name: gpu, models: [g], limits: {max_walltime: 48 h, min_gpus: 1}, defaults: {memory_per_cpu: 2 GB}}
  - {name: scavenge, preemptible: true, limits: {max_walltime: 48 h}, defaults: {memory_per_cpu: 2 GB}}
qos:
  - {name: normal, default: true}
  - {name: debug, priority: 10, limits: {max_walltime: 30 min}}
  - {name: high, priority: 100, undecided_factor: 2}
  - {name: standby, preemptible: true, limits: {max_walltime: 7 days}, overrides: {max_walltime: true}}
rates:
  - terms: [{resource: cpu, price: 1}]
