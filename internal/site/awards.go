package site

import (
	"fmt"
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

// RefusesIn is Refuses for a job that may run in any of some queues.
func (a Awards) RefusesIn(queues ...string) bool {
	return a.Refuses() && slices.ContainsFunc(queues, func(queue string) bool { return !slices.Contains(a.ExemptQueues, queue) })
}

// Policy tells users what the site does about funds. The portal cannot see what is installed on the cluster, so it says what is set.
func (a Awards) Policy() string {
	text := "This site is set to refuse new jobs once a project has nothing available. Caps only advise."
	switch a.Refuse {
	case RefuseUncovered:
		text = "This site is set to refuse a job that could cost more than its project has available, or than its user's cap allows. " +
			"One whose price is uncertain passes while there is anything left."
	case RefuseExhausted:
	default:
		return "Balances and caps advise. This site refuses no job on their account."
	}
	if a.OverdraftPercent > 0 {
		text += fmt.Sprintf(" A project may overdraw its award by %d%%.", a.OverdraftPercent)
	}
	if len(a.ExemptQueues) > 0 {
		text += " Jobs in " + job.List(a.ExemptQueues, "and") + " are exempt."
	}
	return text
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
			{string(RefuseUncovered), "jobs that are not covered"},
		},
		Help: "A job is covered if the balance and its user's cap hold its price. Refusing needs the submit hook or the sync on the cluster.",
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

// ChargedUnits returns the units that jobs are charged in, each once, the site's own first.
func (s *Site) ChargedUnits() []string {
	units := []string{s.Unit}
	for i := range s.Rates {
		units = job.AppendNew(units, s.UnitOf(&s.Rates[i]))
	}
	return units
}

// Units adds to those every other unit that a project may hold at the site.
func (s *Site) Units() []string {
	units := s.ChargedUnits()
	for _, unit := range slices.Concat(s.Awards.NeedsAward, s.Awards.NeedsBalance) {
		units = job.AppendNew(units, unit)
	}
	return units
}

func (v *validator) awards() {
	if month := &v.site.Awards.FirstMonth; *month > 12 {
		v.report(month, "must be a month from 1 to 12, not %d", *month)
	}
}
