package check

import (
	"strings"

	"gpuportal/internal/estimate"
	"gpuportal/internal/scheduler/directive"
)

// mostLines is how much of a script, or of a diff, is shown whole. Past it, a listing keeps only the lines near findings.
const mostLines = 300

// finding is a finding with its fixes.
type finding struct {
	estimate.Finding
	fixes []offer
}

// offer is a fix with the value of the button that shows it.
type offer struct {
	*estimate.Fix
	id remedyID
}

// line is one line of a script with what was found on it.
type line struct {
	number   int
	text     string
	findings []finding
	// skipped counts the lines left out above this one.
	skipped int
}

// listing sets the findings beside their lines, and returns apart those that belong to none.
func listing(c *estimate.Check) (lines []line, general []finding) {
	all, onLine := fixesOf(c), map[int][]finding{}
	for _, f := range all {
		onLine[f.Line] = append(onLine[f.Line], f)
	}
	general, last := onLine[0], 0
	for l := range directive.Lines(c.Source.Script) {
		n := l.Span.Line
		if n <= mostLines || onLine[n-1] != nil || onLine[n] != nil || onLine[n+1] != nil {
			lines = append(lines, line{number: n, text: shorten(l.Text), findings: onLine[n], skipped: n - last - 1})
			last = n
		}
	}
	for _, f := range all {
		if f.Line > last {
			general = append(general, f)
		}
	}
	return lines, general
}

func shorten(text string) string {
	const longest = 1_000
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return visible.Replace(strings.ToValidUTF8(text, "\uFFFD"))
}
