package api

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/internal/usage/review"
)

// RunList is a page of finished runs.
type RunList struct {
	Runs []Run `json:"runs" doc:"The one that ended last comes first."`
	Visibility
	Page
}

// Run is one start of one job, so a requeued job has two.
type Run struct {
	ID      int64  `json:"id" doc:"The portal's own."`
	Site    string `json:"site"`
	Server  string `json:"server"`
	Job     string `json:"job" doc:"The scheduler's id, as users write it." example:"4711"`
	Name    string `json:"name,omitempty"`
	User    string `json:"user,omitempty" example:"user01"`
	Project string `json:"project,omitempty" doc:"The code that it is charged to." example:"ab123"`
	Queue   string `json:"queue,omitempty"`
	QoS     string `json:"qos,omitempty"`
	Model   string `json:"model,omitempty" doc:"Several models are joined by +."`
	Import  int    `json:"import,omitempty" doc:"The number of the import that brought it. Left out for a run from before imports were recorded."`

	Submitted       time.Time    `json:"submitted,omitzero"`
	Start           time.Time    `json:"start,omitzero" doc:"Left out for a job that ended while it waited."`
	End             time.Time    `json:"end"`
	Day             usage.Day    `json:"day" doc:"When it ended on the site's calendar, which decides its award period."`
	ElapsedSeconds  int64        `json:"elapsed_seconds" example:"7200"`
	WalltimeSeconds *int64       `json:"walltime_seconds,omitempty"`
	EndState        job.EndState `json:"ending,omitempty" enum:"completed,failed,out_of_memory,timed_out,cancelled,requeued,preempted,node_failure,resized"`
	ExitStatus      *int         `json:"exit_status,omitempty"`

	Asked    runResources `json:"asked" doc:"Over all its nodes. A figure that is zero or not recorded is left out."`
	Assigned runResources `json:"assigned"`
	Phases   []runPhase   `json:"phases,omitempty" doc:"What it held in turn, if it released nodes. Its charge and GPU-hours follow them."`
	GPUHours job.Amount   `json:"gpu_hours" doc:"A MIG slice, a shard or an MPS share counts as its part of a card."`
	HeldGPUs *int         `json:"held_gpus,omitempty" doc:"Those that it is charged on. Left out if that is not known."`
	Charge   *runCharge   `json:"charge,omitempty" doc:"A run has this or unpriced."`
	Unpriced *unpriced    `json:"unpriced,omitempty"`
	Flag     *billingFlag `json:"flag,omitempty" doc:"Present where Slurm's own billing disagrees with the portal's rate, which the charge follows."`
}

type runPhase struct {
	ElapsedSeconds int64        `json:"elapsed_seconds"`
	Assigned       runResources `json:"assigned"`
}

type runResources struct {
	Nodes  int   `json:"nodes,omitempty"`
	GPUs   int   `json:"gpus,omitempty"`
	Shards int   `json:"shards,omitempty" doc:"Shares of GPUs, which gpus leaves out."`
	MPS    int   `json:"mps,omitempty" doc:"The same, through MPS."`
	CPUs   int   `json:"cpus,omitempty"`
	MemMiB int64 `json:"mem_mib,omitempty"`
}

type runCharge struct {
	Unit     string      `json:"unit"`
	Amount   job.Amount  `json:"amount"`
	Refunded job.Amount  `json:"refunded,omitzero" doc:"The part of the amount that was given back. Left out if there is none." example:"1"`
	Drawn    job.Amount  `json:"drawn" doc:"What it takes from the award: the amount less any refund, or nothing inside a prepaid block."`
	Prepaid  bool        `json:"prepaid,omitempty" doc:"True for a run inside a prepaid block."`
	IdleGPUs job.Amount  `json:"idle_gpus" doc:"The part of the amount that paid for GPUs held but not asked for." example:"0"`
	Unused   *job.Amount `json:"unused_gpus" nullable:"true" doc:"Another part, that paid for GPUs which were asked for and sat idle. Null if no GPU was measured." example:"0"`
	Revision int         `json:"revision" doc:"The revision of the site that priced it."`
}

type unpriced struct {
	Cause  usage.Cause `json:"cause" enum:"incomplete_record,no_model,no_rate,gpus_unknown"`
	Reason string      `json:"reason"`
}

type billingFlag struct {
	Slurm  int `json:"slurm" doc:"The billing for an hour, as Slurm recorded it."`
	Portal int `json:"portal"`
}

type runDetail struct {
	Run
	Working      *working       `json:"working,omitempty" doc:"Left out for a run that has no price or never started."`
	Estimated    *runEstimate   `json:"estimated,omitempty" doc:"Left out where the record does not hold a request that can be priced."`
	NotEstimated string         `json:"not_estimated,omitempty" doc:"Why it is left out, in sentences."`
	Used         runUse         `json:"used" doc:"What it used. A figure that is null was not measured."`
	Fitted       *fittedRequest `json:"fitted,omitempty" doc:"Its request, cut down to what it and its user's recent runs of that name used. Left out if the page offers none."`
	NotFitted    string         `json:"not_fitted,omitempty" doc:"Which cuts are left out, if such a run ran out of memory or time, or came close."`
	Corrections  []correction   `json:"corrections" doc:"What has changed its charge, the earliest first. The charge is that after them all."`
}

type working struct {
	PerHour     job.Amount `json:"per_hour"`
	Arithmetic  []string   `json:"arithmetic" doc:"The charge written out for people."`
	Waived      bool       `json:"waived" doc:"It is free, because a node failed."`
	RateAssumed bool       `json:"rate_assumed" doc:"The rate stands in until an admin sets the real one."`
}

type runEstimate struct {
	Unit    string     `json:"unit"`
	Amount  job.Amount `json:"amount" doc:"What the run's request is estimated at, for the time that it ran."`
	Agrees  bool       `json:"agrees" doc:"Whether that is the charge."`
	Reasons []string   `json:"reasons,omitempty" doc:"Why it is not."`
}

type correction struct {
	ID       int64                `json:"id" doc:"The id in the list of corrections."`
	Kind     usage.CorrectionKind `json:"kind" enum:"refund,refund_undone,repricing,void"`
	Old      unitAmount           `json:"old" doc:"Its charge before, less any refund."`
	New      unitAmount           `json:"new"`
	Revision int                  `json:"revision,omitempty" doc:"That of a re-pricing."`
	At       time.Time            `json:"at"`
	Reason   string               `json:"reason"`
}

type runsInput struct {
	UsageFilter
	Named
	Job       string          `query:"job" doc:"An id as qsub, qstat, sbatch or squeue prints it. That of an array gives all of its tasks."`
	Search    string          `query:"search" doc:"Such an id if some run has it, and otherwise part of a name in any case."`
	EndState  job.EndState    `query:"ending" enum:"completed,failed,out_of_memory,timed_out,cancelled,requeued,preempted,node_failure,resized"`
	Avoidable usage.Avoidable `query:"avoidable" enum:"idle_gpus,unused_gpus,failed,timed_out" doc:"Only runs with this kind of avoidable spend."`
	Unpriced  bool            `query:"unpriced" doc:"Only runs that have no price."`
	Cause     usage.Cause     `query:"cause" enum:"incomplete_record,no_model,no_rate,gpus_unknown" doc:"Only runs that have no price for this cause."`
	Flagged   bool            `query:"flagged" doc:"Only runs that have a flag."`
	Refunded  bool            `query:"refunded" doc:"Only runs that have had a refund."`
	SatIdle   bool            `query:"sat_idle" doc:"Only runs with a GPU that was measured idle, whatever it cost."`
	Import    int             `query:"import" minimum:"1" maximum:"2147483647" doc:"Only the runs of the import with this number."`
	NoProject bool            `query:"no_project" doc:"Only runs that name no project."`
	Paging
}

type runInput struct {
	AtSite
	Run int64 `path:"run" doc:"The id in the list of runs."`
}

func (a stored) addRuns(read section) {
	serve(read, huma.Operation{
		OperationID: "list-runs", Path: "/api/v1/sites/{site}/runs", Summary: "List finished runs", Description: whoSeesRuns,
	}, a.listRuns)
	serve(read, huma.Operation{
		OperationID: "get-run",
		Path:        "/api/v1/sites/{site}/runs/{run}",
		Summary:     "Read a run, and how its charge comes about",
		Description: "For its user, its project's PI and managers, and admins.",
	}, a.getRun)
}

func (a stored) listRuns(ctx context.Context, in *runsInput) (RunList, error) {
	visible, visibility, err := a.visibleRuns(ctx, in.UsageFilter)
	if err != nil {
		return RunList{}, err
	}
	place, err := in.place()
	if err != nil {
		return RunList{}, err
	}
	filter := usage.RunFilter{
		Filter: visible, JobID: in.Job, Search: in.Search, Name: in.Name,
		EndState: in.EndState, Avoidable: in.Avoidable, Unpriced: in.Unpriced, Cause: in.Cause, Flagged: in.Flagged,
		Refunded: in.Refunded, SatIdle: in.SatIdle, Import: in.Import,
	}
	if in.NoProject {
		if filter.Project.Set {
			return RunList{}, errcode.Refuse("no_project", "give project or no_project, and not both")
		}
		filter.Project = job.Some("")
	}
	page, err := a.Ledger.Runs(ctx, viewer(ctx), filter, usage.Cursor(place), in.Limit)
	if errors.Is(err, usage.ErrBadCursor) {
		err = errBadCursor
	}
	return RunList{each(page.Runs, runOf), visibility, pageBefore(string(page.Next))}, err
}

func (a stored) getRun(ctx context.Context, in *runInput) (runDetail, error) {
	d, err := a.Ledger.Run(ctx, viewer(ctx), in.Run)
	if err == nil && d.Site != in.Site {
		err = errcode.ErrNotFound
	}
	if err != nil {
		return runDetail{}, err
	}
	detail := runDetail{Run: runOf(d.Run), Corrections: each(d.Corrections, func(c usage.RunCorrection) correction {
		return correction{c.ID, c.Kind, unitAmountOf(c.From), unitAmountOf(c.To), c.Revision, c.At.UTC(), c.Reason}
	})}
	if d.Priced() && d.Price != nil {
		detail.Working = &working{d.Price.PerHour(), d.Arithmetic(), d.Waived, d.RateAssumed()}
	}
	c := review.Compare(&d)
	if c.Estimated != nil {
		detail.Estimated = &runEstimate{c.Estimated.Price.Unit, c.Estimated.Amount, c.Verdict == review.Agrees, c.Reasons}
	} else {
		detail.NotEstimated = strings.Join(c.Reasons, " ")
	}
	s, err := a.inForce(ctx, in.Site)
	if err != nil {
		return runDetail{}, err
	}
	others, err := a.Ledger.RunsNamedLike(ctx, viewer(ctx), &d.Run, usage.DayOf(s.Local(a.now())))
	offer := review.FindOffer(s, &d.Run, a.now(), others...)
	detail.Used, detail.Fitted, detail.NotFitted = runUseOf(&d.Facts), fittedOf(&d.Run, offer.Fitted), offer.Withheld
	return detail, err
}

func runOf(r usage.Run) Run {
	f := &r.Facts
	run := Run{
		ID: r.ID, Site: r.Site, Server: f.Server, Job: f.ID, Name: f.Name, User: f.User, Project: r.Project, Queue: f.Queue, QoS: f.QoS, Model: r.Model,
		Submitted: f.Submitted.UTC(), End: f.End.UTC(), Day: r.Day, ElapsedSeconds: seconds(f.Duration()), WalltimeSeconds: knownSeconds(f.Walltime),
		EndState: f.EndState, ExitStatus: f.ExitStatus.Pointer(), Asked: resourcesOf(f.Asked), Assigned: resourcesOf(f.AtFirst().Assigned), HeldGPUs: r.HeldGPUs.Pointer(),
		GPUHours: r.Sums().GPUHours(), Import: r.Import,
	}
	if len(f.Phases) > 1 {
		run.Phases = job.Each(f.Phases, func(p job.Phase) runPhase { return runPhase{seconds(p.Elapsed), resourcesOf(p.Assigned)} })
	}
	if !f.NeverStarted {
		run.Start = f.Start.UTC()
	}
	if r.Priced() {
		run.Charge = &runCharge{r.Unit, r.Amount, r.Refunded, r.Drawn(), r.Prepaid, r.Idle, nil, r.Revision}
		if r.GPUTime.Measured > 0 {
			run.Charge.Unused = &r.Unused
		}
	} else {
		run.Unpriced = &unpriced{r.Cause, r.Reason}
	}
	if r.ExpectedBilling.Set {
		run.Flag = &billingFlag{f.Billing.Value, r.ExpectedBilling.Value}
	}
	return run
}

func resourcesOf(a job.Allotment) runResources {
	shares := job.TotalShares(a.Shares)
	return runResources{a.Nodes, a.GPUs, shares.Of(job.Shard), shares.Of(job.MPS), a.CPUs, mebibytes(a.Mem)}
}
