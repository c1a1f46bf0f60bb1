package reason

import (
	"slices"
	"strings"
)

// Kind is what a queued job waits for.
type Kind int

// The kinds.
const (
	// ForRoom is also the kind of a reason that is not known, since such a job may take room at any time.
	ForRoom Kind = iota
	// ForOwnLimit is a limit on all the jobs of its user, group, account or QoS together.
	ForOwnLimit
	ForOther
)

var (
	slurmRoom   = []string{"Priority", "Resources", "ReqNodeNotAvail", "NodeDown", "SchedDefer", "Cleaning"}
	slurmShared = []string{"Grp", "PerUser", "PerAccount", "MaxJobs"}
	pbsOther    = []string{"can never run", "queue not", "primetime", "running subjobs"}
)

// IsNext reports whether Slurm says that a job is the first in line for its nodes.
func IsNext(text string) bool { return text == "Resources" }

// KindOf sorts a Slurm reason code or a PBS comment.
func KindOf(text string) Kind {
	code, _, _ := strings.Cut(text, ",")
	holds := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
	}
	if !strings.Contains(code, " ") {
		switch {
		case slurmCode(code) == "" || slices.Contains(slurmRoom, code):
			return ForRoom
		case holds(slurmShared...):
			return ForOwnLimit
		}
		return ForOther
	}
	text = strings.ToLower(text)
	switch {
	case holds(pbsOther...):
		return ForOther
	case holds("limit"):
		return ForOwnLimit
	}
	return ForRoom
}
