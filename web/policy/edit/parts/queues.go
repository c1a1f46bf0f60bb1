package parts

import (
	"slices"
	"strings"
	"time"

	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/ui"
)

const (
	noLimit  = "no limit"
	timeHelp = "Such as 24 h, 90 min or 4 days; a bare number is hours."
)

var queues = Kind{
	Slug: "queues", Title: "Queues", Noun: "queue", Help: "PBS queues or Slurm partitions, with their limits.", Ordered: true, Broad: true, path: "queues",
	shelf: of[site.Queue]{
		list: func(s *site.Site) *[]site.Queue { return &s.Queues }, sections: queueFields,
		name: func(q *site.Queue) *string { return &q.Name }, mentions: revise.QueueMentions,
	},
}

func queueFields(s *site.Site, q *site.Queue) []Section {
	d := &q.Defaults
	return []Section{
		section("",
			text("name", &q.Name).help("As the scheduler spells it."),
			serverChoice(s, &q.Server).help("Two servers may each have a queue of this name."),
			text("description", &q.Description).as(Paragraph).help("What it is for, shown where users choose a queue."),
		),
		jobLimits(&q.Limits),
		userLimits(&q.Limits),
		section("Who and what it takes",
			anyOf("node models", &q.Models, modelOptions(s)).blank("all").help("With none ticked, it serves all of its server's."),
			anyOf("QoS", &q.QoS, optionsOf(s.QoS, func(q site.QoS) string { return q.Name })).on(site.Slurm).blank("all").help("With none ticked, it allows all."),
			names("projects", &q.Projects).blank("all").help("The codes of the only projects that may use it, with commas between them."),
			tick("default queue", &q.Default).help("It takes the jobs that name no queue."),
			tick("routed", &q.Routed).help("Users never name it: the scheduler sends jobs here."),
			tick("closed", &q.Closed).help("It takes no jobs, and its past jobs keep their rates."),
		),
		section("When jobs run",
			windows(&q.Windows).blank("always").listed().help("Jobs wait for these hours, on the clocks of "+s.Zone.String()+". With no row they run all week."),
			integer("priority", &q.Priority).help("Jobs with a higher one start sooner."),
			tick("preemptible", &q.Preemptible).help("Its jobs start sooner, and may be stopped."),
			duration("suggest for jobs up to", &q.SuggestUpTo).blank("never").help("GPU jobs this short are advised to use it. "+timeHelp),
		),
		section("For a job that does not say",
			duration("default wall time", &d.Walltime).blank("the longest allowed").help(timeHelp),
			size("default memory per CPU", &d.MemPerCPU).on(site.Slurm).help("DefMemPerCPU. "+sizeHelp),
			size("default memory per node", &d.MemPerNode).on(site.Slurm).help("DefMemPerNode. "+sizeHelp),
			size("default memory per GPU", &d.MemPerGPU).on(site.Slurm).help("DefMemPerGPU. "+sizeHelp),
			count("default CPUs per GPU", &d.CPUsPerGPU).on(site.Slurm).help("DefCpuPerGPU."),
		),
		billing(&q.Billing),
	}
}

var qos = Kind{
	Slug: "qos", Title: "QoS", Noun: "QoS", Help: "Qualities of service, whose limits and billing add to a queue's.", Ordered: true, Broad: true,
	path: "qos", scheduler: site.Slurm,
	shelf: of[site.QoS]{
		list: func(s *site.Site) *[]site.QoS { return &s.QoS },
		name: func(q *site.QoS) *string { return &q.Name }, mentions: revise.QoSMentions,
		sections: func(_ *site.Site, q *site.QoS) []Section {
			return []Section{
				section("",
					text("name", &q.Name).help("As sacctmgr spells it."),
					text("description", &q.Description).as(Paragraph).help("What it is for, shown where users choose one."),
					tick("default QoS", &q.Default).help("It applies to the jobs that name none."),
					integer("priority", &q.Priority).help("Added to the queue's. Jobs with a higher one start sooner."),
				),
				jobLimits(&q.Limits), userLimits(&q.Limits), billing(&q.Billing),
			}
		},
	},
}

func jobLimits(l *site.Limits) Section {
	return section("Limits of a job",
		duration("longest wall time", &l.MaxWalltime).blank(noLimit).listed().help(timeHelp),
		count("fewest nodes", &l.MinNodes).blank("1").listed().help("Hosts, not chunks."),
		count("most nodes", &l.MaxNodes).blank(noLimit).listed().help("Hosts, not chunks."),
		count("most GPUs", &l.MaxGPUs).blank(noLimit).listed().help("On all of a job's nodes together."),
		count("most CPUs", &l.MaxCPUs).blank(noLimit).help("On all of a job's nodes together."),
		size("most memory per node", &l.MaxMemPerNode).blank(noLimit).help(sizeHelp),
	)
}

func userLimits(l *site.Limits) Section {
	return section("Limits of a user",
		count("jobs per user", &l.MaxJobsPerUser).blank(noLimit).listed().help("Queued or running, with each task of an array counted."),
		count("running jobs per user", &l.MaxRunningPerUser).blank(noLimit).help("Further jobs wait."),
		count("GPUs per user", &l.MaxGPUsPerUser).blank(noLimit).help("In all of a user's running jobs."),
	)
}

func billing(b *site.Billing) Section {
	return section("Billing",
		factor("price factor", &b.Factor).blank("1").help("Multiplies the rate: 0.5 is half price, and 0 is free."),
		duration("shortest billed time", &b.MinTime).help("A shorter run pays for this long. "+timeHelp),
		tick("bills whole nodes", &b.WholeNodes).help("A job pays for all of each node that it touches."),
	)
}

func hasNamesake(s *site.Site, q *site.Queue) bool {
	return slices.ContainsFunc(s.Queues, func(other site.Queue) bool { return other.Name == q.Name && other.Server != q.Server })
}

func windows(at *[]site.Window) Field {
	return rows("weekly windows", at,
		func(w *site.Window) []Field {
			return append(weekTime("opens", &w.Opens), weekTime("closes", &w.Closes)...)
		},
		func(w site.Window) string { return w.Opens.String() + " to " + w.Closes.String() },
	)
}

// weekTime is a day to choose, and then a time to type.
func weekTime(verb string, at *site.WeekTime) []Field {
	var days []ui.Option
	for i := range 7 {
		day := time.Weekday((i + 1) % 7).String()
		days = append(days, option(day, day))
	}
	word := func(i int) func() Value { return func() Value { return strings.Fields(at.String())[i : i+1] } }
	day := Field{Label: verb, target: at, get: word(0), set: func(v Value) error { return at.UnmarshalText([]byte(v.First() + " 00:00")) }}
	clock := Field{Label: verb + " at", target: at, get: word(1), set: func(v Value) error {
		minutes, err := readClock(v.First())
		*at = (*at + site.WeekTime(minutes)) % site.MinutesPerWeek
		return err
	}}
	return []Field{day.among(days), clock}
}
