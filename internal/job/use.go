package job

import (
	"cmp"
	"slices"
	"strings"
)

// Use is the figures that a record has of what its run used, and of how long it waited or was suspended.
// They are written name=value with spaces between them, under the scheduler's own names: "cput=00:10:00 mem=7068kb".
type Use string

// longestFigure leaves room for a figure for each GPU of a large job.
const longestFigure = 4096

// AppendFigure adds a figure to the text of a Use. It leaves out one with blanks or quotes, or that is a path, since
// a site's hook may have put any text there.
func AppendFigure(use []byte, name, value string) []byte {
	if value == "" || len(name)+len(value) > longestFigure || !isFigure(name, '=') || !isFigure(value, '/') {
		return use
	}
	if len(use) > 0 {
		use = append(use, ' ')
	}
	return append(append(append(use, name...), '='), value...)
}

func isFigure(text string, barred byte) bool {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' || c == '"' || c == '\'' || c == barred {
			return false
		}
	}
	return true
}

// Figure returns the value of that name, or nothing.
func (u Use) Figure(name string) string {
	if !strings.Contains(string(u), name) {
		return ""
	}
	for figure := range strings.FieldsSeq(string(u)) {
		if own, value, _ := strings.Cut(figure, "="); own == name {
			return value
		}
	}
	return ""
}

// With returns u with the figures that only another record has, and with that record's GPUs if it measured more of their time.
// A record may have been read before all its steps had ended, so of their figures the greater stands.
func (u Use) With(other Use) Use {
	if u == other || u == "" || other == "" {
		return cmp.Or(u, other)
	}
	figures := strings.Fields(string(u))
	for figure := range strings.FieldsSeq(string(other)) {
		name, value, _ := strings.Cut(figure, "=")
		at := slices.IndexFunc(figures, func(had string) bool { return strings.HasPrefix(had, name+"=") })
		switch {
		case at < 0:
			figures = append(figures, figure)
		case name == gpuFigure && other.gpusSeen() > u.gpusSeen(), isOfSteps(name) && numberOf(value).Value > u.number(name).Value:
			figures[at] = figure
		}
	}
	return Use(strings.Join(figures, " "))
}

func isOfSteps(name string) bool {
	return name == StepsCPU || name == StepsMemoryFloor || strings.HasPrefix(name, "tot.") || strings.HasPrefix(name, "max.")
}

// IsHostName reports whether a text can be a node's name, and so may stand in a figure.
func IsHostName(text string) bool {
	const longest = 253
	return text != "" && len(text) <= longest && !strings.ContainsFunc(text, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.'
	})
}

// ShortHostName drops a domain and a port, and gives the rest in lower case.
func ShortHostName(host string) string {
	if end := strings.IndexAny(host, ".:"); end >= 0 {
		host = host[:end]
	}
	return strings.ToLower(host)
}
