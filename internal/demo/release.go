package demo

import (
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
)

// releasingEvery is how many of the PBS training jobs there are for each that gives up all but its first node.
const releasingEvery = 5

// records returns what the scheduler's accounting has of a job that has ended.
func (j sampleJob) records() []job.Run {
	run := j.run()
	first, _, several := strings.Cut(run.ExecVnode, ")+(")
	if !several || run.Name != "train" || run.EndState != job.Completed || j.id()%releasingEvery != 0 {
		return []job.Run{run}
	}
	at := j.estimate.Site.Local(run.Start.Add(run.Duration() * 3 / 4))
	_, offset := at.Zone()
	release := job.Run{
		Server: run.Server, ID: run.ID, Start: run.Start, End: run.Start, ExecVnode: first + ")",
		Event: job.Event{Kind: job.AfterRelease, Clock: at.Add(time.Duration(offset) * time.Second).Truncate(time.Second).UTC()},
	}
	vnodes, _ := acctlog.AppendVnodes(nil, "", release.ExecVnode) // The demo wrote it.
	acctlog.AddVnodes(&release.Assigned, vnodes)
	return []job.Run{release, run}
}
