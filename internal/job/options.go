package job

import (
	"slices"
	"strings"
)

// Options are the resource options of a Slurm job, from its submit line or from the collector's view of it.
// They leave out the partition, QoS and time limit, which a record has apart.
type Options struct {
	// Text has one word for each, with spaces between: "--nodes=2 --exclusive".
	Text string
	// Whole says that the job had no others. The submit line of a script lacks the script's own.
	Whole bool
}

// Words returns the options as arguments.
func (o Options) Words() []string { return strings.Fields(o.Text) }

// RunOptions returns the options that a live Slurm job's runs will have had. A listing shows a script's options too.
func (l *Live) RunOptions() Options {
	if l.Select != "" || len(l.Options) == 0 {
		return Options{}
	}
	words := l.Options
	if l.Exclusive {
		words = AppendNew(slices.Clip(words), "--exclusive")
	}
	return Options{Text: strings.Join(words, " "), Whole: true}
}
