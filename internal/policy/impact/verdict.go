package impact

import (
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
)

// Verdict is what the draft does to one run that the revision in force does not.
type Verdict struct {
	// Unread says that the record does not hold the request, so no limit was checked.
	Unread   bool
	Refusals []Violation
	// Named are the renames of what its request names.
	Named revise.Renames
	// Within says that only its time limit is refused, and that it completed in the time that the draft allows.
	Within     bool
	Now, Draft usage.Charge
}

// Violation is a rule that a job breaks, with the engine's words for it.
type Violation struct {
	Rule
	Message string
}

// Repriced reports whether the draft gives the run another charge, or its first.
func (v *Verdict) Repriced() bool {
	return v.Draft.Priced() && (v.Now.Unit != v.Draft.Unit && !v.Draft.Amount.IsZero() || !v.Now.Amount.Equal(v.Draft.Amount))
}

// LosesPrice reports whether only the revision in force can price the run.
func (v *Verdict) LosesPrice() bool { return v.Now.Priced() && !v.Draft.Priced() }
