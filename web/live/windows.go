package live

import (
	"slices"
	"strings"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

// free is a queue's windows on one model, or a few words on why it has none.
type free struct {
	windows []window
	none    string
}

// window reads "16 GPUs for 3 h 40 min", and its build opens the largest job that would start in it.
type window struct {
	words, detail, build string
	limitAssumed         bool
}

// free gives the largest and the longest of the windows that hold a job which the queue would take.
func (sc scene) free(f cluster.Feed, q *site.Queue, m *site.Model, all []cluster.Window) free {
	switch {
	case q.Closed:
		return free{none: "closed"}
	case !cluster.Open(sc.site, q, sc.now):
		return free{none: ui.Opening(sc.site, q, sc.now)}
	case !f.SeesAhead():
		return free{none: "not known"}
	}
	var windows []window
	own := job.Where(all, func(w *cluster.Window) bool { return w.Model == m.Name })
	for _, w := range own {
		if largest := f.LargestIn(sc.site, q, *w, sc.now); largest.Fits() {
			windows = append(windows, sc.windowOf(*w, m, largest))
		}
	}
	switch {
	case own == nil:
		return free{none: "none"}
	case windows == nil:
		return free{none: "no job found that would start"}
	case len(windows) > 2:
		windows = slices.Delete(windows, 1, len(windows)-1)
	}
	return free{windows: windows}
}

func (sc scene) windowOf(w cluster.Window, m *site.Model, largest cluster.Largest) window {
	all, inOneJob, noun := w.GPUs, largest.GPUs, "GPU"
	if m.Node().GPUs == 0 {
		all, inOneJob, noun = w.CPUs, largest.CPUs+largest.WholeNodes*m.Node().CPUs, sc.site.CPUNoun(m)
	}
	words := job.Count(all, noun) + " with no time limit"
	if w.For.Set {
		words = job.Count(all, noun) + " for " + job.FormatDuration(w.For.Value)
	}
	var details []string
	if w.EndedBy != "" {
		details = append(details, "before "+w.EndedBy.Event())
	}
	if inOneJob < all {
		details = append(details, "the link asks for "+job.Number(inOneJob))
	}
	return window{words, strings.Join(details, "; "), link.Job(sc.site.ID, largest.Form), largest.LimitAssumed}
}
