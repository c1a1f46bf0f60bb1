package allocation

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// What a project's funds mean for a job.
const (
	CodeNotFunded  job.Code = "not_funded"
	CodeNotCovered job.Code = "not_covered"
	CodeOverCap    job.Code = "over_cap"
	// CodeFundsUnknown says that the job was not weighed against them.
	CodeFundsUnknown job.Code = "funds_unknown"
)

// Verdict is the one answer on whether a project can pay for a job. The pages, the API and the submit hooks all give it.
type Verdict struct {
	// Balance is in the unit of the job's price, or else in the site's own.
	Balance Balance
	// Block is the one that the job would start in, if there is one.
	Block *Block
	// Draws is the most that the job adds to what is committed.
	Draws job.Amount
	// Covered is unknown for a job whose price cannot be vouched for, unless the project could pay for nothing.
	Covered job.Optional[bool]
	// Empty says that no smaller job would be covered either.
	Empty bool
	// Findings say where the funds fall short. Each is an error if the site refuses the job for it, and otherwise a warning.
	Findings []job.Finding
}

// Refused reports whether the site refuses the job.
func (v Verdict) Refused() bool { return job.HasError(v.Findings) }

// Judge weighs a new job against what the project has available, and against the member's cap.
func (f Funds) Judge(e *estimate.Estimate) Verdict { return f.judge(e, job.Amount{}) }

// judge is Judge for a job that has something committed already.
func (f Funds) judge(e *estimate.Estimate, committed job.Amount) Verdict {
	j := judgement{Funds: f, e: e, refuses: e.Site.Awards.RefusesIn(e.Queues()...)}
	j.Balance, j.Block = f.In(e.Site.Unit), f.BlockFor(e)
	j.certain = e.Cost != nil && !e.Has(job.CodeUncertain)
	if e.Cost != nil {
		// A busy cluster may charge the top of the range.
		j.Balance, j.Draws = f.In(e.Cost.Unit), e.Cost.Max.Sub(committed)
	}
	if j.Block != nil || j.Draws.Sign() < 0 {
		j.Draws = job.Amount{}
	}
	j.weigh()
	if j.Refused() && !j.Empty && committed.IsZero() {
		j.suggestWalltime()
	}
	if claimed := j.Live.Claimed.In(j.Balance.Unit); j.Refused() && j.room.Set && claimed.Sign() > 0 && j.Draws.Cmp(j.room.Value.Add(claimed)) <= 0 {
		j.add("Jobs that were just submitted count for " + claimed.Figure(j.Balance.Unit) + ": if one was rejected or cancelled, try again in a minute or two.")
	}
	if len(j.Findings) == 0 && j.certain {
		j.Covered = job.Some(true)
	}
	return j.Verdict
}

type judgement struct {
	Funds
	Verdict
	e *estimate.Estimate
	// refuses says that the site does more than advise in the job's queue, and certain that the price can be vouched for.
	refuses, certain bool
	// room is the most that the job could cost without being refused, once it has been.
	room job.Optional[job.Amount]
}

func (j *judgement) weigh() {
	obstacles, exhaustion := j.Obstacles(j.e.Site), j.Exhaustion(j.e.Site)
	switch {
	case j.Block != nil && exhaustion == nil:
		j.Findings = j.BlockWarnings(j.Block, j.e)
	case obstacles != nil:
		j.stop(CodeNotFunded, obstacles...)
	case exhaustion != nil && j.refuses:
		// Even a free job, since a stopped account would not take it.
		j.stop(CodeNotFunded, exhaustion...)
	case j.Block == nil && j.e.Cost != nil && !j.e.Cost.Max.IsZero():
		j.weighBalance()
		j.weighCap()
	}
}

func (j *judgement) weighBalance() {
	b, code := j.Balance, j.Project.Code
	available, overdraft := b.Available(), j.e.Site.Awards.Overdraft(b.Awarded)
	room := available.Add(overdraft)
	if j.Period == nil {
		j.stop(CodeNotFunded, fmt.Sprintf("%s has no award for %s, so this job would be unfunded.", code, Date(j.Day)))
		return
	}
	if j.Draws.Cmp(available) <= 0 {
		return
	}
	text := fmt.Sprintf("%s has %s %s available and %s, which is %s more.",
		code, available.Figure(b.Unit), b.Unit, j.mayCost(), j.Draws.Sub(available).Figure(b.Unit))
	if available.Sign() < 0 {
		text = fmt.Sprintf("%s is already %s short, and this job may cost %s more.", code, available.Neg().DisplayIn(b.Unit), j.Draws.Figure(b.Unit))
	}
	if committed := b.Left().Sub(available); committed.Sign() > 0 {
		text += fmt.Sprintf(" Its other jobs may cost %s.", committed.Figure(b.Unit))
	}
	switch {
	case overdraft.IsZero():
	case j.Draws.Cmp(room) <= 0:
		text += fmt.Sprintf(" That is within its overdraft of %s.", overdraft.Figure(b.Unit))
	default:
		text += fmt.Sprintf(" That is past its overdraft of %s.", overdraft.Figure(b.Unit))
	}
	j.fallShort(CodeNotCovered, room, text)
}

func (j *judgement) weighCap() {
	unit := j.Balance.Unit
	at := slices.IndexFunc(j.Caps, func(c Cap) bool { return c.Unit == unit })
	committed := j.Live.ByUser[j.user].In(unit)
	if at < 0 || j.Draws.Cmp(j.Caps[at].Left().Sub(committed)) <= 0 {
		return
	}
	used := "You have spent " + j.Caps[at].Spent.Figure(unit)
	if committed.Sign() > 0 {
		used += ", your other jobs may cost " + committed.Figure(unit)
	}
	text := fmt.Sprintf("Your cap in %s is %s %s. %s, and %s.", j.Project.Code, j.Caps[at].Limit.Figure(unit), unit, used, j.mayCost())
	j.fallShort(CodeOverCap, j.Caps[at].Left().Sub(committed), text)
}

func (j *judgement) mayCost() string {
	if j.Draws.Equal(j.e.Cost.Max) {
		return "this job may cost " + j.Draws.Figure(j.Balance.Unit)
	}
	return "this change may add " + j.Draws.Figure(j.Balance.Unit)
}

// stop reports what holds whatever the job costs, and so what every site that refuses will refuse.
func (j *judgement) stop(code job.Code, reasons ...string) {
	for _, reason := range reasons {
		j.report(code, j.refuses, reason)
	}
	j.Covered, j.Empty = job.Some(false), true
}

// fallShort reports a limit that leaves the job less than it may cost. With some room, a price that is in doubt is not refused.
func (j *judgement) fallShort(code job.Code, room job.Amount, reason string) {
	none := room.Sign() <= 0
	tooDear := j.certain && j.Draws.Cmp(room) > 0
	refused := none && code == CodeNotCovered || j.e.Site.Awards.Refuse == site.RefuseUncovered && (none || tooDear)
	j.report(code, j.refuses && refused, reason)
	j.Empty = j.Empty || none
	if j.certain || none {
		j.Covered = job.Some(false)
	}
	if !j.room.Set || room.Cmp(j.room.Value) < 0 {
		j.room = job.Some(room)
	}
}

// add puts a sentence at the end of the last finding.
func (j *judgement) add(sentence string) { j.Findings[len(j.Findings)-1].Message += " " + sentence }

// suggestWalltime names a way out, if the engine bears it out.
func (j *judgement) suggestWalltime() {
	const step = 5 * time.Minute
	steps, err := strconv.ParseInt(job.Whole(int64(j.e.Walltime.Value/step)).Mul(j.room.Value).Div(j.Draws).Floor().String(), 10, 64)
	if err != nil || steps < 1 {
		return
	}
	shorter := j.e.Request
	shorter.Walltime = job.Some(time.Duration(steps) * step)
	if e := estimate.WithoutFixes(j.e.Site, shorter, j.e.At); e.OK() && e.Cost != nil && e.Cost.Unit == j.Balance.Unit && e.Cost.Max.Cmp(j.room.Value) <= 0 {
		j.add("It would pass with a time limit of " + job.FormatDuration(shorter.Walltime.Value) + ".")
	}
}

func (j *judgement) report(code job.Code, refused bool, reason string) {
	finding := job.Warnf(code, job.FieldProject, "%s", reason)
	if refused {
		finding.Severity = job.Error
	}
	j.Findings = append(j.Findings, finding)
}
