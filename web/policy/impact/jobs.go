package impact

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/policy/impact"
	"gpuportal/web/form"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

type jobList struct {
	impact.Page
	filter impact.Filter
}

// Jobs lists the runs behind a row of the panel.
func (p Pages) Jobs(w http.ResponseWriter, r *http.Request) {
	d := frame.DraftOf(r)
	query := r.URL.Query()
	f := impact.Filter{
		Replay: form.ID(query.Get("replay")), Limit: int(form.ID(query.Get("limit"))), Before: form.ID(query.Get("before")),
		Effect: impact.Effect(query.Get("effect")), Project: job.Optional[string]{Value: query.Get("project"), Set: query.Has("project")},
	}
	found, err := p.Replays.Jobs(r.Context(), frame.Person(r), d, f)
	switch {
	case errors.Is(err, impact.ErrOutdated):
		ui.Done(w, r, link.Review(d.Site.ID), "That list was of an earlier draft or replay. This is how things stand now.")
	case err != nil:
		ui.Fail(w, r, err)
	default:
		ui.RenderOrSend(w, r, jobsPage(jobList{found, f}), p.jobsFile(r, f))
	}
}

var effectTitles = map[impact.Effect]string{
	impact.Refused:  "Jobs that would be refused",
	impact.Within:   "Refused jobs that finished within the limit",
	impact.Repriced: "Jobs whose charge would change",
	impact.Unpriced: "Jobs that would have no price",
}

func (l jobList) heading() string {
	title, chosen := effectTitles[l.filter.Effect]
	limits := l.Replay.Result.Limits
	if at := slices.IndexFunc(limits, func(limit impact.Limit) bool { return limit.Number == l.filter.Limit }); at >= 0 {
		title = "Jobs refused by " + limitName(limits[at].Rule)
	} else if !chosen {
		title = "Affected jobs"
	}
	if l.filter.Project.Set {
		title += " · " + projectName(l.filter.Project.Value)
	}
	return title
}

func (l jobList) from(siteID string, before int64) string {
	l.filter.Before = before
	return link.ImpactJobs(siteID, l.filter)
}

func whyAffected(v *impact.Verdict) string {
	sentences := job.Each(v.Refusals, func(refusal impact.Violation) string { return refusal.Message })
	if v.LosesPrice() {
		sentences = append(sentences, v.Draft.Reason)
	}
	return strings.Join(sentences, " ")
}
