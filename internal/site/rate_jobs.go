package site

import "gpuportal/internal/job"

// CPUJobs are those that ask for no GPU. A rate may be for them, or for GPUJobs.
const CPUJobs Jobs = "without_gpus"

// Only returns the kind of job that the rate is confined to, or nothing if it is for all.
func (r *Rate) Only() Jobs {
	if r.Jobs == AllJobs {
		return ""
	}
	return r.Jobs
}

// JobsText reads " with GPUs" or " without GPUs", and is empty for a rate that is for all jobs.
func (r *Rate) JobsText() string {
	switch r.Only() {
	case GPUJobs:
		return " with GPUs"
	case CPUJobs:
		return " without GPUs"
	default:
		return ""
	}
}

// RateFor returns the most specific rate for a job on a model in a queue, or nil.
// Naming the queue is more specific than naming the model, and either is more so than naming the kind of job.
func (s *Site) RateFor(queue, model string, asksGPUs bool) *Rate {
	kind := CPUJobs
	if asksGPUs {
		kind = GPUJobs
	}
	for _, want := range [...][2]string{{queue, model}, {queue, ""}, {"", model}, {"", ""}} {
		var forAll *Rate
		for i := range s.Rates {
			switch r := &s.Rates[i]; {
			case r.Queue != want[0] || r.Model != want[1]:
			case r.Jobs == kind:
				return r
			case r.Only() == "":
				forAll = r
			}
		}
		if forAll != nil {
			return forAll
		}
	}
	return nil
}

// Rate returns the rate of a job that asks for a whole node of a model in a queue, or nil.
func (s *Site) Rate(queue, model string) *Rate {
	m := s.Model(model)
	return s.RateFor(queue, model, m != nil && len(m.GPUs) > 0)
}

// RatesOf returns each rate that prices some job on a model, in the order of the queues that serve it, the open ones first.
func (s *Site) RatesOf(m *Model) []*Rate {
	var rates []*Rate
	for _, q := range s.QueuesOpenFirst() {
		for _, asksGPUs := range [...]bool{true, false} {
			admitted := asksGPUs && len(m.GPUs) > 0 && !q.Limits.NoGPUs || !asksGPUs && q.Limits.MinGPUs == 0
			rate := s.RateFor(q.Name, m.Name, asksGPUs)
			if admitted && rate != nil && s.Serves(q, m) {
				rates = job.AppendNew(rates, rate)
			}
		}
	}
	return rates
}
