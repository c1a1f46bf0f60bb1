package alert

import (
	"fmt"
	"strings"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func (j idleJob) alert(inBlock bool, now time.Time) Alert {
	id, _ := j.key()
	noun, within, once := "job", "", "run"
	if j.Array != "" {
		noun, within, once = "array", " in "+job.Count(j.Tasks, "task"), "array"
	}
	lines := []string{
		fmt.Sprintf("Your %s %s has left %s idle%s for at least %s.",
			noun, named(id, j.Name), job.Count(j.GPUs, "GPU"), within, job.FormatDuration(j.For.Truncate(time.Minute))),
		j.cost(inBlock, now),
		fmt.Sprintf("The portal will cancel nothing, and will not tell you of this %s again. If it should be using its GPUs, check it or end it.", once),
	}
	return Alert{
		Kind: IdleJob, Site: j.site.ID, Server: j.server, Job: id,
		Subject: fmt.Sprintf("Your %s %s at %s has %s", noun, id, j.site.Name, job.Count(j.GPUs, "idle GPU")),
		Body:    strings.Join(lines, "\n"),
	}
}

func (j idleJob) cost(inBlock bool, now time.Time) string {
	var sentences []string
	switch {
	case inBlock:
		return "A prepaid block covers the job, so the idle time draws nothing more from the award while the block lasts."
	case j.Unit == "":
		sentences = []string{"The portal cannot say what the idle time costs."}
	case j.PerHour.IsZero():
		sentences = []string{"The job's rate has no charge for GPUs as such, but nobody else can use them meanwhile."}
	case isGPUHours(j.Unit):
		sentences = []string{"Idle GPUs are still charged for, so every hour of this uses up " + j.PerHour.RateIn(j.Unit) + j.worth(now) + "."}
	default:
		sentences = []string{"That idle time costs " + j.PerHour.RateIn(j.Unit) + " an hour" + j.worth(now) + "."}
	}
	if j.RateAssumed {
		sentences = append(sentences, "The rate is assumed: it stands in until an admin sets the real one.")
	}
	if j.Caveat != "" {
		sentences = append(sentences, j.Caveat)
	}
	return strings.Join(sentences, " ")
}

// worth reads " (worth 0.50 GBP)", and is empty unless the site gives the unit a price.
func (j idleJob) worth(now time.Time) string {
	money, currency := j.site.InMoney(j.PerHour, j.Unit, j.site.Local(now))
	if currency == "" || currency == j.Unit {
		return ""
	}
	return " (worth " + money.RateIn(currency) + ")"
}

// isGPUHours picks the unit in which a cost would read as the idle time said over again.
func isGPUHours(unit string) bool { return strings.EqualFold(unit, "GPU-hours") }

func named(id, name string) string {
	if name == "" {
		return id
	}
	return id + " (" + job.Quote(name) + ")"
}

func (d *digest) alert() Alert {
	sum := sumOf(d.totals)
	lines := []string{
		fmt.Sprintf("%s of your jobs that ended from %s asked for GPUs and left them idle, for %s in all.",
			job.Number(d.jobs), Week(d.week), gpuHours(d.seconds)),
		d.cost(),
		fmt.Sprintf("Use was measured for %s of the %s that your jobs held.", measuredShare(sum), sum.GPUHours().Round(1).DisplayIn("GPU-hours")),
		"",
		"These left the most idle:",
	}
	for _, run := range d.worst {
		lines = append(lines, fmt.Sprintf("Job %s: %s", named(run.id, run.name), gpuHours(run.seconds)))
	}
	a := Alert{
		Kind: IdleWeek, Site: d.site.ID, Week: d.week,
		Subject: fmt.Sprintf("Your jobs at %s left %s idle in the week of %s", d.site.Name, gpuHours(d.seconds), allocation.Date(d.week)),
		Body:    strings.Join(lines, "\n"),
	}
	if d.elsewhere == 0 {
		a.Avoidable = usage.UnusedGPUs
	}
	return a
}

// cost gives the figure that the pages have, and says what that leaves out.
func (d *digest) cost() string {
	const uncounted = "failed, timed out, were prepaid or refunded, or paid nothing for GPUs as such"
	costs := job.Where(d.totals, func(t *usage.Total) bool { return !t.UnusedGPUs.IsZero() })
	if len(costs) == 0 {
		return "No cost is given, since none is counted for jobs that " + uncounted + "."
	}
	amounts := job.Each(costs, func(t *usage.Total) string { return t.UnusedGPUs.DisplayIn(t.Unit) + d.worth(t.Unit) })
	text := "That idle time cost " + job.List(amounts, "and") + "."
	if only := costs[0]; len(costs) == 1 && isGPUHours(only.Unit) {
		text = "Those hours were charged " + d.chargedAs(only.UnusedGPUs) + d.worth(only.Unit) + "."
	}
	if d.elsewhere > 0 {
		text += fmt.Sprintf(" This leaves out %s of them, since no cost is counted for jobs that %s.", job.Number(d.elsewhere), uncounted)
	}
	return text
}

// chargedAs repeats no figure where an hour of a GPU is charged as one GPU-hour. Otherwise it rounds as the idle time is rounded.
func (d *digest) chargedAs(hours job.Amount) string {
	if !hours.Round(1).IsZero() {
		hours = hours.Round(1)
	}
	charged := hours.DisplayIn("GPU-hours")
	if charged == gpuHours(d.seconds) {
		return "in full"
	}
	return "as " + charged
}

func (d *digest) worth(unit string) string {
	money := d.money[unit]
	if len(money) == 0 || money[0].Unit == unit {
		return ""
	}
	return " (worth " + job.List(job.Each(money, func(m usage.UnitAmount) string { return m.Amount.DisplayIn(m.Unit) }), "and") + ")"
}

func gpuHours(seconds int64) string {
	return job.GPUHours(job.Whole(seconds)).Round(1).DisplayIn("GPU-hours")
}

// measuredShare rounds down, so that only all of it reads as 100%.
func measuredShare(sum usage.Sums) string {
	percent := job.Whole(100 * sum.GPUTime.Measured).Div(sum.GPUSeconds).Floor()
	if percent.IsZero() {
		return "under 1%"
	}
	return percent.String() + "%"
}
