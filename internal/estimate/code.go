package estimate

import "gpuportal/internal/job"

// A queue's or QoS's limits and window.
const (
	CodeWalltimeLimit   job.Code = "walltime_limit"
	CodeTooFewNodes     job.Code = "too_few_nodes"
	CodeTooFewGPUs      job.Code = "too_few_gpus"
	CodeTooFewCPUs      job.Code = "too_few_cpus"
	CodeTooLittleMemory job.Code = "too_little_memory"
	CodeTooShort        job.Code = "too_short"
	CodeNodeLimit       job.Code = "node_limit"
	CodeGPULimit        job.Code = "gpu_limit"
	CodeCPULimit        job.Code = "cpu_limit"
	CodeMemoryLimit     job.Code = "memory_limit"
	CodeBillingLimit    job.Code = "billing_limit"
	CodeMinutesLimit    job.Code = "minutes_limit"
	CodeJobLimit        job.Code = "job_limit"
	CodeQueueClosed     job.Code = "queue_closed"
	CodeQueueReserved   job.Code = "queue_reserved"
	CodeUnknownLimit    job.Code = "unknown_limit"
	CodeWindow          job.Code = "window"
	CodeWindowCloses    job.Code = "window_closes"
)

// The price, and how far it can be trusted.
const (
	CodeNoRate           job.Code = "no_rate"
	CodeNoTimeLimit      job.Code = "no_time_limit"
	CodeDefaultWalltime  job.Code = "default_walltime"
	CodeIdleGPUs         job.Code = "idle_gpus"
	CodePriceRange       job.Code = "price_range"
	CodeOpenChargingRule job.Code = "open_charging_rule"
	CodeUnconfirmedRate  job.Code = "unconfirmed_rate"
	CodeAssumedHardware  job.Code = "assumed_hardware"
	CodeSiteNotice       job.Code = "site_notice"
)

// A script as a whole, and its body.
const (
	CodeSubmittedJob       job.Code = "submitted_job"
	CodeOtherScheduler     job.Code = "other_scheduler"
	CodeLateHardwareModule job.Code = "late_hardware_module"
	CodeVisibleDevices     job.Code = "visible_devices"
	CodeWrongShell         job.Code = "wrong_shell"
	CodeLoginShell         job.Code = "login_shell"
	CodeTooManyRanks       job.Code = "too_many_ranks"
	CodeFirstNodeOnly      job.Code = "first_node_only"
)
