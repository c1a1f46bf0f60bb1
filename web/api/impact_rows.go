package api

import (
	"context"
	"fmt"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/usage"
)

type affectedRunList struct {
	Runs []affectedRun `json:"runs" doc:"The one that ended last comes first."`
	Page
}

type affectedRun struct {
	ID       int64       `json:"id" doc:"The id in the list of runs."`
	Job      string      `json:"job" example:"4711"`
	User     string      `json:"user,omitempty" example:"user01"`
	Project  string      `json:"project,omitempty" example:"ab123"`
	Queue    string      `json:"queue,omitempty"`
	Day      usage.Day   `json:"day"`
	Refusals []string    `json:"refusals" doc:"Why the draft would refuse it."`
	Within   bool        `json:"within" doc:"Only its time limit is refused, and it completed in the time that the draft allows."`
	Now      *unitAmount `json:"now,omitempty" doc:"Its charge under the revision in force. Left out if it has no price."`
	Draft    *unitAmount `json:"draft,omitempty" doc:"Likewise, under the draft."`
	Unpriced string      `json:"unpriced,omitempty" doc:"Why the draft has no price for it."`
}

type affectedProjectList struct {
	Projects []affectedProject `json:"projects" doc:"Those that go over an award come first."`
	Page
}

type affectedProject struct {
	Code     string          `json:"code" doc:"It is empty for runs that name no project."`
	Refused  int             `json:"refused"`
	Repriced int             `json:"repriced"`
	Unpriced int             `json:"unpriced"`
	Charges  []chargesChange `json:"charges"`
	Overruns []overrun       `json:"overruns" doc:"Awards that it keeps within, and would not under the draft."`
}

type overrun struct {
	FirstDay usage.Day  `json:"first_day"`
	LastDay  usage.Day  `json:"last_day" example:"2027-09-30"`
	Unit     string     `json:"unit"`
	By       job.Amount `json:"by"`
}

type brokenJobList struct {
	Jobs []brokenJob `json:"jobs" doc:"Waiting jobs, and then saved ones."`
	Page
}

type brokenJob struct {
	Kind  string `json:"kind" enum:"waiting,saved"`
	Name  string `json:"name" doc:"A waiting job's id, or a saved job's name."`
	Owner string `json:"owner"`
	Why   string `json:"why"`
}

// OfReplay is the input of a list behind a replay's result.
type OfReplay struct {
	AtSite
	Replay int64 `query:"replay" required:"true" doc:"From the result. Once the draft or its replay has changed, the list is refused with 409."`
	Paging
}

type affectedRunsInput struct {
	OfReplay
	Effect  impact.Effect `query:"effect" enum:"refused,within,repriced,unpriced" doc:"Only the runs behind the result's count of this name."`
	Rule    int           `query:"rule" minimum:"1" doc:"Only those that the result's rule with this number refuses."`
	Project string        `query:"project" doc:"A project's code."`
}

func (a stored) addImpactRows(read section) {
	serve(read, huma.Operation{
		OperationID: "list-affected-runs", Path: impactPath + "/runs", Summary: "List the runs that the draft would refuse or price otherwise",
	}, opening(a.openDraft, a.listAffectedRuns))
	serve(read, huma.Operation{
		OperationID: "list-affected-projects", Path: impactPath + "/projects", Summary: "List what the draft would do to each project",
	}, opening(a.openDraft, a.listAffectedProjects))
	serve(read, huma.Operation{
		OperationID: "list-broken-jobs",
		Path:        impactPath + "/jobs",
		Summary:     "List the waiting and saved jobs that the draft would break",
		Description: fmt.Sprintf("A replay keeps the first %d of each kind, and its result counts them all.", impact.MostListed),
	}, opening(a.openDraft, a.listBrokenJobs))
}

func (a stored) listAffectedRuns(ctx context.Context, in *affectedRunsInput, d policy.Draft) (affectedRunList, error) {
	before, err := in.number()
	if err != nil {
		return affectedRunList{}, err
	}
	f := impact.Filter{Replay: in.Replay, Effect: in.Effect, Limit: in.Rule, Project: given(in.Project), Before: before, Most: in.Limit}
	page, err := a.Replays.Jobs(ctx, caller(ctx), d, f)
	list := affectedRunList{Runs: each(page.Jobs, affectedRunOf)}
	if page.Next != 0 {
		list.Page = pageBefore(strconv.FormatInt(page.Next, 10))
	}
	return list, err
}

func affectedRunOf(j impact.Job) affectedRun {
	priced := func(c usage.Charge) *unitAmount {
		if !c.Priced() {
			return nil
		}
		return &unitAmount{c.Unit, c.Amount}
	}
	return affectedRun{
		ID: j.ID, Job: j.Facts.ID, User: j.Facts.User, Project: j.Project, Queue: j.Facts.Queue, Day: j.Day,
		Refusals: each(j.Verdict.Refusals, func(r impact.Violation) string { return r.Message }), Within: j.Verdict.Within,
		Now: priced(j.Verdict.Now), Draft: priced(j.Verdict.Draft), Unpriced: j.Verdict.Draft.Reason,
	}
}

func (a stored) listAffectedProjects(ctx context.Context, in *OfReplay, d policy.Draft) (affectedProjectList, error) {
	finished, err := a.Replays.Finished(ctx, caller(ctx), d, in.Replay)
	if err != nil {
		return affectedProjectList{}, err
	}
	projects, page, err := pageOfFixed(finished.Result.Affected, in.Paging)
	return affectedProjectList{each(projects, func(p impact.Project) affectedProject {
		overruns := each(p.Overruns, func(o impact.Overrun) overrun { return overrun{o.Period.First, o.Period.Last, o.Unit, o.By} })
		return affectedProject{Code: p.Code, Refused: p.Refused, Repriced: p.Repriced, Unpriced: p.Unpriced, Charges: each(p.Charges, chargesChangeOf), Overruns: overruns}
	}), page}, err
}

func (a stored) listBrokenJobs(ctx context.Context, in *OfReplay, d policy.Draft) (brokenJobList, error) {
	finished, err := a.Replays.Finished(ctx, caller(ctx), d, in.Replay)
	if err != nil {
		return brokenJobList{}, err
	}
	broken := func(kind string, b impact.Breakage) []brokenJob {
		return each(b.Jobs, func(j impact.BrokenJob) brokenJob { return brokenJob{kind, j.Name, j.Owner, j.Why} })
	}
	jobs, page, err := pageOfFixed(append(broken("waiting", finished.Result.Waiting), broken("saved", finished.Result.Saved)...), in.Paging)
	return brokenJobList{jobs, page}, err
}
