package reconcile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
)

// Reconciliation is a report beside the ledger. Programs rely on its JSON.
type Reconciliation struct {
	Start time.Time    `json:"start"`
	End   time.Time    `json:"end" doc:"The first moment after the period."`
	TRES  sreport.TRES `json:"tres" enum:"billing,gres/gpu,cpu" doc:"What was compared. Slurm's figures are hours of it."`
	Unit  string       `json:"unit" doc:"That of the ledger's figures: the site's own for billing, and otherwise GPU-hours or CPU-hours."`
	Figures
	Accounts []AccountDifference `json:"accounts" doc:"Those with the most that is unexplained come first."`
	Notes    []string            `json:"notes"`
}

// Figures are those of one account, or of all.
type Figures struct {
	Scheduler   job.Amount `json:"scheduler"`
	Ledger      job.Amount `json:"ledger" doc:"Of the runs that ended in the period."`
	Difference  job.Amount `json:"difference" doc:"The scheduler's figure less the ledger's."`
	Unexplained job.Amount `json:"unexplained" doc:"The runs that either side lacks, without their signs."`
}

// AccountDifference explains one of Slurm's accounts.
type AccountDifference struct {
	Account string `json:"account"`
	Figures
	Parts []DifferencePart `json:"parts" doc:"They add up to the difference exactly."`
}

// DifferencePart is what one cause adds to a difference.
type DifferencePart struct {
	Cause    Cause            `json:"cause" enum:"missing_from_ledger,missing_from_report,started_before,ended_after,still_running,not_rolled_up,suspended,unpriced,other_unit,other_rate,whole_billing,factor,minimum_time,waived,prepaid,refunded,rounding"`
	Words    string           `json:"words"`
	Amount   job.Amount       `json:"amount"`
	Jobs     int              `json:"jobs" doc:"How many are known to be behind it."`
	Examples []ExampleJob     `json:"examples" doc:"The largest of those."`
	Users    []UserDifference `json:"users,omitempty" doc:"Whose runs either side lacks, where both name users."`
}

// ExampleJob is one job's share of a part.
type ExampleJob struct {
	Job    string     `json:"job"`
	Run    int64      `json:"run,omitempty" doc:"Its id in the ledger, unless it is still running."`
	Amount job.Amount `json:"amount"`
}

// UserDifference is one user's share of a part.
type UserDifference struct {
	User   string     `json:"user"`
	Amount job.Amount `json:"amount"`
}

const mostExamples = 3

func (p *DifferencePart) add(j ExampleJob) {
	p.Amount = p.Amount.Add(j.Amount)
	p.name(j)
}

func (p *DifferencePart) name(j ExampleJob) {
	p.Jobs++
	p.Examples = append(p.Examples, j)
	slices.SortStableFunc(p.Examples, func(a, b ExampleJob) int { return b.Amount.Abs().Cmp(a.Amount.Abs()) })
	p.Examples = p.Examples[:min(len(p.Examples), mostExamples)]
}

// Summary says in a sentence what was compared, and whether anything is left to look into.
func (r Reconciliation) Summary() string {
	open := 0
	for _, a := range r.Accounts {
		open += a.Unexplained.Sign()
	}
	if open == 0 {
		return "Every difference is explained, in " + job.Count(len(r.Accounts), "account") + "."
	}
	return "The ledger or the report lacks runs in " + job.Number(open) + " of " + job.Count(len(r.Accounts), "account") + "."
}

// Basis says in sentences what the figures are.
func (r Reconciliation) Basis() string {
	const layout = "2 Jan 2006 15:04 MST"
	return "From " + r.Start.Format(layout) + " to " + r.End.Format(layout) + ". Slurm's figures are hours of " + string(r.TRES) +
		". The ledger's are the " + r.Unit + " of the runs that ended in that time. A difference is the first less the second."
}

func (t *tally) result() Reconciliation {
	unit := map[sreport.TRES]string{sreport.Billing: t.site.Unit, sreport.GPU: "GPU-hours", sreport.CPU: "CPU-hours"}[t.TRES]
	r := Reconciliation{Start: t.site.Local(t.Start), End: t.site.Local(t.End), TRES: t.TRES, Unit: unit, Accounts: []AccountDifference{}}
	for name, tallied := range t.accounts {
		a := t.settle(name, tallied)
		if a.Scheduler.IsZero() && a.Ledger.IsZero() && len(a.Parts) == 0 {
			continue
		}
		r.Accounts = append(r.Accounts, a)
		r.Figures = Figures{r.Scheduler.Add(a.Scheduler), r.Ledger.Add(a.Ledger), r.Difference.Add(a.Difference), r.Unexplained.Add(a.Unexplained)}
	}
	slices.SortFunc(r.Accounts, func(a, b AccountDifference) int {
		return cmp.Or(b.Unexplained.Cmp(a.Unexplained), cmp.Compare(a.Account, b.Account))
	})
	r.Notes = t.notes()
	return r
}

// settle finds what no run explains, and leaves the remainder to rounding.
func (t *tally) settle(name string, a *accountTally) AccountDifference {
	var all userTally
	for _, u := range a.users {
		all = userTally{all.rows + u.rows, all.reported.Add(u.reported), all.expected.Add(u.expected), append(all.runs, u.runs...), all.leeway.Add(u.leeway)}
	}
	if a.users[""] != nil {
		a.users = map[string]*userTally{"": &all}
	}
	for _, user := range slices.Sorted(maps.Keys(a.users)) {
		t.settleUser(a, user)
	}
	d := AccountDifference{Account: name, Figures: Figures{Scheduler: hours(all.reported), Ledger: a.ledger}, Parts: []DifferencePart{}}
	d.Difference = d.Scheduler.Sub(d.Ledger)
	remainder := d.Difference
	for _, part := range a.parts {
		remainder = remainder.Sub(part.Amount)
	}
	if !remainder.IsZero() {
		a.part(Rounding).Amount = remainder
	}
	for _, c := range causes {
		part := a.parts[c.Cause]
		if part == nil {
			continue
		}
		part.Words = c.words
		d.Parts = append(d.Parts, *part)
		if c.Unexplained() {
			d.Unexplained = d.Unexplained.Add(part.Amount.Abs())
		}
	}
	return d
}

func (t *tally) settleUser(a *accountTally, name string) {
	u := a.users[name]
	rest := u.reported.Sub(u.expected)
	// sreport rounds each row to the nearest unit, and prints one for every user who used anything.
	rounding := whole(t.Unit / 2).Mul(job.Whole(int64(u.rows)))
	cause := Missing
	switch {
	case rest.Abs().Cmp(rounding) <= 0:
		return
	case rest.Abs().Cmp(rounding.Add(u.leeway)) <= 0:
		cause = Suspended
	case rest.Sign() < 0:
		cause = Extra
	}
	part := a.part(cause)
	part.Amount = part.Amount.Add(hours(rest))
	if name != "" && cause.Unexplained() {
		part.Users = append(part.Users, UserDifference{name, hours(rest)})
	}
	if cause == Extra {
		for _, run := range u.lackedBy(rest, rounding) {
			run.Amount = hours(run.Amount).Neg()
			part.name(run)
		}
	}
}

// lackedBy finds the runs that a report lacks. It names no job, but may lack all of a user's, or just as much as only one of them.
func (u *userTally) lackedBy(rest, rounding job.Amount) []ExampleJob {
	if u.reported.IsZero() {
		return u.runs
	}
	alike := slices.DeleteFunc(u.runs, func(run ExampleJob) bool { return rest.Add(run.Amount).Abs().Cmp(rounding) > 0 })
	if len(alike) > 1 {
		return nil
	}
	return alike
}

// JobsWords leads in to the examples: "12 jobs, such as".
func (p *DifferencePart) JobsWords() string {
	if p.Jobs > len(p.Examples) {
		return job.Count(p.Jobs, "job") + ", such as"
	}
	return job.Count(p.Jobs, "job") + ":"
}
