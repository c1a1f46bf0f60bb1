package site

import "gpuportal/internal/job"

// Notice is something that a site tells its users: about the site as a whole, or about the jobs that meet When.
type Notice struct {
	Name    string    `yaml:"name"`
	Text    string    `yaml:"text"`
	Warning bool      `yaml:"warning,omitempty"`
	When    Condition `yaml:"when,omitempty"`
}

var noticeFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "One word, such as maintenance."},
	{Key: "text", Paragraph: true, Listed: true, Help: "Plain text, in one paragraph."},
	{Key: "when", Fields: conditionFields},
	{Key: "warning", Help: "Such jobs get a warning, and not just a note."},
}

// Condition picks jobs. All of its parts that are set must hold.
type Condition struct {
	Model           string   `yaml:"model,omitempty"`
	MinNodes        int      `yaml:"min_nodes,omitempty"`
	MinGPUs         int      `yaml:"min_gpus,omitempty"`
	MemPerNodeAbove job.Size `yaml:"memory_per_node_above,omitempty"`
}

var conditionFields = []Description{
	{
		Section: "Only for jobs that meet all of these",
		Key:     "model", Label: "node model", Refers: ToModel, Blank: "any", Help: "With all four left empty, the notice is about the whole site.",
	},
	{Key: "min_nodes", Label: "fewest nodes", Blank: "any", Help: "Jobs on this many nodes or more."},
	{Key: "min_gpus", Label: "fewest GPUs", Blank: "any", Help: "Jobs that ask for this many or more."},
	{Key: "memory_per_node_above", Blank: "any"},
}

// SiteWide reports whether the notice is about the site and not about some jobs.
func (n Notice) SiteWide() bool { return n.When == Condition{} }

// SiteWideNotices returns the notices that are about the site.
func (s *Site) SiteWideNotices() []*Notice { return job.Where(s.Notices, (*Notice).SiteWide) }

// Matches reports whether a placed job meets the condition.
func (c Condition) Matches(p job.Placement) bool {
	if t := p.Totals(); t.Nodes < c.MinNodes || t.Asked.GPUs < c.MinGPUs {
		return false
	}
	for _, g := range p.Groups {
		if (c.Model == "" || c.Model == g.Model) && (c.MemPerNodeAbove == 0 || g.Node().Assigned.Mem > c.MemPerNodeAbove) {
			return true
		}
	}
	return false
}

// UnwarnedMemory returns as much of some memory as a job can ask of a model's node before a notice warns of it.
func (s *Site) UnwarnedMemory(m *Model, memory job.Size) job.Size {
	for _, notice := range s.Notices {
		if when := notice.When; when.MemPerNodeAbove > 0 && (when.Model == "" || when.Model == m.Name) {
			memory = min(memory, when.MemPerNodeAbove)
		}
	}
	return memory
}
