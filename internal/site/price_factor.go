package site

import (
	"fmt"
	"slices"

	"gpuportal/internal/job"
)

// PriceFactor multiplies the price of a PBS job that gives a job-wide resource one value, such as job_priority=premium.
type PriceFactor struct {
	Resource    string     `yaml:"resource"`
	Value       string     `yaml:"value"`
	Factor      job.Amount `yaml:"factor"`
	Description string     `yaml:"description,omitempty"`
	Default     bool       `yaml:"default,omitempty"`
	Queues      []string   `yaml:"queues,omitempty"`
}

var priceFactorFields = []Description{
	{Key: "resource", spelling: nameSpelling, Help: "What a job gives with -l, such as job_priority."},
	{Key: "value", spelling: gpuSpelling, Help: "One of its values, such as premium. A job with a value that has no factor is refused."},
	{Key: "factor", Listed: true, Help: "Multiplies the rate, and any factor of the queue: 1.5 is half as much again."},
	{Key: "description", Paragraph: true, Help: "What a job gets for it, shown where users choose."},
	{Key: "default", Label: "default value", Listed: true, Help: "It applies to the jobs that do not give the resource."},
	{
		Key: "queues", Refers: ToQueue, Blank: "all", Listed: true,
		Help: "The queues that jobs run in at this factor. Others accept the value, and it changes no price there.",
	},
}

// Key is the factor as a job asks for it: "job_priority=premium".
func (f *PriceFactor) Key() string { return f.Resource + "=" + f.Value }

// AppliesIn reports whether the factor changes the price in a queue.
func (f *PriceFactor) AppliesIn(queue string) bool { return allows(f.Queues, queue) }

// PriceFactor returns the factor for one value of a resource, or nil.
func (s *Site) PriceFactor(l job.Label) *PriceFactor {
	return job.Find(s.PriceFactors, func(f *PriceFactor) bool { return f.Resource == l.Name && f.Value == l.Value })
}

// PriceFactorsOf returns the factor for each value of a resource.
func (s *Site) PriceFactorsOf(resource string) []*PriceFactor {
	return job.Where(s.PriceFactors, func(f *PriceFactor) bool { return f.Resource == resource })
}

// PricedResources returns the resources that choose a price factor, each once.
func (s *Site) PricedResources() []string {
	var names []string
	for i := range s.PriceFactors {
		names = job.AppendNew(names, s.PriceFactors[i].Resource)
	}
	return names
}

// PriceFactorsIn returns the factors that apply to a job in a queue. It fails on a value that has none, where others have.
func (s *Site) PriceFactorsIn(queue string, asked job.ResourceList) ([]*PriceFactor, error) {
	if len(s.PriceFactors) == 0 {
		return nil, nil
	}
	given := asked.Labels()
	for _, label := range given {
		matters := slices.ContainsFunc(s.PriceFactorsOf(label.Name), func(f *PriceFactor) bool { return f.AppliesIn(queue) })
		if matters && s.PriceFactor(label) == nil {
			return nil, fmt.Errorf("%s has no price factor for %s", s.Name, job.Quote(label.Name+"="+label.Value))
		}
	}
	return job.Where(s.PriceFactors, func(f *PriceFactor) bool {
		chosen := slices.Contains(given, job.Label{Name: f.Resource, Value: f.Value}) || f.Default && !job.HasLabel(given, f.Resource)
		return chosen && f.AppliesIn(queue)
	}), nil
}
