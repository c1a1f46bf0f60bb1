package builder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
)

// differences reads what the builder writes as any script is read, and sets that beside the checked one. So it finds
// whatever the form loses or adds, without knowing why.
func differences(before *estimate.Check, built *Job) []string {
	text := built.writeScript()
	if built.Request.Interactive {
		text = built.Interactive()
	}
	after := estimate.Source(before.Site, job.Source{Script: text}, before.At)
	faults := job.Each(built.Faults(), func(slot Slot) string { return "One field needs correcting there. " + built.readings[slot].Fault })
	return slices.Concat(faults, changedOptions(before, &after), changedLines(before), changedCommands(before, &after), changedOutcome(before, &after))
}

// optionsOf writes a check's options so that two that mean the same are spelt alike.
func optionsOf(c *estimate.Check) []directive.Option {
	sorted := c.Request.With(func(r *job.Request) {
		for _, chunk := range r.PBS.Chunks {
			slices.SortFunc(chunk.Labels, func(a, b job.Label) int { return cmp.Compare(a.Name, b.Name) })
		}
	})
	options := scheduler.For(c.Site).Options(sorted)
	for _, words := range c.Reading.Others {
		options = append(options, directive.Option{Key: strings.Join(words, " "), Words: words})
	}
	return options
}

func changedOptions(before, after *estimate.Check) []string {
	had, has := optionsOf(before), optionsOf(after)
	spelt := func(words []string) string { return directive.Join(job.InCommand, words...) }
	var changes []string
	for _, old := range had {
		switch at := slices.IndexFunc(has, func(o directive.Option) bool { return o.Key == old.Key }); {
		case at < 0:
			changes = append(changes, spelt(old.Words)+" is left out.")
		case !slices.Equal(has[at].Words, old.Words):
			changes = append(changes, spelt(old.Words)+" becomes "+spelt(has[at].Words)+".")
		}
	}
	for _, added := range has {
		if !slices.ContainsFunc(had, func(o directive.Option) bool { return o.Key == added.Key }) {
			changes = append(changes, spelt(added.Words)+" is added.")
		}
	}
	for _, words := range before.Reading.Partial {
		changes = append(changes, spelt(words)+" is left out, in whole or in part.")
	}
	return changes
}

// changedLines lists the lines that the scheduler refuses or translates, of which only the meaning can be carried.
func changedLines(c *estimate.Check) []string {
	var lines []int
	for _, f := range c.Reading.Findings {
		if f.Severity == job.Error && f.Code != job.CodeMissingOption || f.Code == job.CodeForeignDirective {
			lines = append(lines, f.Line)
		}
	}
	slices.Sort(lines)
	var changes []string
	for _, line := range slices.Compact(lines) {
		subject := "An option"
		if line > 0 {
			subject = "Line " + job.Number(line)
		}
		changes = append(changes, subject+" has a fault. What it plainly means is kept, and anything else in it is left out.")
	}
	if c.Has(estimate.CodeSubmittedJob) {
		changes = append(changes, "Only the submitted job is kept. The code round it is left out, and nothing fills in or unescapes its variables.")
	}
	options := strings.Replace(c.Job.Script, strings.TrimPrefix(c.Reading.Program, "srun "), "", 1)
	if c.Pasted && variable.MatchString(options) {
		changes = append(changes, "Your shell would fill in this command's variables. Among the builder's options they stay unfilled, or are left out.")
	}
	return changes
}

var variable = regexp.MustCompile("\\$[\\w{(]|`")

func changedCommands(before, after *estimate.Check) []string {
	oldFirst, old := partsOf(before)
	first, commands := partsOf(after)
	var changes []string
	if oldFirst == "" && first != "" && before.Job.Script != "" && !before.Pasted {
		changes = append(changes, "The script gains the first line "+first+".")
	}
	switch {
	case old == commands, after.Pasted && !before.Pasted:
	case after.Pasted:
		changes = append(changes, "The session is opened with "+commands+".")
	case commands == "":
		changes = append(changes, fmt.Sprintf("The script's commands are left out, since they are over the builder's limit of %s characters.", job.Number(MaxCode)))
	default:
		changes = append(changes, "Lines among the commands that look like directives are turned into plain comments.")
	}
	return changes
}

func changedOutcome(before, after *estimate.Check) []string {
	if before.Cost == nil || after.Cost == nil || before.Cost.Total.Equal(after.Cost.Total) {
		return nil
	}
	return []string{"It then costs " + after.Cost.Total.DisplayIn(after.Cost.Unit) + ", in place of " + before.Cost.Total.DisplayIn(before.Cost.Unit) + "."}
}
