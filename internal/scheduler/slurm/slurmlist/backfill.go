package slurmlist

import (
	"regexp"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/reason"
	"gpuportal/internal/scheduler/record"
)

// defaultDepth is Slurm's own bf_max_job_test.
const defaultDepth = 500

var (
	parameters  = regexp.MustCompile(`(?m)^SchedulerParameters\s*=.*`)
	depthOption = regexp.MustCompile(`(?i)\bbf_max_job_test=([1-9]\d{0,6})\b`)
	capOption   = regexp.MustCompile(`(?i)\bbf_max_job_(user|assoc|part|user_part)=[1-9]`)
)

func readBackfill(config string) record.Backfill {
	options := parameters.FindString(config)
	b := record.Backfill{Depth: defaultDepth, Skips: capOption.MatchString(options)}
	if given := depthOption.FindStringSubmatch(options); given != nil {
		b.Depth, _ = strconv.Atoi(given[1]) // It is a few digits.
	}
	return b
}

// BackfillFull reports whether a cycle may end on the jobs that wait already.
func BackfillFull(b record.Backfill, jobs []job.Live) bool {
	waiting, planned := 0, 0
	for i := range jobs {
		if l := &jobs[i]; l.State == job.Queued && reason.KindOf(l.Reason) == reason.ForRoom {
			waiting++
			if !l.EstimatedStart.IsZero() {
				planned++
			}
		}
	}
	// Jobs that it skips do not count, and only a plan shows that one was tried. Some that were tried get none.
	return waiting >= b.Depth && (!b.Skips || planned >= b.Depth/2)
}
