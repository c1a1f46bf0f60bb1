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

// meanings returns the different things that the cell means under some conventions.
func (found readings) meanings(conventions []Convention) (meanings []string) {
	for _, convention := range conventions {
		if found[convention] != "" && !slices.Contains(meanings, found[convention]) {
			meanings = append(meanings, found[convention])
		}
	}
	return meanings
}

// placedCell is a cell and the row that it stands in.
type placedCell struct {
	cell
	line int
}

func (c placedCell) String() string { return fmt.Sprintf("%s in row %d", job.Quote(c.text), c.line) }

// dialect is how one file writes its dates, or its numbers.
type dialect struct {
	all  []Convention
	read func(cell) readings
	// mayMix says that a cell with one meaning is taken, whichever convention was chosen.
	mayMix bool
	// unlikely reports a reading of an ambiguous cell that other cells are not enough to settle.
	unlikely func(cell, Convention) bool
	// noun and example say what a cell should be, and advice how to settle an ambiguous one.
	noun, example string
	advice        func(readings) string

	// possible are the conventions that the file may follow, and chosen says that its sender picked the one.
	possible []Convention
	chosen   bool
	// against holds the first cell that each convention cannot read.
	against map[Convention]placedCell
	// settled says how each ambiguous cell was read, and settlers are the cells that decided it.
	settled, settlers []string
}

// learn narrows the conventions to the one that was chosen, or else to those that can read every cell, if any can.
func (d *dialect) learn(chosen Convention, cells []placedCell) {
	d.against = map[Convention]placedCell{}
	for _, c := range cells {
		found := d.read(c.cell)
		for _, convention := range d.all {
			if len(found) > 0 && found[convention] == "" && !d.contradicted(convention) {
				d.against[convention] = c
			}
		}
	}
	d.chosen = slices.Contains(d.all, chosen)
	d.possible = slices.DeleteFunc(slices.Clone(d.all), d.contradicted)
	if d.chosen {
		d.possible = []Convention{chosen}
	} else if len(d.possible) == 0 {
		d.possible = d.all
	}
}

func (d *dialect) contradicted(convention Convention) bool {
	_, found := d.against[convention]
	return found
}

// plain returns what a cell means in this file.
func (d *dialect) plain(c placedCell) (string, error) {
	found, convention := d.read(c.cell), d.possible[0]
	alone := found.meanings(d.all)
	inFile := found.meanings(d.possible)
	ask := func(meanings []string, advice string) (string, error) {
		return "", fmt.Errorf("%s could mean %s; %s", job.Quote(c.text), job.List(meanings, "or"), advice)
	}
	switch {
	case len(alone) == 0:
		return "", fmt.Errorf("%s is not %s", job.Quote(c.text), d.example)
	case len(inFile) == 0 && !d.mayMix:
		return "", fmt.Errorf("%s is not written in the way that you chose", job.Quote(c.text))
	case len(alone) == 1:
		return alone[0], nil
	case len(inFile) > 1:
		return ask(inFile, d.advice(found))
	case d.unlikely(c.cell, convention) && !d.chosen:
		return ask(alone, d.advice(found))
	case d.unlikely(c.cell, convention) && d.contradicted(convention):
		return ask(alone, fmt.Sprintf("rewrite it in the file, since %s is not written in the way that you chose", d.against[convention]))
	case !d.chosen:
		d.settle(c, found, inFile[0])
	}
	return inFile[0], nil
}

// settle remembers which cells ruled out the other meanings of an ambiguous one.
func (d *dialect) settle(c placedCell, found readings, meaning string) {
	d.settled = append(d.settled, fmt.Sprintf("%s is read as %s", c, meaning))
	for _, convention := range d.all {
		settler := d.against[convention].String()
		if found[convention] != "" && found[convention] != meaning && !slices.Contains(d.settlers, settler) {
			d.settlers = append(d.settlers, settler)
		}
	}
}

// notes say what the file's own cells have settled.
func (d *dialect) notes() []string {
	if len(d.settled) == 0 {
		return nil
	}
	note := fmt.Sprintf("%s, to agree with %s.", d.settled[0], job.List(d.settlers, "and"))
	if len(d.settled) > 1 {
		note += fmt.Sprintf(" That also settles %s.", job.Count(len(d.settled)-1, "other "+d.noun))
	}
	return []string{note}
}
