# A job gives its totals, and pays for its CPUs or for its share of the memory, whichever is more. Shares are not rounded.
# Sources: NCI's pages "Job Costs" and "Queue Structure" (opus.nci.org.au). What is marked reported comes from the tools, job
# listings and error messages that Gadi's users have published, and should be checked against NCI's "Queue Limits".
# The Broadwell nodes with extra memory are left out.
format: 1
id: gadi
name: Gadi
centre: NCI
description: An example of a site where jobs ask for totals, which become whole nodes. The centre does not endorse it.
scheduler: pbs
time_zone: Australia/Sydney
unit: SU

servers:
  - {name: gadi-pbs, submit_from: [gadi.nci.org.au]}

gpu_types:
  - {name: V100, memory: 32 GB}
  - {name: A100, memory: 80 GB}
  - {name: H200, memory: 141 GB}

models:
  - {name: cascadelake, nodes: 3000, sockets: 2, cores: 48, memory: 192 GB}
  - {name: mover, nodes: 6, sockets: 2, cores: 48, memory: 192 GB}
  - {name: hugemem, nodes: 50, cores: 48, memory: 1470 GB}
  - {name: megamem, nodes: 4, cores: 48, memory: 2990 GB}
  - {name: sapphirerapids, nodes: 720, cores: 104, memory: 500 GB}
  - {name: skylake, nodes: 192, cores: 32, memory: 192 GB}
  - {name: broadwell, nodes: 800, cores: 28, memory: 256 GB}
  - {name: volta, nodes: 160, cores: 48, memory: 382 GB, gpus: [{type: V100, count: 4}]}
  - {name: dgxa100, nodes: 2, cores: 128, memory: 2000 GB, gpus: [{type: A100, count: 8}]}
  - {name: hopper, nodes: 30, cores: 48, memory: 1024 GB, gpus: [{type: H200, count: 4}]}

# Each queue sends its jobs to a twin, whose name is the one that listings and accounting show.
queues:
  - {name: normal, default: true, routes_to: [normal-exec]}
  - {name: express, routes_to: [express-exec]}
  - {name: copyq, routes_to: [copyq-exec]}
  - {name: hugemem, routes_to: [hugemem-exec]}
  - {name: megamem, routes_to: [megamem-exec]}
  - {name: normalsr, routes_to: [normalsr-exec]}
  - {name: expresssr, routes_to: [expresssr-exec]}
  - {name: normalsl, routes_to: [normalsl-exec]}
  - {name: normalbw, routes_to: [normalbw-exec]}
  - {name: expressbw, routes_to: [expressbw-exec]}
  - {name: gpuvolta, routes_to: [gpuvolta-exec]}
  - {name: dgxa100, routes_to: [dgxa100-exec]}
  - {name: gpuhopper, routes_to: [gpuhopper-exec]}
  - name: normal-exec
    route_only: true
    models: [cascadelake]
    limits: {max_walltime: 48 h, max_cpus: 20736, no_gpus: true}
    walltime_steps: [{above_cpus: 672, max_walltime: 24 h}, {above_cpus: 1440, max_walltime: 10 h}, {above_cpus: 2976, max_walltime: 5 h}]
  - name: express-exec
    route_only: true
    models: [cascadelake]
    limits: {max_walltime: 24 h, max_cpus: 3200, no_gpus: true}
    billing: {factor: 3}
    walltime_steps: [{above_cpus: 480, max_walltime: 5 h}]
  - name: copyq-exec
    route_only: true
    models: [mover]
    limits: {max_walltime: 10 h, max_cpus: 1, no_gpus: true}
  - name: hugemem-exec
    route_only: true
    models: [hugemem]
    limits: {max_walltime: 48 h, max_cpus: 192, no_gpus: true}
    walltime_steps: [{above_cpus: 48, max_walltime: 24 h}, {above_cpus: 96, max_walltime: 5 h}]
  - name: megamem-exec
    route_only: true
    models: [megamem]
    limits: {max_walltime: 48 h, max_cpus: 96, no_gpus: true}
    walltime_steps: [{above_cpus: 48, max_walltime: 24 h}]
  - name: normalsr-exec
    route_only: true
    models: [sapphirerapids]
    limits: {max_walltime: 48 h, max_cpus: 10400, no_gpus: true}
    walltime_steps: [{above_cpus: 1040, max_walltime: 24 h}, {above_cpus: 2080, max_walltime: 10 h}, {above_cpus: 4160, max_walltime: 5 h}]
  - name: expresssr-exec
    route_only: true
    models: [sapphirerapids]
    limits: {max_walltime: 24 h, max_cpus: 2080, no_gpus: true}
    billing: {factor: 3}
    walltime_steps: [{above_cpus: 1040, max_walltime: 5 h}]
  - name: normalsl-exec
    route_only: true
    models: [skylake]
    limits: {max_walltime: 48 h, max_cpus: 3200, no_gpus: true}
    walltime_steps: [{above_cpus: 288, max_walltime: 24 h}, {above_cpus: 608, max_walltime: 10 h}, {above_cpus: 1984, max_walltime: 5 h}]
  - name: normalbw-exec
    route_only: true
    models: [broadwell]
    limits: {max_walltime: 48 h, max_cpus: 10080, no_gpus: true}
    walltime_steps: [{above_cpus: 336, max_walltime: 24 h}, {above_cpus: 840, max_walltime: 10 h}, {above_cpus: 1736, max_walltime: 5 h}]
  - name: expressbw-exec
    route_only: true
    models: [broadwell]
    limits: {max_walltime: 24 h, max_cpus: 1848, no_gpus: true}
    billing: {factor: 3}
    walltime_steps: [{above_cpus: 280, max_walltime: 5 h}]
  - name: gpuvolta-exec
    route_only: true
    models: [volta]
    limits: {max_walltime: 48 h, min_gpus: 1, max_cpus: 960}
    defaults: {chunk: {no_gpus: true}}
    walltime_steps: [{above_cpus: 96, max_walltime: 24 h}, {above_cpus: 192, max_walltime: 5 h}]
  - name: dgxa100-exec
    route_only: true
    models: [dgxa100]
    limits: {max_walltime: 48 h, min_gpus: 1}
    defaults: {chunk: {no_gpus: true}}
    walltime_steps: [{above_cpus: 128, max_walltime: 5 h}]
  - name: gpuhopper-exec
    route_only: true
    models: [hopper]
    limits: {max_walltime: 48 h, min_gpus: 1}
    defaults: {chunk: {no_gpus: true}}

# A node's memory costs what its CPUs do.
rates:
  - {model: cascadelake, combine: max, terms: [{resource: cpu, price: 2}, {resource: memory, price: 96, per_memory: 192 GB}]}
  - {model: mover, combine: max, terms: [{resource: cpu, price: 2}, {resource: memory, price: 96, per_memory: 192 GB}]}
  - {model: hugemem, combine: max, terms: [{resource: cpu, price: 3}, {resource: memory, price: 144, per_memory: 1470 GB}]}
  - {model: megamem, combine: max, terms: [{resource: cpu, price: 5}, {resource: memory, price: 240, per_memory: 2990 GB}]}
  - {model: sapphirerapids, combine: max, terms: [{resource: cpu, price: 2}, {resource: memory, price: 208, per_memory: 500 GB}]}
  - {model: skylake, combine: max, terms: [{resource: cpu, price: 1.5}, {resource: memory, price: 48, per_memory: 192 GB}]}
  - {model: broadwell, combine: max, terms: [{resource: cpu, price: 1.25}, {resource: memory, price: 35, per_memory: 256 GB}]}
  - {model: volta, combine: max, terms: [{resource: cpu, price: 3}, {resource: memory, price: 144, per_memory: 382 GB}]}
  - {model: dgxa100, combine: max, terms: [{resource: cpu, price: 4.5}, {resource: memory, price: 576, per_memory: 2000 GB}]}
  - {model: hopper, combine: max, terms: [{resource: cpu, price: 7.5}, {resource: memory, price: 360, per_memory: 1024 GB}]}

rules:
  project_option: project
  forbidden_options: [select]
  other_resources: [jobfs, storage, wd, image, job_tags]
  chunk_default: {cpus: 1, memory: 500 MB}
  totals_become_nodes: true
  cores_follow_gpus: true

status:
  servers: reported
  gpu_types: reported
  models: reported
  models.cascadelake: documented
  models.volta.cores: documented
  models.volta.memory: documented
  models.mover.nodes: documented
  models.cascadelake.nodes: assumed
  models.hugemem.nodes: assumed
  models.megamem.nodes: assumed
  models.sapphirerapids.nodes: assumed
  models.skylake.nodes: assumed
  models.broadwell.nodes: assumed
  models.volta.nodes: assumed
  models.dgxa100.nodes: assumed
  models.hopper.nodes: assumed
  queues: reported
  queues.normal.default: assumed
  queues.normal-exec.limits.max_cpus: documented
  queues.express-exec.limits.max_cpus: documented
  queues.express-exec.billing: documented
  queues.express-exec.walltime_steps: assumed
  queues.gpuhopper-exec.limits: assumed
  queues.normal-exec.limits.max_jobs_per_user: assumed
  queues.express-exec.limits.max_jobs_per_user: assumed
  queues.copyq-exec.limits.max_jobs_per_user: assumed
  queues.hugemem-exec.limits.max_jobs_per_user: assumed
  queues.megamem-exec.limits.max_jobs_per_user: assumed
  queues.normalsr-exec.limits.max_jobs_per_user: assumed
  queues.expresssr-exec.limits.max_jobs_per_user: assumed
  queues.normalsl-exec.limits.max_jobs_per_user: assumed
  queues.normalbw-exec.limits.max_jobs_per_user: assumed
  queues.expressbw-exec.limits.max_jobs_per_user: assumed
  queues.gpuvolta-exec.limits.max_jobs_per_user: assumed
  queues.dgxa100-exec.limits.max_jobs_per_user: assumed
  rates: reported
  rates.cascadelake: documented
  rates.volta: documented
  rules: reported
  rules.cores_follow_gpus: documented
  rules.totals_become_nodes: assumed
  rules.chunk_default: assumed
