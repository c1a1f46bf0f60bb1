package site

import "time"

// WalltimeStep gives a queue's larger jobs less time than its longest.
type WalltimeStep struct {
	AboveCPUs   int           `yaml:"above_cpus"`
	MaxWalltime time.Duration `yaml:"max_walltime"`
}

var walltimeStepsField = Description{
	Section: "Larger jobs",
	Key:     "walltime_steps", Label: "less time for larger jobs", Only: PBS, Says: "less time for larger jobs",
	Help:   "What a hook allows a job that has more than so many CPUs in all.",
	Fields: []Description{{Key: "above_cpus", Label: "above this many CPUs", Large: true}, {Key: "max_walltime", Label: "longest wall time"}},
	Row:    "{max_walltime} above {above_cpus} CPUs",
}

// WalltimeStep returns the step that leaves a job of so many CPUs the least time, or nil if none takes any from it.
func (q *Queue) WalltimeStep(cpus int) *WalltimeStep {
	var tightest *WalltimeStep
	longest := q.Limits.MaxWalltime
	for i, step := range q.WalltimeSteps {
		if cpus > step.AboveCPUs && (longest == 0 || step.MaxWalltime < longest) {
			tightest, longest = &q.WalltimeSteps[i], step.MaxWalltime
		}
	}
	return tightest
}
