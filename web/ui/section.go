package ui

import (
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

// Page is what the frame needs to know of the page inside it.
type Page struct {
	Title string
	// Section is the entry of the top bar that the page belongs to, if any.
	Section Section
	// Narrow suits a page of one short form or message.
	Narrow bool
	// UsesDatabase marks a page that needs it in a section whose other pages do without, so that its top bar may count alerts.
	UsesDatabase bool
}

// Section is an entry of the top bar.
type Section string

// The sections.
const (
	BuildSection  Section = "Build a job"
	CheckSection  Section = "Check a script"
	QueuesSection Section = "Queues"
	PlanSection   Section = "Plan a block"

	ProjectsSection Section = "Projects"
	JobsSection     Section = "My jobs"
	AlertsSection   Section = "Alerts"
	AdminSection    Section = "Admin"
)

var siteSections = [...]Section{BuildSection, CheckSection, QueuesSection}

// at returns the section's address at a site. A section that is not a site's own leads to its builder.
func (s Section) at(centre *site.Site) string {
	switch {
	case s == CheckSection:
		return link.Checker(centre.ID)
	case s == QueuesSection:
		return link.Queues(centre.ID)
	case s == PlanSection && centre.SellsBlocks():
		return link.Planner(centre.ID)
	default:
		return link.Builder(centre.ID)
	}
}

func (p Page) title(v *Visit) string {
	if v.Site == nil {
		return p.Title
	}
	return p.Title + " · " + v.Site.Name
}
