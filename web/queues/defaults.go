package queues

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/drawing"
	"gpuportal/web/ui"
)

// pbsDefaults words what each PBS queue gives a job that does not say, and how jobs are routed.
func pbsDefaults(s *site.Site) []ui.Fact {
	var facts []ui.Fact
	if job.Find(s.Queues, (*site.Queue).Routes) != nil {
		facts = append(facts, ui.Fact{Text: "A routing queue sends a job to the first of its queues whose limits the job keeps."})
	}
	for i := range s.Queues {
		q := &s.Queues[i]
		var clauses []string
		add := func(subject string, given []string) {
			if len(given) > 0 && !q.Routes() {
				clauses = append(clauses, subject+" "+job.List(given, "and"))
			}
		}
		add("a chunk defaults to", defaultWords(s, &q.Defaults.Chunk))
		add("a job with no select statement defaults to", defaultWords(s, &q.Defaults.Job))
		place := strings.Trim(string(q.Defaults.Arrangement)+":"+string(q.Defaults.Sharing), ":")
		if place != "" && place != string(job.Free) {
			add("a job with no place statement gets", []string{"place=" + place})
		}
		if clauses != nil {
			facts = append(facts, ui.Fact{Text: "In " + q.Name + ", " + strings.Join(clauses, "; ") + ".", Status: s.Statuses.Of("queues", q.Key(), "defaults")})
		}
	}
	return facts
}

// defaultWords leaves out the labels that tie nodes to queues, since the table of queues shows those nodes.
func defaultWords(s *site.Site, d *site.ResourceDefaults) []string {
	var words []string
	if !d.Amounts().IsZero() {
		words = append(words, drawing.Resources(s, &s.Models[0], d.Amounts()))
	}
	if d.NoGPUs {
		words = append(words, "no GPU")
	}
	for _, label := range d.Labels {
		if !slices.Contains(s.Rules.QueueLabels, label.Name) {
			words = append(words, label.Name+"="+label.Value)
		}
	}
	return words
}
