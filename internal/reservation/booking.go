package reservation

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Block is one offer for some days.
type Block struct {
	Offer *site.Offer
	Days  int
}

// Price is what the block costs up front.
func (b Block) Price() job.Amount { return b.Offer.Hourly.Mul(job.Whole(int64(24 * b.Days))) }

// Length is the time that is paid for.
func (b Block) Length() time.Duration { return time.Duration(b.Days) * job.Day }

// String reads "name for 3 days".
func (b Block) String() string { return b.Offer.Name + " for " + job.Count(b.Days, "day") }

func longestFirst(a, b Block) int {
	return cmp.Or(b.Days-a.Days, b.Offer.Nodes-a.Offer.Nodes, cmp.Compare(a.Offer.Name, b.Offer.Name))
}

// Booking is blocks of one node model that start together, the longest first.
type Booking []Block

// Price is what the blocks cost up front.
func (b Booking) Price() job.Amount {
	var total job.Amount
	for _, block := range b {
		total = total.Add(block.Price())
	}
	return total
}

// Nodes counts the nodes of all the blocks.
func (b Booking) Nodes() int {
	return job.Sum(b, func(block Block) int { return block.Offer.Nodes })
}

// Lot is the blocks of a booking that are alike.
type Lot struct {
	Block
	Count int
}

// Price is what all of them cost up front.
func (l Lot) Price() job.Amount { return l.Block.Price().Mul(job.Whole(int64(l.Count))) }

// String reads "2 × name for 3 days".
func (l Lot) String() string { return strconv.Itoa(l.Count) + " × " + l.Block.String() }

// Lots groups the blocks, in their order.
func (b Booking) Lots() []Lot {
	var lots []Lot
	for i, block := range b {
		if i == 0 || block != b[i-1] {
			lots = append(lots, Lot{Block: block})
		}
		lots[len(lots)-1].Count++
	}
	return lots
}

// Mixed reports whether the blocks differ in offer or length.
func (b Booking) Mixed() bool { return b[0] != b[len(b)-1] }

// Offers lists the offer of each block.
func (b Booking) Offers() []*site.Offer {
	return job.Each(b, func(block Block) *site.Offer { return block.Offer })
}

// String lists the lots.
func (b Booking) String() string {
	return job.List(job.Each(b.Lots(), Lot.String), "and")
}

// Changeover returns the first moment, from some time on, at which a block can start.
func Changeover(r site.Reservations, from time.Time) time.Time {
	start := from.UTC().Truncate(job.Day).Add(time.Duration(r.Changeover) * time.Minute)
	if start.Before(from) {
		return start.Add(job.Day)
	}
	return start
}

// Lengths words how long a block may be: "1 to 14 days, or a multiple of 7 days up to 182".
func Lengths(r site.Reservations) string {
	words := make([]string, len(r.Lengths))
	for i, l := range r.Lengths {
		switch l.StepDays {
		case l.MaxDays:
			words[i] = job.Count(l.MaxDays, "day")
		case 1:
			words[i] = "1 to " + job.Count(l.MaxDays, "day")
		default:
			words[i] = "a multiple of " + job.Count(l.StepDays, "day") + " up to " + job.Number(l.MaxDays)
		}
	}
	return strings.Join(words, ", or ")
}
