package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
)

// tally adds up verdicts. It grows with the projects, users and limits, and not with the runs.
type tally struct {
	Result
	calendar allocation.Calendar
	numbers  map[Rule]int
	users    map[string]bool
	projects map[string]*Project
	// added is how much more each award would have been charged.
	added map[awardUnit]job.Amount
}

type awardUnit struct {
	award *allocation.Award
	unit  string
}

func newTally(calendar allocation.Calendar) *tally {
	return &tally{
		calendar: calendar, numbers: map[Rule]int{}, users: map[string]bool{},
		projects: map[string]*Project{}, added: map[awardUnit]job.Amount{},
	}
}

// add counts a run, and returns the numbers of the limits that refuse it.
func (t *tally) add(run *usage.Run, v *Verdict) []int {
	p := t.projects[run.Project]
	if p == nil {
		p = &Project{Code: run.Project}
		t.projects[run.Project] = p
	}
	t.Runs++
	t.Unread += oneIf(v.Unread)
	t.addCharges(p, run, v)
	for _, rename := range v.Named {
		t.renamed(rename).Runs++
	}
	numbers := make([]int, len(v.Refusals))
	for i, refusal := range v.Refusals {
		limit := t.limit(refusal.Rule)
		limit.Refused++
		limit.Within += oneIf(v.Within)
		numbers[i] = limit.Number
	}
	if len(numbers) > 0 {
		p.Refused++
		t.Within += oneIf(v.Within)
		t.users[run.Facts.User] = true
	}
	return numbers
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (t *tally) limit(rule Rule) *Limit {
	if t.numbers[rule] == 0 {
		t.Limits = append(t.Limits, Limit{Number: len(t.Limits) + 1, Rule: rule})
		t.numbers[rule] = len(t.Limits)
	}
	return &t.Limits[t.numbers[rule]-1]
}

func (t *tally) renamed(rename revise.Rename) *Renamed {
	at := slices.IndexFunc(t.Renamed, func(r Renamed) bool { return r.Rename == rename })
	if at < 0 {
		at = len(t.Renamed)
		t.Renamed = append(t.Renamed, Renamed{Rename: rename})
	}
	return &t.Renamed[at]
}

// addCharges leaves a run that the draft cannot price out of both sums, since it would not become free.
func (t *tally) addCharges(p *Project, run *usage.Run, v *Verdict) {
	p.Unpriced += oneIf(v.LosesPrice())
	if !v.Draft.Priced() {
		return
	}
	if v.Now.Priced() {
		p.Charges = withCharges(p.Charges, Charges{Unit: v.Now.Unit, Now: v.Now.Amount})
	}
	p.Charges = withCharges(p.Charges, Charges{Unit: v.Draft.Unit, Draft: v.Draft.Amount})
	if !v.Repriced() {
		return
	}
	p.Repriced++
	if award := t.calendar.Funding(run); award != nil {
		now, draft := awardUnit{award, v.Now.Unit}, awardUnit{award, v.Draft.Unit}
		t.added[now] = t.added[now].Sub(v.Now.Amount)
		t.added[draft] = t.added[draft].Add(v.Draft.Amount)
	}
}

// withCharges adds to a list that is in order of unit.
func withCharges(list []Charges, more Charges) []Charges {
	at, found := slices.BinarySearchFunc(list, more, func(a, b Charges) int { return cmp.Compare(a.Unit, b.Unit) })
	if !found {
		return slices.Insert(list, at, more)
	}
	list[at].Now = list[at].Now.Add(more.Now)
	list[at].Draft = list[at].Draft.Add(more.Draft)
	return list
}

// findOverruns sets what the draft adds against what each award really has left.
func (t *tally) findOverruns(ctx context.Context, projects *allocation.Store) error {
	for _, key := range slices.SortedFunc(maps.Keys(t.added), func(a, b awardUnit) int {
		return cmp.Or(cmp.Compare(a.award.Period.First, b.award.Period.First), cmp.Compare(a.unit, b.unit))
	}) {
		added := t.added[key]
		if added.Sign() <= 0 {
			continue
		}
		standing, err := projects.Standing(ctx, access.Operator(), key.award.Project, key.award.Period.Last)
		if err != nil {
			return err
		}
		if left := standing.In(key.unit).Left(); left.Sign() >= 0 && added.Cmp(left) > 0 {
			p := t.projects[key.award.Project.Code]
			p.Overruns = append(p.Overruns, Overrun{key.award.Period.Span, key.unit, added.Sub(left)})
		}
	}
	return nil
}

// sum completes the result from its projects.
func (t *tally) sum() *Result {
	r := t.Result
	for _, p := range t.projects {
		r.Projects += oneIf(p.Code != "")
		r.Refused += p.Refused
		r.Repriced += p.Repriced
		r.Unpriced += p.Unpriced
		for _, charges := range p.Charges {
			r.Charges = withCharges(r.Charges, charges)
		}
		if p.Refused+p.Repriced+p.Unpriced > 0 {
			r.Affected = append(r.Affected, *p)
		}
	}
	r.Users = len(t.users)
	r.Charges = slices.DeleteFunc(r.Charges, func(c Charges) bool { return c.Change().IsZero() })
	slices.SortStableFunc(r.Limits, func(a, b Limit) int { return b.Refused - a.Refused })
	slices.SortFunc(r.Affected, func(a, b Project) int {
		return cmp.Or(len(b.Overruns)-len(a.Overruns), b.Refused-a.Refused, b.Repriced-a.Repriced, cmp.Compare(a.Code, b.Code))
	})
	return &r
}
