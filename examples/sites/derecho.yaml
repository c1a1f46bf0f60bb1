# A job pays for GPU-hours if it asks for a GPU, and for core-hours if not. Outside develop it pays for whole nodes.
# Source: NCAR's HPC documentation (github.com/NCAR/HPC-Docs) of May 2026: "Job submission queues and charges", the pages on
# job scripts, preemption, peer scheduling and memory use, and Derecho's hardware table.
format: 1
id: derecho
name: Derecho
centre: NCAR
description: An example of routing queues, priorities that change the price, and two units. The centre does not endorse it.
scheduler: pbs
time_zone: America/Denver
unit: core-hours

servers:
  - {name: desched1, submit_from: [derecho.hpc.ucar.edu]}

gpu_types:
  - {name: a100, title: A100, memory: 40 GB}

# Memory is what jobs can use.
models:
  - {name: cpu, title: CPU nodes, nodes: 2488, sockets: 2, cores: 128, memory: 240812 MB}
  - name: gpu
    nodes: 82
    cores: 64
    memory: 498907 MB
    gpus: [{type: a100, count: 4}]
    labels: [{name: gpu_type, value: a100}]

# PBS holds a job to min_gpus only if it has some ngpus, so the GPU queues give every chunk a default of 0.
queues:
  - {name: main, description: Production work on whole nodes., routes_to: [cpu, gpu]}
  - {name: develop, description: Short tests on shared nodes., routes_to: [cpudev, gpudev]}
  - {name: preempt, description: Idle nodes at a fifth of the price. A job may be stopped at ten minutes' notice., routes_to: [pcpu, pgpu]}
  - name: cpu
    route_only: true
    models: [cpu]
    limits: {max_walltime: 12 h, no_gpus: true}
    defaults: {arrangement: scatter}
    billing: {whole_nodes: true}
  - name: gpu
    route_only: true
    models: [gpu]
    limits: {max_walltime: 12 h, min_gpus: 1}
    defaults: {arrangement: scatter, chunk: {no_gpus: true}}
    billing: {whole_nodes: true}
  - name: cpudev
    route_only: true
    models: [cpu]
    limits: {max_walltime: 6 h, no_gpus: true, max_cpus: 256}
  - name: gpudev
    route_only: true
    models: [gpu]
    limits: {max_walltime: 6 h, min_gpus: 1, max_gpus_per_user: 8}
    defaults: {chunk: {no_gpus: true}}
  - name: pcpu
    route_only: true
    preemptible: true
    models: [cpu]
    limits: {max_walltime: 100 h, no_gpus: true}
    defaults: {arrangement: scatter}
    billing: {whole_nodes: true, factor: 0.2}
  - name: pgpu
    route_only: true
    preemptible: true
    models: [gpu]
    limits: {max_walltime: 100 h, min_gpus: 1}
    defaults: {arrangement: scatter, chunk: {no_gpus: true}}
    billing: {whole_nodes: true, factor: 0.2}

rates:
  - {jobs: with_gpus, unit: GPU-hours, terms: [{resource: gpu, price: 1}]}
  - {jobs: without_gpus, terms: [{resource: cpu, price: 1}]}

# The formula for shared nodes has no factor, and preempt has its own in place of these.
price_factors:
  - {resource: job_priority, value: regular, factor: 1, default: true, queues: [cpu, gpu]}
  - {resource: job_priority, value: premium, factor: 1.5, queues: [cpu, gpu], description: The job starts sooner.}
  - {resource: job_priority, value: economy, factor: 0.7, queues: [cpu, gpu], description: The job waits longer.}

rules:
  recommended_options: [project]
  other_resources: [mps]
  chunk_default: {cpus: 1}
  # -l gpu_type=a100 was the documented form until November 2025.
  job_wide_resources: [gpu_type]
  job_wide_retired: true

status:
  # The guide's table calls develop's GPU queue gpu, as it does main's, though the two have different limits.
  queues.gpudev.name: assumed
  # It tells users to submit to the routing queues, and does not say that the others refuse them.
  queues.cpu.route_only: assumed
  queues.gpu.route_only: assumed
  queues.cpudev.route_only: assumed
  queues.gpudev.route_only: assumed
  queues.pcpu.route_only: assumed
  queues.pgpu.route_only: assumed
  rules.recommended_options: assumed
  rules.chunk_default: assumed
