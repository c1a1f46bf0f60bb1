package slurmlist

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

// PlanFormat makes squeue print planned nodes, which its JSON lacks in 22.05. The listing then starts with PlanHeader.
const (
	PlanFormat = "%i|%S|%Y"
	PlanHeader = "JOBID|START_TIME|SCHEDNODES"
)

// ReadPlans reads what squeue prints with PlanFormat.
func ReadPlans(text string, zone *time.Location) record.Listing {
	l := record.Listing{Scheduler: site.Slurm, Of: record.Plans, Plans: map[string]record.Plan{}}
	for line := range strings.Lines(strings.TrimPrefix(text, PlanHeader)) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		fields := strings.Split(line, "|")
		if len(fields) != 3 {
			l.Problems = append(l.Problems, fmt.Sprintf("%s is not a job, a start and a list of nodes", job.Quote(line)))
			continue
		}
		start, err := printedTime(fields[1], zone)
		if err != nil {
			l.Problems = append(l.Problems, fmt.Sprintf("job %s: %v", job.Quote(fields[0]), err))
			continue
		}
		l.Plans[planKey(fields[0])] = record.Plan{Start: start, Nodes: printedNodes(fields[2])}
	}
	return l
}

// AddPlans gives each job its plan. The start is taken with the nodes, since backfill may have run between two listings.
func AddPlans(jobs []job.Live, plans map[string]record.Plan) {
	for i := range jobs {
		if plan, found := plans[planKey(jobs[i].ID)]; found {
			setPlan(&jobs[i], plan)
		}
	}
}

// planKey leaves out the indices of an array's waiting tasks, which squeue writes in more than one way.
func planKey(id string) string {
	key, _, _ := strings.Cut(id, "[")
	return key
}

// barred matches the reasons for which a job would wait even on an empty cluster.
var barred = regexp.MustCompile(`^(Assoc|QOS|Max|Account|Partition|Invalid|BadConstraints|JobArrayTaskLimit)`)

// setPlan passes over a job that may not start, for which Slurm can go on showing its last plan.
func setPlan(l *job.Live, plan record.Plan) {
	if l.State != job.Queued || barred.MatchString(l.Reason) {
		return
	}
	if plan.Start.IsZero() {
		plan.Nodes = ""
	}
	l.EstimatedStart, l.PlannedNodes = plan.Start, plan.Nodes
}

// printedTime reads a time in Slurm's default format, or in that of SLURM_TIME_FORMAT=%s. It is zero where there is none.
func printedTime(text string, zone *time.Location) (time.Time, error) {
	if text == "N/A" || text == "Unknown" || text == "None" {
		return time.Time{}, nil
	}
	if seconds, err := strconv.ParseUint(text, 10, 34); err == nil {
		return time.Unix(int64(seconds), 0).UTC(), nil
	}
	at, err := time.ParseInLocation("2006-01-02T15:04:05", text, zone)
	if err != nil {
		return at, fmt.Errorf("%s is not a time that the portal reads; list it again with SLURM_TIME_FORMAT=%%s", job.Quote(text))
	}
	return at.UTC(), nil
}

func printedNodes(text string) string {
	if text == "(null)" {
		return ""
	}
	return text
}
