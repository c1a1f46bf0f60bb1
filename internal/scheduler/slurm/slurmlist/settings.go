package slurmlist

import (
	"regexp"

	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// SettingsHeader is what scontrol show config starts with.
const SettingsHeader = "Configuration data as of"

var builtinScheduler = regexp.MustCompile(`(?m)^SchedulerType\s*=\s*sched/builtin\b`)

// ReadSettings reads from scontrol show config whether Slurm backfills.
func ReadSettings(text string) record.Listing {
	return record.Listing{Scheduler: site.Slurm, Of: record.Settings, NoBackfill: builtinScheduler.MatchString(text)}
}
