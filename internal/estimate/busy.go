package estimate

import (
	"slices"

	"gpuportal/internal/charge"
	"gpuportal/internal/job"
)

// On returns the job placed and priced on a cluster in some state, or nil if that has no room for it.
func (e *Estimate) On(vacancies []*job.Vacancy) *Estimate {
	if e.Placer == nil {
		return nil
	}
	placement := e.Placer.On(vacancies)
	if placement == nil {
		return nil
	}
	landed := *e
	landed.Placement = new(charge.Hold(e.Site, e.Site.Charging, e.Destination, *placement))
	landed.Cost, landed.Findings, landed.depth = nil, slices.Clip(e.Findings), forComparison
	landed.price(nil)
	return &landed
}
