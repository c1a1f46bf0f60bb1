package builder

import (
	"cmp"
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
	if address := strings.TrimSpace(form.Mail); address != "" {
		on := func(event string) bool { return slices.Contains(form.MailOn, event) }
		r.Mail = job.Mail{Address: address, Begin: on(MailOnBegin), End: on(MailOnEnd), Fail: on(MailOnFail)}
		if len(form.MailOn) == 0 {
			r.Mail.End, r.Mail.Fail = true, true
			j.echo(Slot{Key: KeyMail}, "With no box ticked, mail comes when the job ends or fails.")
		}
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
		j.echo(slot, echo+". Each finds its index in $"+directive.IndexVariable+".")
	}
}

func (j *Job) readLaunch() {
	form, launch := &j.Form, &j.Launch
	launch.Shell = choose(j, KeyShell, form.Shell, job.Bash, job.Csh)
	launch.Setup, launch.Command = form.Setup, form.Command
	usual := job.Plain
	if j.Nodes() > 1 || launch.RanksPerNode > 1 || slices.ContainsFunc(form.Rows, asksForRanks) {
		usual = job.MPI
	}
	switch preset := j.Site.Preset(form.Preset); {
	case slices.Contains(j.Presets(), preset):
		launch.Preset, usual = preset.Name, cmp.Or(preset.Launcher, usual)
	case form.Preset != "":
		j.echo(Slot{Key: KeyPreset}, fmt.Sprintf("The software %s is not on this hardware, so none is loaded.", job.Quote(form.Preset)))
	}
	slot := Slot{Key: KeyLauncher}
	j.note(slot, func(r *Reading) { r.Default = string(usual) })
	launch.Launcher = choose(j, KeyLauncher, form.Launcher, usual, job.Plain, job.MPI, job.Torchrun)
	if launch.Launcher == job.Plain && j.Nodes() > 1 {
		j.echo(slot, "The command runs once, on the first node, and must start work on the others itself.")
	}
}

// asksForRanks reports whether several were typed, and are not merely the one that goes with each GPU.
func asksForRanks(row Row) bool {
	ranks, err := job.ParseCount(row.Tasks, 1)
	return err == nil && ranks > 1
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
