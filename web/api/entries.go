package api

import (
	"cmp"
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

type awardEntryList struct {
	Entries []awardEntry `json:"entries" doc:"The newest first. A carry-over is there for both of its periods."`
	Page
}

type awardEntry struct {
	Number       int64                `json:"number" doc:"Its place among the project's entries, from 1."`
	Kind         allocation.EntryKind `json:"kind" enum:"grant,opening,transfer,refund,correction,carry_over,prepaid"`
	FirstDay     usage.Day            `json:"first_day" doc:"Of its period."`
	LastDay      usage.Day            `json:"last_day" example:"2027-09-30"`
	Unit         string               `json:"unit"`
	Amount       job.Amount           `json:"amount" doc:"Below zero for what leaves the period."`
	OtherProject string               `json:"other_project,omitempty" doc:"The far end of a transfer. Only admins get it."`
	At           time.Time            `json:"at"`
	By           string               `json:"by"`
	Reason       string               `json:"reason"`
}

type newEntry struct {
	Kind     allocation.EntryKind `json:"kind" enum:"grant,opening,correction,transfer,carry_over"`
	FirstDay usage.Day            `json:"first_day" doc:"Of the period, which is added if the project has none with these dates."`
	LastDay  usage.Day            `json:"last_day" example:"2027-09-30"`
	Unit     string               `json:"unit,omitempty" doc:"The default is the site's own."`
	Amount   job.Amount           `json:"amount" doc:"Only a correction or an opening balance may be below zero."`
	To       string               `json:"to,omitempty" doc:"For a transfer, the code of the project that gets the amount, in its period of today."`
	Reason   string               `json:"reason"`
}

type newEntryInput struct {
	OfProject
	Key  string `header:"Idempotency-Key" maxLength:"255" doc:"With it, the same entry counts once however often it is sent." example:"award-2026-0042"`
	Body newEntry
}

var exampleYear = allocation.Span{
	First: usage.DayOf(time.Date(2026, time.October, 1, 0, 0, 0, 0, time.UTC)),
	Last:  usage.DayOf(time.Date(2027, time.September, 30, 0, 0, 0, 0, time.UTC)),
}

func (a stored) addEntries(read, write section) {
	serve(read, huma.Operation{
		OperationID: "list-entries",
		Path:        projectPath + "/entries",
		Summary:     "List the entries of a project's awards",
		Description: "For its PI, managers and admins. No entry is ever changed or deleted.",
	}, inProject(a, a.listEntries))
	serve(write, write.creating(huma.Operation{
		OperationID: "post-entry",
		Path:        projectPath + "/entries",
		Summary:     "Post a grant, a transfer or another entry",
		Description: "For admins. The reply is the period, with its new balances. A transfer or a carry-over takes from that period, " +
			"and no more than it has left. A carry-over goes to the project's next period.",
		RequestBody: example(newEntry{
			Kind: allocation.Grant, FirstDay: exampleYear.First, LastDay: exampleYear.Last, Amount: job.Whole(5000), Reason: "Autumn call",
		}),
	}), asAdmin(a, a.postEntry))
}

func (a stored) listEntries(ctx context.Context, in *projectListInput, p allocation.Project) (awardEntryList, error) {
	posted, err := a.Projects.Entries(ctx, viewer(ctx), p)
	if err != nil {
		return awardEntryList{}, err
	}
	all := make([]awardEntry, len(posted))
	for i, e := range posted {
		all[i] = awardEntry{
			Number: int64(len(posted) - i), Kind: e.Kind, FirstDay: e.Period.First, LastDay: e.Period.Last, Unit: e.Unit, Amount: e.Amount,
			At: e.At.UTC(), By: e.By, Reason: e.Reason, OtherProject: e.Other,
		}
	}
	entries, page, err := pageOf(all, in.Paging, func(e awardEntry) string { return newestFirst(e.Number) })
	return awardEntryList{entries, page}, err
}

func (a stored) postEntry(ctx context.Context, in *newEntryInput, p allocation.Project) (awardPeriod, error) {
	e := in.Body
	period, err := a.Projects.PostIn(ctx, caller(ctx), p, allocation.Span{First: e.FirstDay, Last: e.LastDay}, allocation.Posting{
		Kind: e.Kind, Unit: cmp.Or(e.Unit, a.Projects.Site(p).Unit), Amount: e.Amount, To: e.To, Reason: e.Reason, Token: in.Key,
	})
	if err != nil {
		return awardPeriod{}, about(err, allocation.FieldPeriod, allocation.FieldFirst)
	}
	return a.periodOf(ctx, p, period)
}
