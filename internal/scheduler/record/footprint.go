package record

import (
	"errors"

	"gpuportal/internal/charge"
	"gpuportal/internal/site"
)

// ErrNoFootprint is returned for a record that does not say what its job was given.
var ErrNoFootprint = errors.New("the record does not say what the job was given")

// Footprint is where a record says that a run was.
type Footprint interface {
	// Hosts names the run's nodes. A name is empty if the record gives only their number.
	Hosts() []string
	// Layouts lays the run on nodes of those models, one for each host.
	Layouts(s *site.Site, destination site.Destination, models []*site.Model) []Layout
}

// Layout is one way in which a run may have lain on the site's nodes.
type Layout struct {
	Holdings []charge.Holding
	// ExcessGPUs is set if the record shows GPUs that the models do not have. It reads like "more GPUs".
	ExcessGPUs string
}
