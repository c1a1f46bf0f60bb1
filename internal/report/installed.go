package report

import (
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// installed is the GPU time of each model.
type installed map[string]supply

type supply struct {
	seconds float64
	assumed bool
}

// installedBetween goes by each revision for the time that it was in force. The first is assumed to hold for earlier times too.
func (d *digests) installedBetween(from, to time.Time) installed {
	all := installed{}
	revisions := d.history.Since(from)
	for i := 0; from.Before(to); i++ {
		s, until := revisions[i].Site, to
		if i+1 < len(revisions) && revisions[i+1].From.Before(to) {
			until = revisions[i+1].From
		}
		for _, m := range s.Models {
			name := d.modelName(m.Name)
			assumed := from.Before(revisions[i].From) ||
				site.Weakest(s.Statuses.Of("models", m.Name, "nodes"), s.Statuses.Of("models", m.Name, "gpus")) == site.Assumed
			all[name] = supply{all[name].seconds + cardsOf(s, &m)*until.Sub(from).Seconds(), all[name].assumed || assumed}
		}
		from = until
	}
	return all
}

func cardsOf(s *site.Site, m *site.Model) float64 {
	var cards job.Amount
	for _, g := range m.GPUs {
		cards = cards.Add(s.Cards(g.Type, int64(g.Count)*int64(m.Nodes), 1))
	}
	n, _ := strconv.ParseFloat(cards.String(), 64) // An amount's text is always a number.
	return n
}

// counts reports whether a run's model is among them. It reads "a+b" for a run that spans two, and is empty for one that may have been on any.
func (all installed) counts(model string) bool {
	for name := range strings.SplitSeq(model, "+") {
		_, known := all[name]
		if !known && name != "" {
			return false
		}
	}
	return len(all) > 0
}
