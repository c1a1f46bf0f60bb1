package charge

import (
	"fmt"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Arithmetic writes out how jobs runs of the given length come to their charge, one step a line.
func (p Price) Arithmetic(elapsed time.Duration, jobs int) []string {
	times := " × " + job.FormatDuration(max(elapsed, p.MinTime))
	if elapsed < p.MinTime {
		times += " (the least that is billed)"
	}
	if !p.Factor.Equal(one) {
		times += " × a factor of " + p.Factor.String()
	}
	if jobs > 1 {
		times += " × " + job.Count(jobs, "job")
	}
	if part := p.Parts[0]; len(p.Parts) == 1 && len(part.Items) == 1 && !part.hourlyIsCut() {
		return []string{part.Items[0].product(p.Unit) + times}
	}
	var steps []string
	for _, part := range p.Parts {
		for _, item := range part.Items {
			if item.Held > 0 {
				steps = append(steps, item.product(p.Unit)+" = "+item.hourly().rounded().RateFigure(p.Unit))
			}
		}
	}
	how := "Together"
	switch combine := p.Parts[0].Rate.Combine; {
	case len(p.Parts) > 1:
	case combine == site.Max:
		how = "The largest"
	case combine == site.MaxPlusGPUs:
		how = "The GPUs and the largest of the rest"
	}
	if p.Parts[0].fellShort {
		how += ", which Slurm makes a little less"
	}
	if p.Parts[0].hourlyIsCut() {
		how += ", cut to a whole number"
	}
	return append(steps, fmt.Sprintf("%s: %s an hour%s", how, p.hourly.rounded().RateIn(p.Unit), times))
}

// hourlyIsCut reports whether flooring may have taken something off.
func (p Part) hourlyIsCut() bool {
	return p.Rate.FloorHourly && (len(p.Items) > 1 || p.Items[0].hourly().above(p.hourly))
}

// product reads "4 GPUs held × 9.465 SBU per GPU-hour".
func (i Item) product(unit string) string {
	held := quantityText(i.Term, i.Held) + " held"
	if i.Billed != i.Held {
		held += ", billed as " + quantityText(i.Term, i.Billed) + ","
	}
	// Where the unit is an hour of this very resource, a rate of 1 goes without saying.
	if unit == nounOf(i.Term)+"-hours" && i.Term.Price.Equal(job.Whole(i.Term.Quantity())) {
		return held
	}
	return held + " × " + TermText(i.Term, unit)
}

// TermText writes a term as a price per unit and hour, or as the site states it where that would not be exact.
func TermText(term site.Term, unit string) string {
	single, noun := one, nounOf(term)
	if term.Resource == site.Memory {
		single = job.Whole(int64(job.GiB))
	}
	quantity := job.Whole(term.Quantity())
	each := fraction{term.Price.Mul(single), quantity}.rounded()
	switch {
	case !each.Mul(quantity).Equal(term.Price.Mul(single)):
		return fmt.Sprintf("%s %s an hour per %s", term.Price.ExactFigure(unit), unit, quantityText(term, term.Quantity()))
	case strings.HasSuffix(unit, "-hours"):
		return fmt.Sprintf("%s an hour per %s", each.ExactIn(unit), noun)
	}
	return fmt.Sprintf("%s per %s-hour", each.ExactIn(unit), noun)
}

func quantityText(term site.Term, quantity int64) string {
	if term.Resource == site.Memory {
		return job.Size(quantity).String()
	}
	return job.Count(int(quantity), nounOf(term))
}

func nounOf(term site.Term) string {
	switch term.Resource {
	case site.Node:
		return "node"
	case site.CPU:
		return "CPU"
	case site.Memory:
		return "GB"
	case site.Shard, site.MPS:
		return strings.TrimSpace(term.GPUType + " " + job.ShareKind(term.Resource).Noun())
	default:
		return strings.TrimSpace(term.GPUType + " GPU")
	}
}
