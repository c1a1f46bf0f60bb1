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

	Refuse           Refusal  `yaml:"refuse,omitempty"`
	OverdraftPercent int      `yaml:"overdraft_percent,omitempty"`
	ExemptQueues     []string `yaml:"exempt_queues,omitempty"`
}

// Refusal says which jobs a site has its submit hooks and its sync refuse for want of funds.
type Refusal string

// The refusals, each of which includes the one before.
const (
	RefuseNothing   Refusal = "nothing"
	RefuseExhausted Refusal = "exhausted"
	RefuseUncovered Refusal = "uncovered"
)

// Refuses reports whether balances do more than advise.
func (a Awards) Refuses() bool { return a.Refuse == RefuseExhausted || a.Refuse == RefuseUncovered }

// RefusesIn is Refuses for the jobs of one queue.
func (a Awards) RefusesIn(queue string) bool {
	return a.Refuses() && !slices.Contains(a.ExemptQueues, queue)
}

// Overdraft is how far a project may spend past an award. A site that refuses nothing has none.
func (a Awards) Overdraft(awarded job.Amount) job.Amount {
	if !a.Refuses() || awarded.Sign() <= 0 {
		return job.Amount{}
	}
	return awarded.Mul(job.Whole(int64(a.OverdraftPercent))).Div(job.Whole(100))
}

var awardFields = []Description{
	{Key: "first_month", Label: "award year starts in", Choices: months(), Blank: "no usual year", Help: "A new award period is offered that year's dates."},
	{Key: "needs_award", Label: "needs an award in", Refers: ToUnit, Help: "A project needs an award in these units to run, even one that is overspent."},
	{
		Key: "needs_balance", Label: "needs a balance in", Refers: ToUnit,
		Help: "A project needs something left in these units. One that no rate names is held but never drawn.",
	},
	{
		Key: "refuse", Label: "refuses", Choices: []Choice{
			{string(RefuseNothing), "nothing: balances advise"},
			{string(RefuseExhausted), "jobs of exhausted projects"},
			{string(RefuseUncovered), "jobs that the balance or the member's cap does not cover"},
		},
		Help: "It takes effect where the cluster's admins have installed the submit hook or the sync.",
	},
	{Key: "overdraft_percent", Label: "overdraft, in percent of the award", Blank: "0", Help: "A project is refused only once it would pass its award by this much."},
	{Key: "exempt_queues", Refers: ToQueue, Blank: "none", Help: "No job is refused there for want of funds. It is still charged."},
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
