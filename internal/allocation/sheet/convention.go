package sheet

import (
	"fmt"
	"slices"

	"gpuportal/internal/job"
)

// Convention is one way to write dates or numbers.
type Convention string

// The conventions.
const (
	DayFirst   Convention = "day-first"
	MonthFirst Convention = "month-first"
	YearFirst  Convention = "year-first"
	Point      Convention = "point"
	Comma      Convention = "comma"
)

// readings holds what a cell means, in a plain form, under each convention that can read it.
type readings map[Convention]string

// dialect is how one file writes its dates, or its numbers.
type dialect struct {
	// possible are the conventions that the file may follow.
	possible []Convention
	read     func(cell) readings
	// example is what a cell should look like, and advice says how to settle an ambiguous one.
	example, advice string
}

// learn narrows the conventions to the one that was chosen, or else to those that can read every cell, if any can.
func (d *dialect) learn(chosen Convention, cells []cell) {
	if slices.Contains(d.possible, chosen) {
		d.possible = []Convention{chosen}
		return
	}
	common := slices.Clone(d.possible)
	for _, c := range cells {
		found := d.read(c)
		common = slices.DeleteFunc(common, func(convention Convention) bool { return len(found) > 0 && found[convention] == "" })
	}
	if len(common) > 0 {
		d.possible = common
	}
}

func (d *dialect) plain(c cell) (string, error) {
	found := d.read(c)
	var meanings []string
	for _, convention := range d.possible {
		if found[convention] != "" && !slices.Contains(meanings, found[convention]) {
			meanings = append(meanings, found[convention])
		}
	}
	switch {
	case len(found) == 0:
		return "", fmt.Errorf("%s is not %s", job.Quote(c.text), d.example)
	case len(meanings) == 0:
		return "", fmt.Errorf("%s is not written in the way that you chose", job.Quote(c.text))
	case len(meanings) > 1:
		return "", fmt.Errorf("%s could mean %s; %s", job.Quote(c.text), job.List(meanings, "or"), d.advice)
	}
	return meanings[0], nil
}
