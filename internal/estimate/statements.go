package estimate

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// statement is one simple command in a script's body.
type statement struct {
	line directive.Line
	span job.Span
	// assignments stand in front of words. Both are as written, quotes included.
	assignments, words []directive.Word
}

func (s statement) name() string {
	if len(s.words) == 0 {
		return ""
	}
	return path.Base(s.words[0].Text)
}

var hereDocument = regexp.MustCompile(`(?:^|[^<])<<-? *["'\\]?([A-Za-z_]\w*)`)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// statements yields the commands on the lines that mention a keyword. Each line is parsed alone, since no parser
// reads both bash and csh, and their simple commands are alike.
func statements(script string, keywords []string) iter.Seq[statement] {
	const mostBytes = int(32 * job.KiB)
	return func(yield func(statement) bool) {
		parser, parsed := parsers.Get().(*syntax.Parser), 0
		defer parsers.Put(parser)
		for line := range codeLines(script) {
			if !slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(line.Text, keyword) }) {
				continue
			}
			parsed += len(line.Text)
			if parsed > mostBytes {
				return
			}
			for _, s := range parseLine(parser, line) {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// codeLines yields the lines that are not comments, here-documents or too long to have been typed.
func codeLines(script string) iter.Seq[directive.Line] {
	const longestLine = 2_000
	return func(yield func(directive.Line) bool) {
		endOfDocument := ""
		for line := range directive.Lines(script) {
			switch text := strings.TrimSpace(line.Text); {
			case text == endOfDocument:
				endOfDocument = ""
			case endOfDocument != "", strings.HasPrefix(text, "#"), len(text) > longestLine:
			case !yield(line):
				return
			case strings.Contains(text, "<<"):
				if m := hereDocument.FindStringSubmatch(text); m != nil {
					endOfDocument = m[1]
				}
			}
		}
	}
}

func parseLine(parser *syntax.Parser, line directive.Line) []statement {
	file, err := parser.Parse(strings.NewReader(strings.TrimSuffix(line.Text, `\`)), "")
	if err != nil {
		return nil
	}
	word := func(node syntax.Node) directive.Word {
		start := int(node.Pos().Offset())
		end := min(int(node.End().Offset()), len(line.Text))
		return directive.Word{Text: line.Text[start:end], Span: job.Span{Start: line.Span.Start + start, End: line.Span.Start + end, Line: line.Span.Line}}
	}
	var found []statement
	syntax.Walk(file, func(node syntax.Node) bool {
		s := statement{line: line}
		switch command := node.(type) {
		case *syntax.CallExpr:
			for _, assignment := range command.Assigns {
				s.assignments = append(s.assignments, word(assignment))
			}
			for _, arg := range command.Args {
				s.words = append(s.words, word(arg))
			}
		case *syntax.DeclClause:
			s.words = append(s.words, word(command.Variant))
			for _, assignment := range command.Args {
				s.words = append(s.words, word(assignment))
			}
		default:
			return true
		}
		s.span = word(node).Span
		found = append(found, s)
		return false
	})
	return found
}

// removal returns the edit that takes a statement out, leaving the rest of its line sound.
func (s statement) removal() job.Edit {
	before, after := s.line.Text[:s.span.Start-s.line.Span.Start], s.line.Text[s.span.End-s.line.Span.Start:]
	// An indented statement may be all that its block holds, and a block cannot be empty.
	after = strings.TrimSpace(after)
	if before == "" && (after == "" || after[0] == '#') {
		return job.Edit{Span: s.line.Whole()}
	}
	return job.Edit{Span: s.span, Text: "true"}
}
