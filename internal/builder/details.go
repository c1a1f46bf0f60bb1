package builder

import (
	"fmt"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

func (j *Job) readTime() {
	slot := Slot{Key: KeyTime}
	switch walltime, ok := parsed(j, slot, j.Form.Time, job.ParseHours); {
	case j.OmitsBlanks() && blank(j.Form.Time):
	case !ok || walltime == 0:
		j.fault(slot, "say how long the job may run, such as 8h or 90 min")
	default:
		j.Request.Walltime = job.Some(walltime)
		j.echo(slot, "Read as "+job.FormatDuration(walltime))
	}
}

func (j *Job) readDetails() {
	form, r := &j.Form, &j.Request
	r.Interactive = choose(j, KeyTab, form.Tab, "", TabInteractive) == TabInteractive
	r.Name, r.Project = strings.TrimSpace(form.Name), strings.TrimSpace(form.Project)
	on := func(event string) bool { return slices.Contains(form.MailOn, event) }
	r.Mail = job.Mail{Address: strings.TrimSpace(form.Mail), Begin: on(MailOnBegin), End: on(MailOnEnd), Fail: on(MailOnFail)}
	switch ticked := len(form.MailOn) > 0; {
	case r.Mail.Address == "" && ticked:
		j.echo(Slot{Key: KeyMail}, "With no address, mail goes to your account on the cluster.")
	case r.Mail.Address != "" && !ticked && !j.OmitsBlanks():
		r.Mail.End, r.Mail.Fail = true, true
		j.echo(Slot{Key: KeyMail}, "With no box ticked, mail comes when the job ends or fails.")
	}
	slot := Slot{Key: KeyArray}
	switch array, ok := parsed(j, slot, form.Array, scheduler.For(j.Site).ParseArray); {
	case !ok:
	case r.Interactive:
		j.echo(slot, "An interactive session is one job, so this is not used.")
	default:
		r.Array = array
		echo := job.Count(array.Tasks, "job")
		if array.Throttle > 0 {
			echo += fmt.Sprintf(", %d at a time", array.Throttle)
		}
		if form.Launcher != string(job.Verbatim) {
			echo += ". Each finds its index in $" + directive.IndexVariable
		}
		j.echo(slot, echo+".")
	}
}

func (j *Job) readWhatIf() {
	if expected, ok := parsed(j, Slot{Key: KeyExpected}, j.Form.Expected, job.ParseHours); ok {
		j.Expected = job.Some(expected)
	}
	if budget, ok := parsed(j, Slot{Key: KeyBudget}, j.Form.Budget, parseBudget); ok {
		j.Budget = job.Some(budget)
	}
}

// parseBudget takes the comma of 10,000 to group thousands, as it does in stored links. The answer repeats the sum.
func parseBudget(text string) (job.Amount, error) {
	grouped := job.ReadNumeral(text).Point
	if grouped.Set && strings.Contains(text, ",") {
		return grouped.Value, nil
	}
	return job.ParseTypedAmount(text)
}
