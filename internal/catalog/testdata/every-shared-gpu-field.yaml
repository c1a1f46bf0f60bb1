format: 1
id: shared-gpus
name: Shared GPUs
scheduler: slurm
time_zone: UTC
unit: SU
servers: [{name: one}]
gpu_types: [{name: a100}, {name: v100}, {name: small, slices: 1, slices_per_card: 4}]
models:
  - {name: sharded, nodes: 2, cores: 32, memory: 256 GB, gpus: [{type: a100, count: 4}], shards: [{type: a100, count: 32}], shares_span_gpus: true}
  - {name: mps, nodes: 2, cores: 32, memory: 256 GB, gpus: [{type: v100, count: 2}], mps: [{type: v100, count: 200}]}
  - {name: sliced, nodes: 2, cores: 32, memory: 256 GB, gpus: [{type: small, count: 4}]}
queues:
  - {name: gpu, default: true, limits: {max_walltime: 24 h}}
rates:
  - terms:
      - {resource: gpu, price: 8}
      - {resource: shard, gpu_type: a100, price: 1}
      - {resource: mps, price: 8, per: 100}
