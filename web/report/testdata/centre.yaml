# Eight whole cards, and one that is cut into seven slices.
format: 1
id: centre
name: Centre
scheduler: slurm
time_zone: Europe/London
unit: credits
servers: [{name: centre}]
gpu_types: [{name: a100}, {name: a100_1g.10gb}]
models:
  - {name: big, hosts: ["big*"], nodes: 2, cores: 32, memory: 256 GB, gpus: [{type: a100, count: 4}]}
  - {name: mig, hosts: ["mig*"], nodes: 1, cores: 28, memory: 224 GB, gpus: [{type: a100_1g.10gb, count: 7}]}
  - {name: cpu, hosts: ["cpu*"], nodes: 4, cores: 64, memory: 256 GB}
queues:
  - {name: short, default: true}
  - {name: long}
rates:
  - terms: [{resource: cpu, price: 1}]
