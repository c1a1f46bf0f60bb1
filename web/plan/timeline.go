package plan

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/reservation"
)

// The drawing is as wide as its card, so times are percentages. Heights are pixels.
const (
	allRows    = 380.0
	tallestRow = 16.0
	axisHeight = 22.0
	textHeight = 13.0
	blockGap   = 5.0
	mostTicks  = 2
	colours    = 6
)

type timeline struct {
	height, bottom string
	blocks, bars   []box
	// unusable is the end of each block.
	unusable []box
	ticks    []tick
	// deadline is empty unless it falls inside the blocks.
	deadline string
	starts   []start
}

type box struct {
	x, y, width, height string
	class, title        string
	// label is empty for a box with no room for one, and stands at the middle.
	label, middleX, middleY string
}

type tick struct{ x, label, anchor string }

// start is jobs of one row that begin together.
type start struct {
	row, count int
	at, until  time.Duration
	// where names their blocks, if it matters which they take.
	where string
}

// scale turns times and nodes into places.
type scale struct {
	length    time.Duration
	rowHeight float64
	// blockOf gives each node's place in the booking.
	blockOf []int
}

func (s scale) x(t time.Duration) string {
	return strconv.FormatFloat(100*float64(t)/float64(s.length), 'f', 3, 64) + "%"
}

func (s scale) y(node int) float64 {
	return float64(node)*s.rowHeight + float64(s.blockOf[node])*blockGap
}

func pixels(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) }

func (s scale) box(from, to time.Duration, node, nodes int, label string) box {
	height := float64(nodes) * s.rowHeight
	b := box{x: s.x(from), y: pixels(s.y(node)), width: s.x(to - from), height: pixels(height)}
	if height >= textHeight && to-from >= s.length/25 {
		b.label = label
		b.middleX = s.x((from + to) / 2)
		b.middleY = pixels(s.y(node) + height/2)
	}
	return b
}

func colourOf(row int) string { return "work-" + strconv.Itoa(row%colours) }

func draw(p *reservation.Plan, o *reservation.Option) timeline {
	s := scale{length: o.Booking[0].Length(), rowHeight: min(tallestRow, allRows/float64(o.Nodes()))}
	t := timeline{ticks: ticks(p, o.Booking[0].Days, s)}
	for i, block := range o.Booking {
		first, nodes := len(s.blockOf), block.Offer.Nodes
		s.blockOf = append(s.blockOf, slices.Repeat([]int{i}, nodes)...)
		band := s.box(0, block.Length(), first, nodes, "")
		band.title = fmt.Sprintf("Block %d: %s", i+1, block)
		t.blocks = append(t.blocks, band)
		t.unusable = append(t.unusable, s.box(block.Length()-p.Site.Reservations.UnusableEnd, block.Length(), first, nodes, ""))
	}
	bottom := s.y(o.Nodes()-1) + s.rowHeight
	t.height, t.bottom = pixels(bottom+axisHeight), pixels(bottom)
	if deadline := p.Work.Deadline; !deadline.IsZero() && deadline.Before(o.End) {
		t.deadline = s.x(deadline.Sub(p.Start))
	}
	for _, slot := range o.Timeline() {
		t.list(slot, o.Mixed())
		t.add(p, s, slot)
	}
	return t
}

// list counts a job among those that start with it.
func (t *timeline) list(slot reservation.Slot, byBlock bool) {
	next := start{row: slot.Row, at: slot.Start, until: slot.End}
	if byBlock {
		next.where = " on " + reservation.BlockNumbers(slot.Blocks)
	}
	at := slices.IndexFunc(t.starts, func(s start) bool { return s.row == next.row && s.at == next.at && s.where == next.where })
	if at < 0 {
		at = len(t.starts)
		t.starts = append(t.starts, next)
	}
	t.starts[at].count++
}

// add draws a bar for each run of neighbouring nodes that a job has, and a paler one for its margin.
func (t *timeline) add(p *reservation.Plan, s scale, slot reservation.Slot) {
	ownEnd := slot.Start + p.Work.Jobs[slot.Row].Time
	for nodes := slot.Nodes; len(nodes) > 0; {
		run := 1
		for run < len(nodes) && nodes[run] == nodes[0]+run && s.blockOf[nodes[run]] == s.blockOf[nodes[0]] {
			run++
		}
		bar := s.box(slot.Start, ownEnd, nodes[0], run, strconv.Itoa(slot.Row+1))
		bar.class = colourOf(slot.Row)
		bar.title = fmt.Sprintf("%s, from %s", p.Work.Title(slot.Row), p.Site.Moment(p.Start.Add(slot.Start)))
		t.bars = append(t.bars, bar)
		if ownEnd < slot.End {
			margin := s.box(ownEnd, slot.End, nodes[0], run, "")
			margin.class, margin.title = bar.class+" margin", "Margin"
			t.bars = append(t.bars, margin)
		}
		nodes = nodes[run:]
	}
}

// ticks marks both ends, and a few whole days or half days between them.
func ticks(p *reservation.Plan, days int, s scale) []tick {
	step := time.Duration((days+mostTicks-1)/mostTicks) * job.Day
	if days == 1 {
		step = job.Day / 2
	}
	tickAt := func(at time.Duration, anchor string) tick {
		return tick{s.x(at), p.Site.Local(p.Start.Add(at)).Format("2 Jan 15:04"), anchor}
	}
	all := []tick{tickAt(0, "start")}
	for at := step; at < s.length-step/2; at += step {
		all = append(all, tickAt(at, "middle"))
	}
	return append(all, tickAt(s.length, "end"))
}
