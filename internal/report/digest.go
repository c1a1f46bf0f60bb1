package report

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
)

// digests are a site's days, under the names that one revision gives to models and queues.
type digests struct {
	site        *site.Site
	history     catalog.History
	revision    int
	renames     revise.Renames
	formerNames string

	days             map[usage.Day]digest
	people, projects numbering
}

func newDigests(history catalog.History, inForce catalog.Revision, formerNames string) *digests {
	return &digests{
		site: inForce.Site, revision: inForce.Number, renames: history.RenamesUpTo(inForce.Number), formerNames: formerNames,
		days: map[usage.Day]digest{}, people: numbering{}, projects: numbering{},
	}
}

// digest is all that a report needs of one day. changes is what the ledger had counted for the day when it was read.
type digest struct {
	changes int64
	cells   map[place]*cell
}

type place struct{ model, queue string }

// cell is one day of one queue on one model.
type cell struct {
	held             gpuSeconds
	runs, leftOut    int
	people, projects []int32
	waits            []time.Duration
}

func (d digest) cell(at place) *cell {
	if d.cells[at] == nil {
		d.cells[at] = &cell{}
	}
	return d.cells[at]
}

// pack puts the lists in order, without repeats of a name or room to spare.
func (c *cell) pack() {
	slices.Sort(c.people)
	slices.Sort(c.projects)
	slices.Sort(c.waits)
	c.people = slices.Clone(slices.Compact(c.people))
	c.projects = slices.Clone(slices.Compact(c.projects))
	c.waits = slices.Clone(c.waits)
}

// numbering counts names from 0, so that a set of them is a list of flags.
type numbering map[string]int32

// append adds a name's number to a list, unless the name is empty.
func (n numbering) append(list []int32, name string) []int32 {
	if name == "" {
		return list
	}
	number, known := n[name]
	if !known {
		number = int32(len(n)) //nolint:gosec // Memory would run out first.
		n[name] = number
	}
	return append(list, number)
}

func (d *digests) placeOf(server, queue, model string) place {
	if len(d.renames) == 0 {
		return place{model, queue}
	}
	models := job.Each(strings.Split(model, "+"), d.modelName)
	slices.Sort(models)
	return place{strings.Join(models, "+"), d.renames.Queue(d.site, queue, server)}
}

func (d *digests) modelName(name string) string { return d.renames.Name(d.site, revise.Models, name) }

func (d *digests) dayOf(t time.Time) usage.Day { return usage.DayOf(d.site.Local(t)) }

func (d *digests) startOf(day usage.Day) time.Time { return d.site.Zone.StartOf(day.Time()) }
