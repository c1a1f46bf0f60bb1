package slurmlist

import (
	"regexp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// SettingsHeader is what scontrol show config starts with.
const SettingsHeader = "Configuration data as of"

var schedulerType = regexp.MustCompile(`(?m)^SchedulerType\s*=\s*(\S+)`)

// ReadSettings reads from scontrol show config whether Slurm backfills, and how far.
func ReadSettings(text string) (record.Listing, error) {
	plugin := schedulerType.FindStringSubmatch(text)
	if plugin == nil {
		return record.Listing{}, record.FileError("the configuration has no SchedulerType, so it may be cut short")
	}
	return record.Listing{Scheduler: site.Slurm, Of: record.Settings, NoBackfill: plugin[1] == "sched/builtin", Backfill: job.Some(readBackfill(text))}, nil
}
