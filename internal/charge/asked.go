package charge

import (
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Asked is what a price takes from a job's request, and not from what the job holds.
type Asked struct {
	// GPUs chooses between the rates for jobs with and without them.
	GPUs bool
	// JobWide chooses among the site's price factors.
	JobWide job.ResourceList
}

// factor multiplies the price factors that the job has chosen.
func (a Asked) factor(s *site.Site, queue string) (job.Amount, error) {
	chosen, err := s.PriceFactorsIn(queue, a.JobWide)
	factor := one
	for _, f := range chosen {
		factor = factor.Mul(f.Factor)
	}
	return factor, err
}

// NodePrice prices one whole node of a model in a destination.
func NodePrice(s *site.Site, destination site.Destination, m *site.Model) (Price, error) {
	return PriceOf(s, destination, Asked{GPUs: len(m.GPUs) > 0}, wholeNode(m))
}

// NodePriceAt prices one whole node of a model for the jobs that a rate is for, before any queue's factor.
func NodePriceAt(s *site.Site, rate *site.Rate, m *site.Model) (Price, error) {
	asked := Asked{GPUs: len(m.GPUs) > 0 && s.RateFor(rate.Queue, m.Name, true) == rate}
	return PriceOf(s, site.Destination{Queue: &site.Queue{Name: rate.Queue}}, asked, wholeNode(m))
}

func wholeNode(m *site.Model) []Holding {
	node := m.Node()
	return []Holding{{Model: m.Name, Nodes: 1, CPUs: node.CPUs, Mem: node.Mem, GPUs: m.GPUs}}
}
