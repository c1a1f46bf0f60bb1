# Nodes are shared. A job pays for the GPUs that it asks for, or for its cores if it asks for no GPU.
# Source: NCAR's HPC documentation (github.com/NCAR/HPC-Docs) of May 2026: "Job submission queues and charges",
# "Casper Node Types", and the pages on job scripts, peer scheduling and memory use.
format: 1
id: casper
name: Casper
centre: NCAR
description: An example of many kinds of node behind one routing queue, charged in two units. The centre does not endorse it.
scheduler: pbs
time_zone: America/Denver
unit: core-hours

servers:
  - {name: casper-pbs, submit_from: [casper.hpc.ucar.edu]}

gpu_types:
  - {name: v100, title: V100, memory: 32 GB}
  - {name: a100_80gb, title: A100, memory: 80 GB}
  - {name: a100_40gb, title: A100, memory: 40 GB}
  - {name: h100, title: H100, memory: 80 GB}
  - {name: mi300a, title: MI300A, memory: 128 GB}
  - {name: l40, title: L40, memory: 48 GB}
  - {name: gp100, title: GP100, memory: 16 GB}

# Cores and memory are the most that the table of node types lets a chunk ask for. A node answers to several values of gpu_type.
models:
  - {name: genoa, nodes: 64, cores: 62, memory: 732 GB, labels: [{name: cpu_type, value: genoa}]}
  - {name: cascadelake, nodes: 62, cores: 34, memory: 354 GB, labels: [{name: cpu_type, value: cascadelake}]}
  - {name: genoa_large, nodes: 6, cores: 62, memory: 1525 GB, labels: [{name: cpu_type, value: genoa}]}
  - {name: cascadelake_large, nodes: 2, cores: 36, memory: 1500 GB, labels: [{name: cpu_type, value: cascadelake}]}
  - name: v100_4way
    nodes: 4
    cores: 36
    memory: 768 GB
    gpus: [{type: v100, count: 4}]
    labels:
      - {name: gpu_type, value: v100}
      - {name: gpu_type, value: v100_32gb}
      - {name: gpu_type, value: v100_4way}
      - {name: gpu_type, value: cc70}
  - name: v100_8way
    nodes: 6
    cores: 36
    memory: 1152 GB
    gpus: [{type: v100, count: 8}]
    labels:
      - {name: gpu_type, value: v100}
      - {name: gpu_type, value: v100_32gb}
      - {name: gpu_type, value: v100_8way}
      - {name: gpu_type, value: cc70}
  - name: a100_4way
    nodes: 8
    cores: 128
    memory: 992 GB
    gpus: [{type: a100_80gb, count: 4}]
    labels:
      - {name: gpu_type, value: a100}
      - {name: gpu_type, value: a100_80gb}
      - {name: gpu_type, value: a100_4way}
      - {name: gpu_type, value: cc70}
      - {name: gpu_type, value: cc80}
      - {name: cpu_type, value: milan}
  - name: a100_1way
    nodes: 3
    cores: 36
    memory: 384 GB
    gpus: [{type: a100_40gb, count: 1}]
    labels:
      - {name: gpu_type, value: a100}
      - {name: gpu_type, value: a100_40gb}
      - {name: gpu_type, value: a100_1way}
      - {name: gpu_type, value: cc70}
      - {name: gpu_type, value: cc80}
  - name: h100
    nodes: 2
    cores: 64
    memory: 985 GB
    gpus: [{type: h100, count: 4}]
    labels:
      - {name: gpu_type, value: h100}
      - {name: gpu_type, value: h100_80gb}
      - {name: gpu_type, value: h100_4way}
      - {name: gpu_type, value: cc70}
      - {name: gpu_type, value: cc80}
      - {name: gpu_type, value: cc90}
  - name: mi300a
    nodes: 2
    cores: 96
    memory: 470 GB
    gpus: [{type: mi300a, count: 4}]
    sharing: force_exclhost
    labels:
      - {name: gpu_type, value: mi300a}
      - {name: gpu_type, value: mi300a_4way}
      - {name: gpu_type, value: gfx942}
  - name: l40
    nodes: 6
    cores: 48
    memory: 732 GB
    gpus: [{type: l40, count: 1}]
    labels:
      - {name: gpu_type, value: l40}
      - {name: gpu_type, value: l40_45gb}
      - {name: gpu_type, value: vis}
  - name: gp100
    nodes: 9
    cores: 36
    memory: 384 GB
    gpus: [{type: gp100, count: 1}]
    labels:
      - {name: gpu_type, value: gp100}
      - {name: gpu_type, value: gp100_16gb}
      - {name: gpu_type, value: vis}

queues:
  - name: casper
    description: Every job goes here, and is sent on by its memory and its GPUs.
    routes_to: [largemem, htc, nvgpu, amdgpu, vis]
  # The limit on the cores and memory of all of a user's running jobs is left out.
  - name: htc
    route_only: true
    models: [genoa, cascadelake]
    limits: {max_walltime: 24 h, no_gpus: true, max_cpus: 144}
  - name: largemem
    route_only: true
    models: [genoa_large, cascadelake_large]
    limits: {max_walltime: 24 h, no_gpus: true, max_chunks: 1, min_memory: 733 GB, max_running_per_user: 3}
  - name: nvgpu
    route_only: true
    models: [v100_4way, v100_8way, a100_4way, a100_1way, h100]
    limits: {max_walltime: 24 h, min_gpus: 1, max_gpus: 32}
    defaults: {chunk: {no_gpus: true}}
  - name: amdgpu
    route_only: true
    models: [mi300a]
    limits: {max_walltime: 24 h, min_gpus: 4, max_gpus: 8}
    defaults: {chunk: {no_gpus: true}}
  - name: vis
    route_only: true
    models: [l40, gp100]
    limits: {max_walltime: 24 h, max_gpus: 2}

rates:
  - {jobs: with_gpus, unit: GPU-hours, terms: [{resource: gpu, price: 1}]}
  - {jobs: without_gpus, terms: [{resource: cpu, price: 1}]}

rules:
  recommended_options: [project]
  # The guide gives job_priority a price only on Derecho.
  other_resources: [mps, job_priority]
  chunk_default: {cpus: 1, memory: 10 GB}
  # -l gpu_type=v100 was the documented form until November 2025.
  job_wide_resources: [gpu_type]
  job_wide_retired: true
  routes_by_labels: true

status:
  # The guide gives no order of routes or nodes, which decides where a job that names no gpu_type runs, and not its price.
  queues.casper.routes_to: assumed
  # It tells users to submit to casper, and does not say that the other queues refuse them.
  queues.htc.route_only: assumed
  queues.largemem.route_only: assumed
  queues.nvgpu.route_only: assumed
  queues.amdgpu.route_only: assumed
  queues.vis.route_only: assumed
  rules.recommended_options: assumed
  rules.other_resources: assumed
  rules.chunk_default: assumed
