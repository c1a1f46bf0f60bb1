package check

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"gpuportal/internal/estimate"
	"gpuportal/internal/scheduler/directive"
)

// remedyID names a change to a checked script: everything that can be fixed, one finding's fix, or one suggestion.
type remedyID string

const (
	fixAll remedyID = "all"
	// asWritten stands for no change, where a button needs a value.
	asWritten remedyID = "none"
)

// fixesOf names each fix that a check offers by what it says and by the text of its line. So a button that was drawn
// before an edit finds its own fix or none, wherever the line has moved.
func fixesOf(c *estimate.Check) []finding {
	lines := []string{""}
	for l := range directive.Lines(c.Source.Script) {
		lines = append(lines, l.Text)
	}
	seen := map[string]int{}
	findings := make([]finding, len(c.Findings))
	for i, f := range c.Findings {
		findings[i].Finding = f
		for _, fix := range f.Offered() {
			name := fmt.Sprintln(f.Code, f.Chunk, fix.Label, lines[min(f.Line, len(lines)-1)])
			seen[name]++
			findings[i].fixes = append(findings[i].fixes, offer{fix, named(name + strconv.Itoa(seen[name]))})
		}
	}
	return findings
}

func adviceOf(s estimate.Suggestion) remedyID { return named(string(s.Kind) + s.Label) }

func named(text string) remedyID {
	sum := sha256.Sum256([]byte(text))
	return remedyID(hex.EncodeToString(sum[:8]))
}

// remedy is a changed script, checked again.
type remedy struct {
	id     remedyID
	labels []string
	after  estimate.Check
}

// findRemedy returns nil if the script has no such remedy, as when it was edited after the button was drawn.
func findRemedy(c *estimate.Check, id remedyID) *remedy {
	if id == "" || id == asWritten {
		return nil
	}
	if id == fixAll {
		after, labels := c.Fixed()
		if labels == nil {
			return nil
		}
		return &remedy{id, labels, after}
	}
	for _, f := range fixesOf(c) {
		for _, fix := range f.fixes {
			if fix.id == id {
				return &remedy{id, []string{fix.Label}, estimate.Source(c.Site, fix.Source, c.At)}
			}
		}
	}
	for _, s := range c.Advise() {
		if adviceOf(s) == id {
			return &remedy{id, []string{s.Label}, estimate.Source(c.Site, c.Rewritten(*s.Request), c.At)}
		}
	}
	return nil
}

type diffLine struct{ class, text string }

// visible shows what a fix removes that the eye would not otherwise see.
var visible = strings.NewReplacer("\r", "‹CR›", "\uFEFF", "‹BOM›", "\u00A0", "‹NBSP›", "\u200B", "‹ZWSP›")

// diff returns the changed lines with two on either side, and at most mostLines in all.
func diff(before, after string) []diffLine {
	var lines []diffLine
	// A change to every line's end would bury the others.
	if strings.Contains(before, "\r\n") && !strings.Contains(after, "\r\n") {
		before = strings.ReplaceAll(before, "\r\n", "\n")
		lines = append(lines, diffLine{"comment", "Every line end changes from CRLF to LF.\n"})
	}
	const context = 2
	unified, err := udiff.ToUnified("", "", before, udiff.Lines(before, after), context)
	if err != nil {
		return nil
	}
	for text := range strings.Lines(strings.TrimPrefix(unified, "--- \n+++ \n")) {
		text = visible.Replace(strings.ToValidUTF8(text, "\uFFFD"))
		switch {
		case len(lines) == mostLines:
			return append(lines, diffLine{"comment", "… and more: the download has it all."})
		case strings.HasPrefix(text, "@@"):
			lines = append(lines, diffLine{"comment", text})
		case text[0] == '\\':
		case text[0] == '+':
			lines = append(lines, diffLine{"added", text})
		case text[0] == '-':
			lines = append(lines, diffLine{"removed", text})
		default:
			lines = append(lines, diffLine{"", text})
		}
	}
	return lines
}
