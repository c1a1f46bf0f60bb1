package reservation_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"gpuportal/internal/reservation"
)

const day = 24 * time.Hour

func randomWork(r *rand.Rand, kinds, copies, widest, hours int) reservation.Work {
	w := reservation.Work{Margin: r.IntN(3) * 10}
	for range kinds {
		w.Jobs = append(w.Jobs, reservation.Job{
			Nodes: 1 + r.IntN(widest), Time: time.Duration(1+r.IntN(hours)) * time.Hour, Count: 1 + r.IntN(copies), Spread: r.IntN(3) == 0,
		})
	}
	if r.IntN(2) == 0 {
		w.Deadline = now.Add(time.Duration(24+hours+r.IntN(2*hours)) * time.Hour)
	}
	return w
}

func needs(w reservation.Work, j reservation.Job) time.Duration {
	return j.Time / 100 * time.Duration(100+w.Margin)
}

// breach returns the first rule of AWS, or of packing, that an option breaks.
func breach(p *reservation.Plan, o *reservation.Option) error {
	switch {
	case slices.ContainsFunc(o.Booking, func(b reservation.Block) bool { return b.Days < 1 || b.Days > 182 || b.Days > 14 && b.Days%7 != 0 }):
		return errors.New("it has a length that is not sold")
	case len(blockOfEachNode(o.Booking)) > p.Site.Reservations.MaxNodes:
		return errors.New("it has too many nodes")
	case p.Start.Format("15:04 MST") != "11:30 UTC" || p.Start.Before(now) || !o.End.Equal(p.Start.AddDate(0, 0, o.Booking[0].Days)):
		return fmt.Errorf("it runs from %s to %s", p.Start, o.End)
	case o.Late != (!p.Work.Deadline.IsZero() && o.Finish.After(p.Work.Deadline)), o.Finish.After(o.End.Add(-time.Hour)):
		return fmt.Errorf("it finishes at %s", o.Finish)
	}
	return timelineBreach(p, o)
}

func blockOfEachNode(b reservation.Booking) []int {
	var blocks []int
	for i, block := range b {
		blocks = append(blocks, slices.Repeat([]int{i}, block.Offer.Nodes)...)
	}
	return blocks
}

func timelineBreach(p *reservation.Plan, o *reservation.Option) error {
	blockOf := blockOfEachNode(o.Booking)
	freeAt, placed := make([]time.Duration, len(blockOf)), make([]int, len(p.Work.Jobs))
	for _, slot := range o.Timeline() {
		j := p.Work.Jobs[slot.Row]
		placed[slot.Row]++
		if len(slot.Nodes) != j.Nodes || slot.End-slot.Start != needs(p.Work, j) || p.Start.Add(slot.End).After(o.Finish) {
			return fmt.Errorf("%+v gets %+v", j, slot)
		}
		for _, node := range slot.Nodes {
			switch block := blockOf[node]; {
			case slot.Start < freeAt[node]:
				return fmt.Errorf("%+v overlaps on node %d", slot, node)
			case !slices.Contains(slot.Blocks, block), !j.Spread && len(slot.Blocks) > 1:
				return fmt.Errorf("%+v leaves its domain", slot)
			case slot.End > time.Duration(o.Booking[block].Days)*day-time.Hour:
				return fmt.Errorf("%+v outlasts its block", slot)
			}
			freeAt[node] = slot.End
		}
	}
	for row, j := range p.Work.Jobs {
		if placed[row] != j.Count {
			return fmt.Errorf("row %d runs %d times", row, placed[row])
		}
	}
	return nil
}

func check(t *testing.T, p *reservation.Plan) {
	t.Helper()
	for _, o := range p.Options {
		if err := breach(p, o); err != nil {
			t.Fatalf("%+v on %s: %v", p.Work, o, err)
		}
	}
	if p.Best == nil && p.Reasons == nil || p.Best != nil && (p.Best.Late || !slices.Contains(p.Options, p.Best)) {
		t.Fatalf("%+v gets %v, with the reasons %q", p.Work, p.Best, p.Reasons)
	}
	if p.Best != nil && p.Floor.Set && p.Floor.Value.Cmp(p.Best.Price()) >= 0 {
		t.Fatalf("%+v gets %v, and doubts it for nothing", p.Work, p.Best)
	}
}

func TestNoPlanOverlapsJobsSplitsADomainOrBreaksARule(t *testing.T) {
	s, r, planned := aws(t), rand.New(rand.NewPCG(1, 1)), 0
	for range 24 {
		p := reservation.Make(s, randomWork(r, 1+r.IntN(8), 1+r.IntN(25), 19, 1+r.IntN(400)), now)
		if check(t, p); p.Best != nil {
			planned++
		}
	}
	if planned < 10 {
		t.Errorf("only %d had a plan", planned)
	}
}

func TestSixJobsOrManyAlikeAreNearlyAlwaysSettledOnUltraServers(t *testing.T) {
	s, r, unsettled := aws(t), rand.New(rand.NewPCG(3, 3)), 0
	for range 50 {
		for _, w := range []reservation.Work{randomWork(r, 6, 1, 18, 100), randomWork(r, 1, 100, 18, 100)} {
			p := reservation.Make(s, w, now)
			check(t, p)
			if p.Floor.Set {
				unsettled++
			}
		}
	}
	if unsettled > 3 {
		t.Errorf("%d of 100 plans are not certain", unsettled)
	}
}

// largest is at both limits, with no two rows alike.
func largest() form {
	var f form
	for i := range reservation.MaxRows {
		f.Rows = append(f.Rows, reservation.Row{Size: strconv.Itoa(1 + i*5%9), Hours: strconv.Itoa(7 + 13*i%47), Count: "25", Spread: i%4 == 0})
	}
	return f
}

func BenchmarkMake(b *testing.B) {
	for name, f := range map[string]form{"one job": {Rows: rows{{Size: "18", Hours: "24"}}}, "the largest": largest()} {
		p := plan(b, f)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				reservation.Make(p.Site, p.Work, now)
			}
		})
	}
}
