package sacct

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/scheduler/slurm/jobstats"
)

// commentColumns hold text that is never kept or shown.
var commentColumns = [...]column{colAdminComment, colComment, colSystemComment}

func (h *header) isComment(at int) bool {
	return slices.ContainsFunc(commentColumns[:], func(c column) bool { return h.at[c] == at })
}

func (w row) hasComment() bool {
	return slices.ContainsFunc(commentColumns[:], func(c column) bool { return w.get(c) != "" })
}

var quoted = regexp.MustCompile(`“.*”`)

// discreet takes the values out of a message about a row, if a comment's separators could have moved its text into other columns.
func (h *header) discreet(message string) string {
	if h.secret || !slices.ContainsFunc(h.free, h.isComment) {
		return message
	}
	return quoted.ReplaceAllString(message, "“…”")
}

// hasID reports whether a line has a job's id where a row does, and so is no line of a comment.
func (h *header) hasID(fields []string) bool {
	if len(fields) <= max(1, h.at[colJobID]) {
		return false
	}
	_, _, isID := splitID(fields[h.at[colJobID]])
	return isID
}

// endsInComment reports whether a row that seems whole may have been cut short by a line end in its comment.
func (w row) endsInComment() bool {
	last := w.width - 1
	return (slices.Contains(w.free, last) || w.closed && w.fields[last] != "") && w.hasComment()
}

// continues reads the held run again with one more line, and reports whether that is the same run.
func (t *textReader) continues(text string, fields []string) bool {
	if t.open == "" || t.header.hasID(fields) || len(t.open) > int(jobstats.LongestBlob) || strings.Count(t.open, "\n") >= maxRowLines {
		return false
	}
	whole := t.open + "\n" + text
	got, err := t.read(strings.Split(whole, t.header.separator), false)
	if err != nil || got.entry == nil {
		return false
	}
	got.entry.Line, got.entry.Length = t.held.Line, t.held.Length
	if !sameRun(t.held, got.entry) {
		return false
	}
	t.used = usage{}
	t.hold(t.held.Line, whole, got)
	return true
}

// piecesStartComment reports whether the short lines before a row that seems whole can be the start of its first column.
func (t *textReader) piecesStartComment(got reading) bool {
	return t.pieces != nil && got.entry != nil && t.header.isComment(0) && got.fields[0] != "" && !t.header.hasID(splitRow(t.joined, t.header.separator))
}
