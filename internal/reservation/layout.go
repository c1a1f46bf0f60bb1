package reservation

import (
	"fmt"
	"slices"
	"strconv"

	"gpuportal/internal/job"
)

// Layout says, a sentence for each lot of a mixed option, what it costs, when it ends and which jobs it runs.
func (p *Plan) Layout(o *Option) []string {
	if !o.Mixed() {
		return nil
	}
	var sentences []string
	first := 0
	for _, lot := range o.Lots() {
		var places []int
		for i := range lot.Count {
			places = append(places, first+i)
		}
		first += lot.Count
		sentences = append(sentences, fmt.Sprintf("%s (%s) costs %s, ends on %s, and runs %s.",
			lot, BlockNumbers(places), lot.Price().DisplayIn(p.Site.Unit), p.Site.Moment(p.Start.Add(lot.Length())), p.jobsOn(o, places)))
	}
	return sentences
}

// jobsOn counts the jobs of each row that have nodes in some blocks.
func (p *Plan) jobsOn(o *Option, places []int) string {
	whole, part := make([]int, len(p.Work.Jobs)), make([]int, len(p.Work.Jobs))
	for _, placed := range o.packing {
		inside := 0
		for _, s := range placed.shares {
			if slices.Contains(places, s.domain) {
				inside++
			}
		}
		if inside == len(placed.shares) {
			whole[placed.task]++
		} else if inside > 0 {
			part[placed.task]++
		}
	}
	var jobs []string
	for row := range p.Work.Jobs {
		if whole[row] > 0 {
			jobs = append(jobs, fmt.Sprintf("%d × %s", whole[row], p.Work.Title(row)))
		}
		if part[row] > 0 {
			jobs = append(jobs, fmt.Sprintf("part of %d × %s", part[row], p.Work.Title(row)))
		}
	}
	return job.List(jobs, "and")
}

// BlockNumbers words ascending places in a booking, which people count from 1: "block 1", "blocks 2 to 5", "blocks 1 and 3".
func BlockNumbers(places []int) string {
	numbers := job.Each(places, func(place int) string { return strconv.Itoa(place + 1) })
	last := len(places) - 1
	switch {
	case last == 0:
		return "block " + numbers[0]
	case last > 1 && places[last]-places[0] == last:
		return "blocks " + numbers[0] + " to " + numbers[last]
	}
	return "blocks " + job.List(numbers, "and")
}
