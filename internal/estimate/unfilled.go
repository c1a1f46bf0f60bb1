package estimate

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

var otherOption = regexp.MustCompile(`\s-.*\s-|,`)

// offerValues adds fixes for what a script left unfilled: the value that it gives a variable, or no project at all.
func (c *Check) offerValues() {
	if !c.Has(job.CodeUnexpandedVariable) && !c.Has(job.CodePlaceholder) {
		return
	}
	lines := slices.Collect(directive.Lines(c.Job.Script))
	values := assignedValues(c.Job.Script)
	for i := range c.Findings {
		f := &c.Findings[i].Finding
		if f.Line == 0 || f.Line > len(lines) {
			continue
		}
		switch line := lines[f.Line-1]; {
		case f.Code == job.CodeUnexpandedVariable:
			if edits, written := writeOut(line, values); edits != nil {
				*f = f.WithEdits("Write "+job.List(written, "and"), edits...)
			}
		case f.Code == job.CodePlaceholder && f.Field == job.FieldProject && !otherOption.MatchString(line.Text):
			*f = f.WithFix(job.Fix{Label: "Leave the project out", Edits: []job.Edit{{Span: line.Whole()}}, Optional: true})
		}
	}
}

// assignedValues returns each variable that a script sets, with no value unless it is set once and to plain text.
func assignedValues(script string) map[string]string {
	assignment := regexp.MustCompile(`^\s*(?:(?:export +|set +)?(\w+) ?= ?|setenv +(\w+) +)(.*)`)
	plainValue := regexp.MustCompile(`^["']?(?:([\w.:,-]+)|\$\{\w+:?[-=]([\w.:,-]+)\})["']?\s*(?:#|$)`)
	values := map[string]string{}
	for line := range codeLines(script) {
		m := assignment.FindStringSubmatch(line.Text)
		if m == nil {
			continue
		}
		name, value := m[1]+m[2], ""
		if _, again := values[name]; !again {
			if plain := plainValue.FindStringSubmatch(m[3]); plain != nil {
				value = plain[1] + plain[2]
			}
		}
		values[name] = value
	}
	return values
}

// writeOut returns the edits that put its value in the place of each variable on a line, if all are known.
func writeOut(line directive.Line, values map[string]string) (edits []job.Edit, written []string) {
	variableUse := regexp.MustCompile(`\$(?:(\w+)|\{(\w+)(?::?[-=]([\w.:,-]+))?\})`)
	start := line.Span.Start
	for _, use := range variableUse.FindAllStringSubmatch(line.Text, -1) {
		value, assigned := values[use[1]+use[2]]
		if !assigned {
			value = use[3]
		}
		if value == "" {
			return nil, nil
		}
		start += strings.Index(line.Text[start-line.Span.Start:], use[0])
		edits = append(edits, job.Edit{Span: job.Span{Start: start, End: start + len(use[0])}, Text: value})
		written = append(written, value)
		start += len(use[0])
	}
	return edits, written
}
