package job

import "strings"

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

// WholeOptions returns the options of a job that had no others.
func WholeOptions(words []string) Options {
	return Options{Text: strings.Join(words, " "), Whole: true}
}
