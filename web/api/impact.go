package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type replay struct {
	State    string        `json:"state" enum:"working,failed,finished"`
	ETag     string        `json:"mark" doc:"That of the draft which it weighs."`
	FirstDay usage.Day     `json:"first_day" doc:"It replays the runs that ended in these days."`
	LastDay  usage.Day     `json:"last_day" example:"2026-12-29"`
	AskedAt  time.Time     `json:"asked_at"`
	Done     int           `json:"done" doc:"Runs so far. Like total, it is 0 until a server takes the replay up."`
	Total    int           `json:"total"`
	Result   *replayResult `json:"result,omitempty" doc:"Present once it has finished. It leaves out whatever the revision in force does too."`
}

type replayResult struct {
	Replay   int64           `json:"replay" doc:"The lists of its runs, projects and broken jobs need this."`
	Runs     int             `json:"runs" doc:"All that were replayed."`
	Projects int             `json:"projects" doc:"Likewise."`
	Unread   int             `json:"unread" doc:"Runs whose record does not hold the request, so that no limit was checked."`
	Refused  int             `json:"refused"`
	Users    int             `json:"users" doc:"Those who ran the refused runs."`
	Within   int             `json:"within" doc:"Refused runs that only asked for more time than they needed."`
	Repriced int             `json:"repriced"`
	Unpriced int             `json:"unpriced" doc:"Runs that would have no price any more."`
	Rules    []refusingRule  `json:"rules" doc:"A run counts under each that it breaks."`
	Renamed  []renamedPart   `json:"renamed" doc:"The new names that scripts would have to use. Their runs are judged under them."`
	Charges  []chargesChange `json:"charges" doc:"The whole site's, in each unit in which a charge changes."`
	Saved    breakage        `json:"saved"`
	Waiting  breakage        `json:"waiting"`
	Snapshot time.Time       `json:"snapshot,omitzero" doc:"When the waiting jobs were listed. Left out if they never were."`
}

type refusingRule struct {
	Number  int      `json:"number"`
	Queue   string   `json:"queue" doc:"With the QoS, if there is one."`
	Code    job.Code `json:"code" doc:"That of the finding."`
	Brief   string   `json:"brief" example:"16 h at most"`
	Refused int      `json:"refused"`
	Within  int      `json:"within"`
}

type renamedPart struct {
	Path site.Path `json:"path" example:"queues.debug"`
	Old  string    `json:"old" example:"devel"`
	New  string    `json:"new" example:"debug"`
	Runs int       `json:"runs" doc:"Those that name it."`
}

type chargesChange struct {
	Unit  string     `json:"unit"`
	Now   job.Amount `json:"now" doc:"Under the revision in force."`
	Draft job.Amount `json:"draft"`
}

func chargesChangeOf(c impact.Charges) chargesChange { return chargesChange(c) }

type breakage struct {
	Checked int `json:"checked"`
	Broken  int `json:"broken" doc:"Jobs that work under the revision in force, and not under the draft."`
}

type replayDays struct {
	FirstDay string `json:"first_day,omitempty" format:"date" doc:"The default is 89 days before today."`
	LastDay  string `json:"last_day,omitempty" format:"date" doc:"The default is today."`
}

const impactPath = draftPath + "/impact"

func (a stored) addImpact(read, write section) {
	serve(write, write.changing(huma.Operation{
		OperationID:   "start-replay",
		Path:          impactPath,
		DefaultStatus: http.StatusAccepted,
		Summary:       "Replay past runs under the draft",
		Description:   "It takes the place of the site's last replay. The draft must have edits, no problems and a revision in force.",
		RequestBody:   example(replayDays{"2026-10-01", "2026-12-31"}),
	}), opening(a.replayable, a.startReplay))
	serve(read, huma.Operation{
		OperationID: "get-replay",
		Path:        impactPath,
		Summary:     "Read a replay's progress, and its result",
		Description: "Ask until `state` is not `working`. If the draft as it stands has no recent replay, this starts one, as the review page does.",
	}, opening(a.replayable, a.getReplay))
}

// replayable returns a draft that can be replayed to its site's admins.
func (a stored) replayable(ctx context.Context, siteID string) (policy.Draft, error) {
	d, err := a.openDraft(ctx, siteID)
	if err == nil {
		err = impact.Replayable(d)
	}
	return d, err
}

func (a stored) startReplay(ctx context.Context, in *siteInput[replayDays], d policy.Draft) (replay, error) {
	span, err := readDays(in.Body.FirstDay, in.Body.LastDay, a.Replays.UsualSpan(d))
	if err != nil {
		return replay{}, err
	}
	started, err := a.Replays.Start(ctx, caller(ctx), d, span)
	return replayOf(d, started), err
}

func (a stored) getReplay(ctx context.Context, _ *AtSite, d policy.Draft) (replay, error) {
	latest, err := a.Replays.Of(ctx, caller(ctx), d)
	return replayOf(d, latest), err
}

func replayOf(d policy.Draft, r impact.Replay) replay {
	out := replay{State: "working", ETag: d.ETag(), FirstDay: r.First, LastDay: r.Last, AskedAt: r.AskedAt.UTC(), Done: r.Done, Total: r.Total}
	switch {
	case r.Failed:
		out.State = "failed"
	case r.Result != nil:
		out.State, out.Result = "finished", resultOf(r.ID(), r.Result)
	}
	return out
}

func resultOf(id int64, r *impact.Result) *replayResult {
	return &replayResult{
		Replay: id, Runs: r.Runs, Projects: r.Projects, Unread: r.Unread, Refused: r.Refused, Users: r.Users, Within: r.Within,
		Repriced: r.Repriced, Unpriced: r.Unpriced, Charges: each(r.Charges, chargesChangeOf), Snapshot: r.Snapshot.UTC(),
		Saved: breakage{r.Saved.Checked, r.Saved.Broken}, Waiting: breakage{r.Waiting.Checked, r.Waiting.Broken},
		Renamed: each(r.Renamed, func(p impact.Renamed) renamedPart { return renamedPart{p.Path, p.From, p.To, p.Runs} }),
		Rules: each(r.Limits, func(l impact.Limit) refusingRule {
			return refusingRule{Number: l.Number, Queue: l.Destination, Code: l.Code, Brief: l.Brief, Refused: l.Refused, Within: l.Within}
		}),
	}
}
