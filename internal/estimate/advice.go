package estimate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// MostSuggestions is how many suggestions the advisor makes at once.
const MostSuggestions = 3

const (
	preemptionRisk = "The job can be stopped to make room for others."
	sharingRisk    = "Other jobs may run beside yours, and compete for the node's memory bandwidth and network."
)

// Suggestion is a change to a sound job that was estimated, keeps it on the same hardware and costs no more.
type Suggestion struct {
	Kind  SuggestionKind
	Label string
	// Saves may be zero. Gain says the same in words, or else what the job gets for its price.
	Saves         job.Amount
	Gain, GivesUp string
	Request       *job.Request
}

// SuggestionKind names a kind of advice.
type SuggestionKind string

// The kinds of advice.
const (
	Trim           SuggestionKind = "trim"
	Share          SuggestionKind = "share"
	UseHeldGPUs    SuggestionKind = "use_held_gpus"
	FreeThread     SuggestionKind = "free_thread"
	HigherPriority SuggestionKind = "higher_priority"
	Preemptible    SuggestionKind = "preemptible"
)

// idea is a suggestion that has yet to be estimated.
type idea struct {
	kind SuggestionKind
	change
	// gain left empty means that the idea is worth having only if it saves something.
	gain, givesUp string
}

// Advise returns the most useful suggestions, the largest saving first. A job with errors gets none.
func (e *Estimate) Advise() []Suggestion {
	if !e.OK() || e.Cost == nil || e.Destination.Queue == nil || e.Has(job.CodeUncertain) {
		return nil
	}
	trim, trimmed := e.trim()
	ideas := []idea{
		{kind: Trim, change: trim, givesUp: trimmed},
		{kind: Share, change: e.share(), givesUp: sharingRisk},
		{
			kind: UseHeldGPUs, change: e.useHeldGPUs(), gain: "Saves nothing, but gives you the GPUs that you already pay for.",
			givesUp: "Nothing, though only a program written for several GPUs gains.",
		},
		{
			kind: FreeThread, change: e.useFreeThread(), gain: "Saves nothing, but gives you the thread that you already pay for.",
			givesUp: "Nothing. A core's second thread adds less speed than its first.",
		},
	}
	var suggestions []Suggestion
	for _, idea := range append(ideas, e.destinationIdeas()...) {
		if idea.apply == nil || slices.ContainsFunc(suggestions, func(s Suggestion) bool { return s.Kind == idea.kind }) {
			continue
		}
		if suggestion, sound := e.tryIdea(idea); sound {
			suggestions = append(suggestions, suggestion)
		}
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return b.Saves.Cmp(a.Saves) })
	return suggestions[:min(len(suggestions), MostSuggestions)]
}

func (e *Estimate) tryIdea(idea idea) (Suggestion, bool) {
	after := e.with(e.Request.With(idea.apply))
	if !after.OK() || !e.sameUnit(after) || after.Cost.Total.Cmp(e.Cost.Total) > 0 || after.Walltime != e.Walltime ||
		after.Has(job.CodeUncertain) || after.Has(CodeWindowCloses) && !e.Has(CodeWindowCloses) || !slices.Equal(after.Models(), e.Models()) ||
		idea.kind == UseHeldGPUs && after.Has(CodeIdleGPUs) ||
		idea.kind == FreeThread && after.Placement.Totals().Assigned != e.Placement.Totals().Assigned {
		return Suggestion{}, false
	}
	s := Suggestion{Kind: idea.kind, Label: idea.label, Saves: e.saving(after), Gain: idea.gain, GivesUp: idea.givesUp, Request: &after.Request}
	if !s.Saves.IsZero() {
		s.Gain = "Saves " + s.Saves.DisplayIn(e.Cost.Unit) + "."
	}
	return s, s.Gain != ""
}

// useFreeThread asks for the CPU that rounding up to whole cores has added.
func (e *Estimate) useFreeThread() change {
	node := e.Placement.Groups[0].Node()
	perTask := max(1, e.Request.Slurm.CPUsPerTask)
	byCores := !e.Request.Sharing.Exclusive() && !e.InExclusiveQueue() && e.Site.Allocates(e.Destination.Queue).Unit() == site.Cores
	if !byCores || node.Assigned.CPUs <= node.Asked.CPUs || node.Asked.CPUs == 0 {
		return change{}
	}
	more := perTask * node.Assigned.CPUs / node.Asked.CPUs
	if more == perTask {
		return change{}
	}
	return change{"Use " + job.Count(more, "CPU") + " a task", func(r *job.Request) { r.Slurm.CPUsPerTask = more }}
}

// destinationIdeas proposes the destinations that are served sooner, the highest priority first.
func (e *Estimate) destinationIdeas() []idea {
	destinations := slices.DeleteFunc(e.Site.Destinations(), func(destination site.Destination) bool {
		sooner := destination.Queue.Preemptible || destination.Priority() > e.Destination.Priority()
		mayCostMore := destination.QoS != e.Destination.QoS && destination.QoS.FactorIsUndecided()
		return !sooner || mayCostMore || destination.Queue != e.Destination.Queue && destination.QoS != e.Destination.QoS || !e.withinLimitsOf(destination)
	})
	slices.SortStableFunc(destinations, func(a, b site.Destination) int { return cmp.Compare(b.Priority(), a.Priority()) })
	var ideas []idea
	for _, destination := range destinations {
		switch queue := destination.Queue; {
		case queue.Preemptible && queue != e.Destination.Queue:
			if e.Walltime.Value <= queue.SuggestUpTo && e.Placement.Totals().Asked.GPUs > 0 {
				ideas = append(ideas, idea{
					kind: Preemptible, change: e.moveTo(destination),
					gain: "Saves nothing, but a short job may start sooner.", givesUp: preemptionRisk,
				})
			}
		case destination.Priority() > e.Destination.Priority():
			ideas = append(ideas, idea{
				kind: HigherPriority, change: e.moveTo(destination),
				gain: "Saves nothing, but has a higher priority, so it may start sooner.", givesUp: e.destinationDrawbacks(destination),
			})
		}
	}
	return ideas
}

// destinationDrawbacks names what binds the job in a destination, and does not where it is.
func (e *Estimate) destinationDrawbacks(destination site.Destination) string {
	if destination.Preemptible() && !e.Destination.Preemptible() {
		return preemptionRisk
	}
	var drawbacks []string
	longest := e.Site.MaxWalltime(destination)
	if isTighter(longest, e.Site.MaxWalltime(e.Destination)) {
		drawbacks = append(drawbacks, "ends jobs after "+job.FormatDuration(longest))
	}
	most := e.Site.LimitsIn(destination).MaxJobsPerUser
	if isTighter(most, e.Site.LimitsIn(e.Destination).MaxJobsPerUser) {
		drawbacks = append(drawbacks, "takes "+job.Count(most, "job")+" of yours at a time")
	}
	if !slices.Equal(destination.Queue.Windows, e.Destination.Queue.Windows) {
		for _, window := range destination.Queue.Windows {
			drawbacks = append(drawbacks, fmt.Sprintf("runs only from %s to %s", window.Opens, window.Closes))
		}
	}
	if drawbacks == nil {
		return "Nothing."
	}
	return "Room to grow: it " + job.List(drawbacks, "and") + "."
}

// isTighter compares two maximums, of which 0 is none.
func isTighter[T int | time.Duration](limit, than T) bool {
	return limit > 0 && (than == 0 || limit < than)
}
