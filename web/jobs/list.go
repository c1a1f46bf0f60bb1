// Package jobs draws lists of finished runs, and the page of one run's charge.
package jobs

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const pageSize = 50

// Scope is all that a list may show. What the address asks for can only narrow it.
type Scope struct {
	// Address is the list's own, with no query.
	Address string
	// Within has a filter for each site that the viewer may see runs of. Only Site, Project and User count.
	Within []usage.Filter
	// Members, if not nil, has the runs of anyone else flagged.
	Members *allocation.Members
}

// List is a page of runs, ready to draw.
type List struct {
	Scope
	// Asked is the filter in the address.
	Asked usage.RunFilter

	fault string
	from  usage.Cursor
	page  usage.Page
	// runs and charged add up every page. They are zero under a filter that the daily totals cannot answer.
	runs    int
	charged usage.Charged
	// gpus has the GPU time of all runs that the filter's days and names choose.
	gpus usage.Sums
}

// Read returns the page of a scope that a request asks for.
func Read(r *http.Request, ledger *usage.Ledger, scope Scope) (*List, error) {
	l := &List{Scope: scope, from: usage.Cursor(r.URL.Query().Get("before"))}
	var err error
	if l.Asked, err = readFilter(r.URL.Query()); err != nil {
		l.fault = ui.Sentence(err)
		return l, nil
	}
	filters := l.filters()
	if l.page, err = ledger.RunsOfAny(r.Context(), ui.Viewer(r.Context()), filters, l.from, pageSize); errors.Is(err, usage.ErrBadCursor) {
		l.fault = ui.Sentence(err)
		return l, nil
	} else if err != nil {
		return nil, err
	}
	return l, l.addUp(r.Context(), ledger, filters)
}

// filters gives the runs that are both asked for and within the scope.
func (l *List) filters() []usage.RunFilter {
	clash := func(asked, bound job.Optional[string]) bool { return asked.Set && bound.Set && asked != bound }
	var filters []usage.RunFilter
	for _, bound := range l.Within {
		f := l.Asked
		if f.Site != "" && f.Site != bound.Site || clash(f.Project, bound.Project) || clash(f.User, bound.User) {
			continue
		}
		f.Site = bound.Site
		if bound.Project.Set {
			f.Project = bound.Project
		}
		if bound.User.Set {
			f.User = bound.User
		}
		filters = append(filters, f)
	}
	return filters
}

func (l *List) addUp(ctx context.Context, ledger *usage.Ledger, filters []usage.RunFilter) error {
	for _, f := range filters {
		if f != (usage.RunFilter{Filter: f.Filter, Avoidable: f.Avoidable, SatIdle: f.SatIdle}) {
			return nil
		}
		totals, err := ledger.Totals(ctx, ui.Viewer(ctx), f.Filter, usage.Overall)
		if err != nil {
			return err
		}
		for _, t := range totals {
			amount := t.Amount
			if f.Avoidable != "" {
				amount = t.Of(f.Avoidable)
			}
			// Two sites' units are not the same thing, whatever they are called.
			if len(filters) > 1 {
				t.Unit += " at " + ui.VisitOf(ctx).SiteByID(f.Site).Name
			}
			l.runs += int(t.Runs)
			l.gpus = l.gpus.Add(usage.Sums{GPUSeconds: t.GPUSeconds, GPUTime: t.GPUTime})
			l.charged = append(l.charged, usage.UnitAmount{Unit: t.Unit, Amount: amount})
		}
	}
	return nil
}

func (l *List) summary() string {
	switch {
	case l.runs == 0, l.Asked.SatIdle:
		return ""
	case l.Asked.Avoidable != "":
		return AvoidableTitle(l.Asked.Avoidable) + " cost " + Amounts(l.charged) + "."
	}
	return job.Count(l.runs, "priced job") + " cost " + Amounts(l.charged) + "."
}

// measured says how far a list of idle GPUs can be complete.
func (l *List) measured() string {
	if l.gpus.GPUSeconds.IsZero() || !l.Asked.SatIdle && l.Asked.Avoidable != usage.UnusedGPUs {
		return ""
	}
	return Measured(l.gpus)
}

// showsPart reports whether the list adds up a part of each charge.
func (l *List) showsPart() bool {
	return l.Asked.Avoidable == usage.UnusedGPUs || l.Asked.Avoidable == usage.IdleGPUs
}

// flags has one more than a run's page, which shows idle GPUs in a card of their own.
func (l *List) flags(run *usage.Run) []flag {
	flags := flagsOf(run, l.Members)
	if run.UnusedSeconds() > 0 {
		flags = append(flags, flag{brief: "idle GPUs"})
	}
	return flags
}

func (l *List) showsUser() bool {
	return !slices.ContainsFunc(l.Within, func(f usage.Filter) bool { return f.User.Set })
}

func (l *List) showsProject() bool {
	return !slices.ContainsFunc(l.Within, func(f usage.Filter) bool { return f.Project.Set })
}

// narrowing is a part of the filter that came from a link, with the list's address without it.
type narrowing struct{ words, without string }

func (l *List) narrowings() []narrowing {
	var all []narrowing
	add := func(words string, lift func(*usage.RunFilter)) {
		wider := l.Asked
		lift(&wider)
		if wider != l.Asked {
			all = append(all, narrowing{words, link.Runs(l.Address, wider, "")})
		}
	}
	var unset job.Optional[string]
	add("Project "+Name(l.Asked.Project.Value), func(f *usage.RunFilter) { f.Project = unset })
	add("User "+Name(l.Asked.User.Value), func(f *usage.RunFilter) { f.User = unset })
	add("Queue "+Name(l.Asked.Queue.Value), func(f *usage.RunFilter) { f.Queue = unset })
	add("Hardware "+Name(l.Asked.Model.Value), func(f *usage.RunFilter) { f.Model = unset })
	add(AvoidableTitle(l.Asked.Avoidable), func(f *usage.RunFilter) { f.Avoidable = "" })
	add(CauseTitle(l.Asked.Cause), func(f *usage.RunFilter) { f.Cause = "" })
	add("Had an idle GPU", func(f *usage.RunFilter) { f.SatIdle = false })
	add("No price", func(f *usage.RunFilter) { f.Unpriced = false })
	add("Slurm's billing disagrees", func(f *usage.RunFilter) { f.Flagged = false })
	add("Import "+strconv.Itoa(l.Asked.Import), func(f *usage.RunFilter) { f.Import = 0 })
	return all
}

// kept is the part of the filter that the form has no field for.
func (l *List) kept() usage.RunFilter {
	f := l.Asked
	f.From = 0
	f.To = 0
	f.Search = ""
	f.EndState = ""
	f.Refunded = false
	if len(l.Within) > 1 {
		f.Site = ""
	}
	return f
}

func (l *List) siteOptions(visit *ui.Visit) []ui.Option {
	options := []ui.Option{{Label: "All"}}
	for _, f := range l.Within {
		options = append(options, ui.Option{Value: f.Site, Label: visit.SiteByID(f.Site).Name})
	}
	return options
}

// EndStateOptions offers the ways for a job to end.
func EndStateOptions() []ui.Option {
	options := []ui.Option{{Label: "any"}}
	for _, endState := range endStates {
		options = append(options, ui.Option{Value: string(endState), Label: endStateWords(endState)})
	}
	return options
}
