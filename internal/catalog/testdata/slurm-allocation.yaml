# The fields for what Slurm gives a job.
format: 1
id: slurm-allocation
name: Allocation
scheduler: slurm
time_zone: UTC
unit: SU
servers: [{name: one}]
models:
  - {name: plain, nodes: 4, sockets: 2, cores: 30, reserved_cores: 2, reserved_by_list: true, memory: 64 GB}
queues:
  - {name: whole, allocation: {exclusive: true}}
  - {name: part, allocation: {allocates: cores_and_memory, max_memory_per_cpu: 4 GB, max_cpus_per_node: 16}}
rules: {allocates: sockets, one_task_per_core: true, packs_sockets: true, slurm_version: "24.11"}
