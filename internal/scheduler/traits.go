package scheduler

import (
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// Traits are the words that a kind of scheduler uses, and the facts about it that hold at every site.
type Traits struct {
	// QueueNoun is "Queue" or "Partition", and OptionPrefix stands before an option's name in a sentence.
	QueueNoun, OptionPrefix string
	// EachPart says where the cores and memory that a job asks for are counted.
	EachPart string
	// Submit is the command that submits a script, and SampleOption an option of it that changes no price.
	Submit, SampleOption string
	// Sources names the kinds of text that Read takes.
	Sources string
	// Sharings go from the most open to the most exclusive. A site may allow fewer.
	Sharings []Sharing

	// HasChunks says that a job asks for chunks in a select statement, and HasVnodes that nodes are handed out in vnodes.
	HasChunks, HasVnodes bool
	// NamesServer says that a request can name the server of its queue.
	NamesServer bool
	// ChoosesProjectOption says that a site chooses which option names the project.
	ChoosesProjectOption bool
	// AcceptsUnknownHardware says that a job for hardware which its queue lacks is accepted, and then waits for ever.
	AcceptsUnknownHardware bool
	// LimitsAskedGPUs says that a user's limits leave out the GPUs that an exclusive job only keeps from others.
	LimitsAskedGPUs bool
	// PlansWholeNodes says that a node which is kept for a waiting job takes no job that would still run then.
	PlansWholeNodes bool
	// StartOptions begin the options that bear on when a job starts in a way that the portal does not follow.
	StartOptions []string

	// AccountingCommand prints the accounting. It is empty where that is kept in log files.
	AccountingCommand string
	// RecordsLocalTime says that the accounting may give times with no zone, so that an hour repeats each autumn.
	RecordsLocalTime bool
}

// Sharing is a way to share nodes, with its title and the option that asks for it.
type Sharing struct {
	Sharing       job.Sharing
	Title, Option string
}

var pbsTraits = Traits{
	QueueNoun: "Queue", OptionPrefix: "its ", Submit: "qsub", SampleOption: "-o log.txt", EachPart: "in each chunk",
	Sources: "a PBS script or a whole qsub command",
	Sharings: []Sharing{
		{job.Shared, "Shared", "place=shared"},
		{job.ExclusiveVnodes, "Exclusive vnodes", "place=excl"},
		{job.ExclusiveNodes, "Exclusive nodes", "place=exclhost"},
	},
	HasChunks: true, HasVnodes: true, NamesServer: true,
	ChoosesProjectOption: true, AcceptsUnknownHardware: true, LimitsAskedGPUs: true,
	StartOptions: []string{"-h", "-a", "-W depend"},
}

var slurmTraits = Traits{
	QueueNoun: "Partition", OptionPrefix: "--", Submit: "sbatch", SampleOption: "--output=log.txt", EachPart: "on each node",
	Sources: "a Slurm script or a whole sbatch, salloc or srun command",
	Sharings: []Sharing{
		{job.Shared, "Shared", "no --exclusive"},
		{job.ExclusiveNodes, "Exclusive nodes", "--exclusive"},
	},
	AccountingCommand: sacct.Command, RecordsLocalTime: true, PlansWholeNodes: true,
	StartOptions: []string{
		"--hold", "--begin", "--dependency", "--deadline", "--reservation", "--licenses", "--bb", "--nice", "--priority", "--time-min",
		"--nodelist", "--nodefile", "--exclude", "--contiguous", "--switches", "--clusters",
	},
}

// TraitsOf returns the traits of a kind of scheduler.
func TraitsOf(kind site.Scheduler) Traits {
	if kind == site.PBS {
		return pbsTraits
	}
	return slurmTraits
}
