package charge

import (
	"time"

	"gpuportal/internal/job"
)

// Stretch is part of a run at one price.
type Stretch struct {
	Price
	Elapsed time.Duration
}

// Total returns the charge for one run that went through some stretches. It is rounded once, and if the run is shorter
// than the least that is billed, its first stretch makes up the rest.
func Total(stretches ...Stretch) job.Amount {
	total := whole(job.Amount{})
	for i, s := range stretches {
		if i == 0 {
			s.Elapsed += shortfall(stretches)
		}
		hours := fraction{job.Whole(int64(s.Elapsed / time.Second)), job.Whole(int64(time.Hour / time.Second))}
		total = total.add(s.hourly.times(hours).times(whole(s.Factor)))
	}
	return total.rounded()
}

func shortfall(stretches []Stretch) time.Duration {
	short := stretches[0].MinTime
	for _, s := range stretches {
		short -= s.Elapsed
	}
	return max(0, short)
}

// ArithmeticOf writes out how Total comes about, one step a line.
func ArithmeticOf(stretches ...Stretch) []string {
	var steps []string
	for i, s := range stretches {
		s.MinTime = 0
		if i == 0 {
			s.MinTime = s.Elapsed + shortfall(stretches)
		}
		own := s.Arithmetic(s.Elapsed, 1)
		if i > 0 {
			own[0] = "After a release of nodes: " + own[0]
		}
		steps = append(steps, own...)
	}
	return steps
}
