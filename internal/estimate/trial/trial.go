// Package trial checks a site by running the engine on it: all its hardware and every open queue must take some job, at a rate.
package trial

import (
	"fmt"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Problems returns those of site.Validate or, for a site that has none, what trial jobs find.
// A site with no rate at all is one that prices nothing yet, as PBS's configuration leaves it.
func Problems(s *site.Site) site.FieldErrors { return NewProblems(s) }

// NewProblems is Problems without what trial jobs find in published sites too, so that an old flaw holds up no other change.
// A published site may be nil.
func NewProblems(s *site.Site, published ...*site.Site) site.FieldErrors {
	invalid := site.Validate(s)
	if len(invalid) > 0 {
		return invalid
	}
	problems := survey(s)
	published = slices.DeleteFunc(slices.Clone(published), func(old *site.Site) bool { return old == nil })
	for _, old := range published {
		if len(problems) > 0 {
			known := survey(old)
			problems = slices.DeleteFunc(problems, func(p site.FieldError) bool { return slices.Contains(known, p) })
		}
	}
	wasPriced := len(published) > 0 && !slices.ContainsFunc(published, func(old *site.Site) bool { return len(old.Rates) == 0 })
	if wasPriced && len(s.Rates) == 0 {
		problems = append(problems, site.FieldError{Path: "rates", Message: "there is none left, so no job would have a price"})
	}
	return problems
}

// surveyor tries each hardware in each queue, once at most.
type surveyor struct {
	site     *site.Site
	hardware []site.Hardware
	refusals map[pairing]string
	problems site.FieldErrors
}

type pairing struct {
	hardware string
	queue    *site.Queue
}

func survey(s *site.Site) site.FieldErrors {
	v := &surveyor{site: s, hardware: s.Hardware(), refusals: map[pairing]string{}}
	for _, h := range v.hardware {
		v.checkHardware(h)
	}
	for i := range s.Queues {
		v.checkQueue(&s.Queues[i])
	}
	return v.problems
}

func (v *surveyor) full() bool { return len(v.problems) >= site.MaxProblems }

func (v *surveyor) report(path site.Path, format string, args ...any) {
	problem := site.FieldError{Path: path, Message: fmt.Sprintf(format, args...)}
	if !v.full() && !slices.Contains(v.problems, problem) {
		v.problems = append(v.problems, problem)
	}
}

// refusal is empty if the queue runs some job on the hardware.
func (v *surveyor) refusal(h site.Hardware, q *site.Queue) string {
	why, tried := v.refusals[pairing{h.Name, q}]
	if !tried {
		why = refusal(v.site, h, q)
		v.refusals[pairing{h.Name, q}] = why
	}
	return why
}

func (v *surveyor) checkHardware(h site.Hardware) {
	if v.full() {
		return
	}
	path := site.Path("models").Child(h.Models[0].Name)
	isFlavour := v.isFlavour(h)
	if isFlavour {
		path = site.Path("flavours").Child(h.Name)
	}
	serving := job.Where(v.site.Queues, func(q *site.Queue) bool { return v.site.Offers(q, h) })
	open := slices.DeleteFunc(slices.Clone(serving), func(q *site.Queue) bool { return !q.Runs() })
	switch {
	case len(serving) == 0:
		v.report(path, "no job could run on it, because no queue serves it")
	case len(open) == 0: // Its admins have closed it.
	case !slices.ContainsFunc(open, func(q *site.Queue) bool { return v.refusal(h, q) == "" }):
		v.reportUnusable(path, h, open[0])
	}
	if !isFlavour {
		v.checkRates(path, h, open)
	}
}

func (v *surveyor) isFlavour(h site.Hardware) bool {
	return slices.ContainsFunc(v.site.Flavours, func(f site.Flavour) bool { return f.Name == h.Name })
}

// reportUnusable gives the engine's reason, and the admin's way out where that is a label.
func (v *surveyor) reportUnusable(path site.Path, h site.Hardware, q *site.Queue) {
	missing := missingLabels(v.site, h)
	switch {
	case len(missing) == 0:
		v.report(path, "no job could run on it. The smallest, in %s, is refused: %s", q.Name, v.refusal(h, q))
	case v.isFlavour(h):
		v.report(path.Child("models"), "no job could ask for it, because every chunk must give %s= and its models do not share a value", missing[0])
	default:
		v.report(path.Child("labels"), "no job could run on it, because every chunk must give %s= and it has no such label. Add one, such as %[1]s=%s",
			missing[0], h.Name)
	}
}

func (v *surveyor) checkRates(path site.Path, h site.Hardware, open []*site.Queue) {
	var unpriced []string
	for _, q := range open {
		if len(v.site.Rates) > 0 && v.site.Rate(q.Name, h.Models[0].Name) == nil {
			unpriced = append(unpriced, q.Name)
		}
	}
	if len(unpriced) > 0 && len(unpriced) == len(open) {
		v.report(path, "no rate applies to it, so its jobs would have no price. Add one under rates")
		return
	}
	for _, name := range unpriced {
		v.report(path, "no rate applies to it in %s, so its jobs there would have no price. Add one under rates", name)
	}
}

func (v *surveyor) checkQueue(q *site.Queue) {
	if !q.Runs() || v.full() {
		return
	}
	offered := slices.DeleteFunc(slices.Clone(v.hardware), func(h site.Hardware) bool { return !v.site.Offers(q, h) })
	if slices.ContainsFunc(offered, func(h site.Hardware) bool { return v.refusal(h, q) == "" }) {
		return
	}
	// A label that is missing has been reported at its model, and is no fault of the queue.
	at := slices.IndexFunc(offered, func(h site.Hardware) bool { return len(missingLabels(v.site, h)) == 0 })
	if at >= 0 {
		v.report(site.Path("queues").Child(q.Key()), "no job could run in it. The smallest, on %s, is refused: %s", offered[at].Name, v.refusal(offered[at], q))
	}
}
