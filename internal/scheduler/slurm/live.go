package slurm

import "gpuportal/internal/job"

// OptionsOf returns the options that the listing gave.
func (Scheduler) OptionsOf(l *job.Live) []string { return l.Options }
