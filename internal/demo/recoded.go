package demo

import (
	"context"
	"errors"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

// One project had another code, which the records of its early jobs carry.
const (
	recodedProject, formerCode = "s1003", "s0903"
	recodedDaysAgo             = 120
)

func (w workload) recodedAt() time.Time { return w.founded.Add(-recodedDaysAgo * job.Day) }

// create gives a project its former code first, unless somebody has taken that.
func (o office) create(ctx context.Context, wanted allocation.Project) (allocation.Project, error) {
	store := o.projects.At(o.now.Add(-history))
	if wanted.Code != recodedProject {
		return store.Create(ctx, o.admin, wanted, reason)
	}
	first := wanted
	first.Code = formerCode
	p, err := store.Create(ctx, o.admin, first, reason)
	if _, taken := errors.AsType[*errcode.Error](err); taken {
		return store.Create(ctx, o.admin, wanted, reason)
	} else if err != nil {
		return p, err
	}
	p.Code = wanted.Code
	return p, o.projects.At(o.recodedAt()).Rename(ctx, o.admin, p, p.Code, p.Title, reason)
}

// recorded returns a job's records, under the code that its project had when it ended.
func (w workload) recorded(j sampleJob) []job.Run {
	records := j.records()
	if j.code != recodedProject || !j.endedAt().Before(w.recodedAt()) {
		return records
	}
	for i := range records {
		records[i].Group = formerCode
	}
	return records
}
