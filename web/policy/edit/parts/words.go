package parts

import (
	"cmp"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// BlankWords says what an empty field means. One that is also assumed is not known to be absent.
func (p Part) BlankWords(f Field) string {
	if f.Words() == "" && f.Control != Tick && p.StatusOf(f) == site.Assumed {
		return "unknown"
	}
	return f.Blank
}

// Figure widens a path inside a list of rows to the field that a form has for it. A price stands alone.
func Figure(s *site.Site, path site.Path) site.Path {
	at := locate(s, path)
	_, term := at.pricedTerm()
	f, found := at.part.Field(at.inside)
	if term != nil || !found || at.part.IsNew() {
		return path
	}
	return at.part.PathOf(f)
}

// Words gives the value of a Figure as its form does, or all the facts of a part. It is empty for a part that the site lacks.
func Words(s *site.Site, path site.Path) string {
	at := locate(s, path)
	rate, term := at.pricedTerm()
	f, found := at.part.Field(at.inside)
	switch {
	case at.part.IsNew():
		return ""
	case term != nil:
		return priceWords(*term, s.UnitOf(rate))
	case found:
		return cmp.Or(f.Words(), at.part.BlankWords(f), "none")
	}
	return Sentence(Facts(s, path))
}

// priceWords keeps the figure that was typed, where a term's words give the price of one in place of that of several.
func priceWords(t site.Term, unit string) string {
	words := termWords(t, unit)
	if strings.HasPrefix(words, t.Price.ExactFigure(unit)+" ") {
		return words
	}
	return t.Price.ExactFigure(unit) + " (" + words + ")"
}

// Fact is one line of a part's description.
type Fact struct {
	// Field is empty for a fact that follows from other parts.
	Field, Label, Words string
	Status              site.Status
}

// Sentence puts facts on one line.
func Sentence(facts []Fact) string {
	words := make([]string, len(facts))
	for i, fact := range facts {
		words[i] = fact.Label + ": " + fact.Words
		if fact.Status != site.Documented {
			words[i] += " (" + string(fact.Status) + ")"
		}
	}
	return strings.Join(words, "; ")
}

// AllModels comes before the models of a queue that lists none, and so takes any that is added later.
const AllModels = "all, which is "

// Facts describes the part at a path: each field that is set or in doubt, but for those that name it, and then what follows for jobs.
func Facts(s *site.Site, path site.Path) []Fact {
	p := locate(s, path).part
	var facts []Fact
	for _, f := range p.Fields() {
		fact := Fact{f.Name, f.Label, f.Words(), p.StatusOf(f)}
		queue, isQueue := p.item.(*site.Queue)
		switch {
		case f.Name == "name", p.Kind == &rates && (f.Name == "queue" || f.Name == "model"):
			continue
		case isQueue && f.Name == "models" && fact.Words == "":
			fact.Words = AllModels + cmp.Or(job.List(s.ModelNamesOf(queue), "and"), "none")
		case fact.Words == "" && fact.Status != p.Status():
			fact.Words = f.Reading()
		}
		if fact.Words != "" {
			facts = append(facts, fact)
		}
	}
	model, isModel := p.item.(*site.Model)
	if isModel {
		facts = append(facts, jobFacts(s, model)...)
	}
	return facts
}

// jobFacts says which queues a model is in, since one that lists no models takes it unasked, and at what rates.
func jobFacts(s *site.Site, m *site.Model) []Fact {
	serving := job.Where(s.Queues, func(q *site.Queue) bool { return s.Serves(q, m) })
	joined := job.Each(serving, func(q *site.Queue) string { return q.Name })
	facts := []Fact{{Label: "in queues", Words: cmp.Or(job.List(joined, "and"), "none"), Status: site.Documented}}
	for _, rate := range s.RatesOf(m) {
		fact := Fact{Label: "rate" + rate.JobsText(), Words: RateWords(s, rate), Status: s.Statuses.Within("rates", rate.Key())}
		if rate.Queue != "" {
			fact.Label += " in " + rate.Queue
		}
		facts = append(facts, fact)
	}
	return facts
}

// RateWords gives a rate's prices, and how they make one figure.
func RateWords(s *site.Site, rate *site.Rate) string {
	terms := job.Each(rate.Terms, func(t site.Term) string { return termWords(t, s.UnitOf(rate)) })
	text := strings.Join(terms, " + ")
	if rate.Combine == site.Max && len(terms) > 1 {
		text = "the largest of " + job.List(terms, "and")
	}
	if rate.Combine == site.MaxPlusGPUs && len(terms) > 1 {
		text = job.List(terms, "and") + "; GPUs are added to the largest of the rest"
	}
	if rate.RoundUpShares {
		text += "; part shares count as whole"
	}
	if rate.FloorHourly {
		text += "; cut to a whole number each hour"
	}
	return text
}
