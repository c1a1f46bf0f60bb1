package estimate

import (
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Query is what the command and the API are asked, in its JSON form. Programs rely on its names.
type Query struct {
	Script string   `json:"script,omitempty" doc:"A job script, a whole qsub, sbatch, salloc or srun command, or shell code that submits a job. It is never run."`
	Args   []string `json:"args,omitempty" doc:"Arguments of qsub or sbatch, one word each. They override the script."`
	Env    []string `json:"env,omitempty" doc:"Variables of the submitting shell, each as NAME=value. sbatch reads those such as SBATCH_PARTITION, which override the script and give way to args."`
	At     string   `json:"at,omitempty" doc:"When the job is submitted, which chooses the rates and limits, and matters to a weekly window. Without an offset it is on the site's clocks. The default is now." example:"2027-03-04 09:00"`
	Fix    bool     `json:"fix,omitempty" doc:"Also give the script after every fix that needs no choice."`
	Advise bool     `json:"advise,omitempty" doc:"Also try a fix for each finding, price each sharing, and give advice. That is about twice the work."`
}

// Answer estimates the query at a site. It fails only when At is not a time. See Elsewhere for sites.
func (q Query) Answer(s *site.Site, now time.Time, sites func() []*site.Site) (Report, error) {
	at, err := q.Moment(s, now)
	if err != nil {
		return Report{}, err
	}
	var c Check
	if q.Fix || q.Advise {
		c = Source(s, q.source(), at)
	} else {
		c = q.Check(s, at)
	}
	report := c.Report(q.Fix, sites)
	if q.Advise {
		report.Sharings = c.sharingReports()
		report.Advice = c.adviceReports()
	}
	return report, nil
}

// Check estimates the query's job as submitted at a moment, whatever its At says, and tries no fixes.
func (q Query) Check(s *site.Site, at time.Time) Check { return check(s, q.source(), at, withoutFixes) }

func (q Query) source() job.Source { return job.Source{Script: q.Script, Args: q.Args, Env: q.Env} }

// Moment returns when the job is submitted.
func (q Query) Moment(s *site.Site, now time.Time) (time.Time, error) {
	if q.At == "" {
		return now, nil
	}
	return s.ParseMoment(q.At)
}
