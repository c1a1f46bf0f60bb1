package setting

import (
	"cmp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Plan is what would make a scheduler follow a revision.
type Plan struct {
	// Steps are in the order in which to take them.
	Steps []Step
	// Remarks are what to know before taking them.
	Remarks []string

	made []site.Path
}

// Step is commands for a shell, or lines for a file.
type Step struct {
	Action Action
	// Server is empty where a site has only one, or where the step is for all.
	Server string
	Lines  []string
}

// Action says what to do with a step's lines.
type Action string

// The actions, in the words that stand above the lines.
const (
	Run        Action = "Commands to run"
	AddLines   Action = "Add to slurm.conf"
	SetKeys    Action = "In slurm.conf, set these keys on the lines that they name, and keep the other keys"
	RemoveKeys Action = "In slurm.conf, take these keys off the lines that they name"
)

// Add adds a step, unless it has no lines.
func (p *Plan) Add(action Action, server string, lines []string) {
	switch last := len(p.Steps) - 1; {
	case len(lines) == 0:
	case last >= 0 && p.Steps[last].Action == action && p.Steps[last].Server == server:
		p.Steps[last].Lines = append(p.Steps[last].Lines, lines...)
	default:
		p.Steps = append(p.Steps, Step{action, server, lines})
	}
}

// Remark adds a remark, once.
func (p *Plan) Remark(format string, args ...any) { p.Remarks = noted(p.Remarks, format, args) }

// Make records that the steps see to the changes at a path.
func (p *Plan) Make(path site.Path) { p.made = append(p.made, path) }

// Makes reports whether the steps see to a change.
func (p *Plan) Makes(change site.Path) bool {
	return slices.ContainsFunc(p.made, func(path site.Path) bool { return path.Covers(change) })
}

// Revised is a queue before and after a revision. Old is blank for one that is new.
type Revised struct {
	Old, Next *site.Queue
	New       bool
	Path      site.Path
}

// Changed returns a figure's new value, and whether it differs from the old.
func (r Revised) Changed(key Key) (int64, bool) {
	return key.Of(r.Next), key.Of(r.Next) != key.Of(r.Old)
}

// Ceiling is Changed for a scheduler's setting, in which 0 is a limit like any other. It is not Set where there is no limit.
func (r Revised) Ceiling(key Key) (job.Optional[int64], bool) {
	of := func(q *site.Queue) job.Optional[int64] {
		return job.Optional[int64]{Value: key.Of(q), Set: key.Of(q) != 0 || key == MaxGPUs && q.Limits.NoGPUs}
	}
	return of(r.Next), of(r.Next) != of(r.Old)
}

// Queues pairs the queues that next has on a server with old's, and returns those that it has no more.
func Queues(old, next *site.Site, server string) (kept []Revised, retired []*site.Queue) {
	for i := range next.Queues {
		if q := &next.Queues[i]; next.SameServer(q.Server, server) {
			r := Revised{Old: counterpart(old, next, q), Next: q, Path: site.Path("queues").Child(q.Key())}
			if r.Old == nil {
				r.Old, r.New = &site.Queue{}, true
			}
			kept = append(kept, r)
		}
	}
	for i := range old.Queues {
		if q := &old.Queues[i]; next.SameServer(q.Server, server) && counterpart(next, old, q) == nil {
			retired = append(retired, q)
		}
	}
	return kept, retired
}

// counterpart finds in one site a queue of another, whether or not either spells out its server.
func counterpart(in, of *site.Site, q *site.Queue) *site.Queue {
	sameKey := job.Find(in.Queues, func(other *site.Queue) bool { return other.Key() == q.Key() })
	return cmp.Or(in.Queue(q.Name, of.Server(q.Server).Name), sameKey)
}

// ServerToName returns the server's name where a site has several to tell apart.
func ServerToName(s *site.Site, server site.Server) string {
	if len(s.Servers) < 2 {
		return ""
	}
	return server.Name
}
