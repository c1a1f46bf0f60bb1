package site

import (
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/job"
)

// Awards says how a site funds its projects.
type Awards struct {
	FirstMonth   int      `yaml:"first_month,omitempty"`
	NeedsAward   []string `yaml:"needs_award,omitempty"`
	NeedsBalance []string `yaml:"needs_balance,omitempty"`
}

var awardFields = []Description{
	{Key: "first_month", Label: "award year starts in", Choices: months(), Blank: "no usual year", Help: "A new award period is offered that year's dates."},
	{Key: "needs_award", Label: "needs an award in", Refers: ToUnit, Help: "A project needs an award in these units to run, even one that is overspent."},
	{
		Key: "needs_balance", Label: "needs a balance in", Refers: ToUnit,
		Help: "A project needs something left in these units. One that no rate names is held but never drawn.",
	},
}

func months() []Choice {
	var all []Choice
	for month := time.January; month <= time.December; month++ {
		all = append(all, Choice{strconv.Itoa(int(month)), month.String()})
	}
	return all
}

// Units returns every unit that a project may hold at the site, each once, the site's own first.
func (s *Site) Units() []string {
	var units []string
	priced := job.Each(s.Rates, func(r Rate) string { return s.UnitOf(&r) })
	for _, unit := range slices.Concat([]string{s.Unit}, priced, s.Awards.NeedsAward, s.Awards.NeedsBalance) {
		if !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

func (v *validator) awards() {
	if month := &v.site.Awards.FirstMonth; *month > 12 {
		v.report(month, "must be a month from 1 to 12, not %d", *month)
	}
}
