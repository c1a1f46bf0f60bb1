package config

import (
	"cmp"
	"regexp"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
)

// Application is how to make a scheduler follow a revision.
type Application struct {
	setting.Plan
	// Unmade are the changes that no command can make, grouped by what to do instead.
	Unmade []Unmade
}

// Unmade is some changes, and why no command makes them.
type Unmade struct {
	Why     string
	Changes []revise.Change
}

// Commands writes what would take the scheduler from old to next, or with no old site from nothing.
// It returns false for a next that is not valid, whose names might not be safe in a command.
func Commands(old, next *site.Site) (Application, bool) {
	if len(site.Validate(next)) > 0 {
		return Application{}, false
	}
	first := old == nil
	if first {
		old = &site.Site{}
	}
	old = revise.WithModelNames(old, next)
	write := slurmconf.Commands
	if next.Scheduler == site.PBS {
		write = qmgr.Commands
	}
	a := Application{Plan: *write(old, next)}
	reasons := allReasons()
	for _, c := range revise.Diff(withBlankParts(old, next), next) {
		why := whyUnmade(reasons, next.Scheduler, c.Path)
		if c.Kind == revise.Restated || c.Kind == revise.Reordered || a.Makes(c.Path) || first && why == portalsOwn {
			continue
		}
		at := slices.IndexFunc(a.Unmade, func(u Unmade) bool { return u.Why == why })
		if at < 0 {
			at = len(a.Unmade)
			a.Unmade = append(a.Unmade, Unmade{Why: why})
		}
		a.Unmade[at].Changes = append(a.Unmade[at].Changes, c)
	}
	return a, true
}

// withBlankParts gives old an empty part for each that next adds, so that a new one differs figure by figure.
func withBlankParts(old, next *site.Site) *site.Site {
	s := *old
	s.Queues = slices.Clone(s.Queues)
	s.QoS = slices.Clone(s.QoS)
	s.Models = slices.Clone(s.Models)
	for _, q := range next.Queues {
		if !slices.ContainsFunc(old.Queues, func(had site.Queue) bool { return had.Key() == q.Key() }) {
			s.Queues = append(s.Queues, site.Queue{Name: q.Name, Server: q.Server, Description: q.Description})
		}
	}
	for _, q := range next.QoS {
		if old.QoSNamed(q.Name) == nil {
			s.QoS = append(s.QoS, site.QoS{Name: q.Name, Description: q.Description})
		}
	}
	for _, m := range next.Models {
		if old.Model(m.Name) == nil && next.Scheduler == site.Slurm {
			s.Models = append(s.Models, site.Model{Name: m.Name, Server: m.Server, Title: m.Title, Specs: m.Specs})
		}
	}
	return &s
}

const portalsOwn = "Only the portal uses these, so the scheduler needs no change."

// reason says why no command changes the fields at some paths. One with no words for Slurm has the same for both.
type reason struct {
	path       *regexp.Regexp
	pbs, slurm string
}

// allReasons returns them in the order in which they are tried.
func allReasons() []reason {
	return []reason{
		{regexp.MustCompile(`\.(title|description|specs|module|nvlink_domain_nodes|suggest_up_to|billing)(\.|$)|^qos\..*\.(hidden|undecided_factor)$|^rules\.limits_shape_jobs|^(presets|notices|flavours|unmodelled)`), portalsOwn, ""},
		{regexp.MustCompile(`^awards\.(refuse|overdraft_percent|exempt_queues)`),
			"The hook that “portal hook pbs” prints carries these out.",
			"The filter and “portal sync” carry these out. An exempt partition also needs a QoS, and the sync says how to give it one."},
		{regexp.MustCompile(`^queues\..*\.windows`), "No setting holds a weekly window. Start and stop the queue from cron.", ""},
		{regexp.MustCompile(`^queues\..*\.projects$`),
			"PBS needs a hook to enforce this. Its acl_groups checks which groups a user is in, not the group_list that a job names.",
			"Slurm needs a job_submit plugin to enforce these."},
		{regexp.MustCompile(`^queues\..*\.limits\.(min|max)_nodes$`),
			"PBS needs a hook to limit hosts. Its nodect counts chunks, and is set by the fewest and most chunks.",
			"Slurm needs a job_submit plugin to enforce these."},
		{regexp.MustCompile(`^models\..*\.sharing$`), "Set sharing in each node's vnode file, since qmgr refuses it.", ""},
		{regexp.MustCompile(`^queues\..*\.(limits|defaults)|\.max_gpus_per_job$|^rules\.(require|forbidden|chunk_minimum|whole_nodes|exclusive)`),
			"PBS needs a hook to enforce these.", "Slurm needs a job_submit plugin to enforce these."},
		{regexp.MustCompile(`^queues\..*\.routed$`), "Routing needs a routing queue that lists its destinations.", "Routing needs a job_submit plugin."},
		{regexp.MustCompile(`^(queues|qos)\..*\.preemptible$`), "Preemption is set for the whole cluster, by priority.", ""},
		{regexp.MustCompile(`\.priority$`), "The scheduler takes no such priority.", ""},
		{regexp.MustCompile(`^queues\..*\.models$`), "Tie nodes to a queue with their queue attribute, or with a label in its default_chunk.", ""},
		{regexp.MustCompile(`^models\.`), "Nodes are created one by one, and report their own hardware.", "Add or remove the nodes on their NodeName lines."},
		{regexp.MustCompile(`^qos\.`), "Which QoS a job gets, and may ask for, is set on accounts and users.", ""},
		{regexp.MustCompile(`^rules\.other_resources`), "Create each resource with the type that it should have.", ""},
	}
}

func whyUnmade(reasons []reason, scheduler site.Scheduler, path site.Path) string {
	r, _ := job.First(reasons, func(r reason) bool { return r.path.MatchString(string(path)) })
	if scheduler == site.Slurm && r.slurm != "" {
		return r.slurm
	}
	return cmp.Or(r.pbs, portalsOwn)
}
