package directive

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
)

// Wrapper is shell code that is no job itself and submits one, as in "sbatch <<EOF" or "id=$(qsub …)". It is parsed and never run.
type Wrapper struct {
	// Job is what it submits first, with the variables that are certain written out.
	Job job.Source
	// Line is that of the submit command, and Others counts the further ones.
	Line, Others int
	// Repeated says that the command stands in a loop or a function. Unseen says that it is fed a script from elsewhere.
	Repeated, Unseen bool
	// Program is the text that is piped to a command which holds all the options.
	Program string

	source job.Source
	// script and options are where the parts of Job stand in the source. A script that is printed has no place.
	script, options passage
	// expands says that the shell fills in the variables of the script.
	expands bool
}

// passage is a stretch of the source, cut into lines or words as they are written and as the job has them.
type passage struct {
	span           job.Span
	written, taken []string
}

// maxWrapperSize bounds the text that is parsed as shell code.
const maxWrapperSize = 64 * job.KiB

var submitWord = regexp.MustCompile(`(?m)^[ \t]*(?:(?:[^#\s][^\n]*)?[\s|(;&/="'` + "`" + `])?(?:qsub|sbatch|salloc|srun)(?:[\s)<"'` + "`" + `]|$)`)

// Unwrap returns the wrapper that a source is, or nil if it is a job's script or a plain command.
// It reports false for one that seems to submit a job in a way that cannot be followed.
func Unwrap(source job.Source) (w *Wrapper, followed bool) {
	text := source.Script
	if !mentionsSubmitCommand(text) || hasOwnDirectives(text) || !submitWord.MatchString(text) {
		return nil, true
	}
	command, pasted := ParseCommand(text)
	// Options from the command line make a job of a script, unless it plainly holds another's.
	isJob := len(source.Args) > 0 && !pasted && strings.HasPrefix(text, "#!") && !strings.Contains(text, "<<")
	if isJob || command.Name == "salloc" || command.Name == "srun" {
		return nil, true
	}
	if job.Size(len(text)) > maxWrapperSize {
		return nil, !batchWord.MatchString(text)
	}
	// Blanks keep every offset, where the parser would take a byte-order mark for a part of a word.
	masked := strings.Replace(text, byteOrderMark, strings.Repeat(" ", len(byteOrderMark)), 1)
	file, err := syntax.NewParser().Parse(strings.NewReader(masked), "")
	if err != nil {
		return nil, pasted || !batchWord.MatchString(text)
	}
	code := readShellCode(file, masked)
	if len(code.submissions) == 0 && len(source.Args) == 0 {
		code.submissions = code.sessions
	}
	if len(code.submissions) == 0 {
		hidden := code.indirect || directiveLine.MatchString(text) || slices.ContainsFunc(calls(file, masked), evaluates)
		return nil, pasted || !hidden || !batchWord.MatchString(text)
	}
	first := code.submissions[0]
	known := code.certainBefore(file, first.statement.Pos())
	if pasted && len(code.submissions) == 1 && len(first.statement.Redirs) == 0 {
		return nil, true
	}
	if code.hidesOptions(first, known) {
		return nil, false
	}
	return code.wrapper(file, source, known), true
}

// mentionsSubmitCommand spares most scripts the patterns, which are far slower.
func mentionsSubmitCommand(text string) bool {
	return slices.ContainsFunc([]string{"qsub", "sbatch", "salloc", "srun"}, func(name string) bool { return strings.Contains(text, name) })
}

// batchWord tells the commands that always submit a job from srun, which a job's own script has too.
var batchWord = regexp.MustCompile(`(?m)^[^#\n]*\b(?:qsub|sbatch)\b`)

// evaluates reports a command that runs a text in which a job is submitted.
func evaluates(c call) bool {
	return slices.Contains([]string{"eval", "ssh", "bash", "sh"}, c.name()) && submitWord.MatchString(strings.Join(Texts(c.words), " "))
}

// hasOwnDirectives reports a directive that stands above every here-document, and in no quotes.
func hasOwnDirectives(text string) bool {
	at := directiveLine.FindStringIndex(text)
	if at == nil {
		return false
	}
	for line := range Lines(text[:at[0]]) {
		code, _, _ := strings.Cut(line.Text, "#")
		if strings.Contains(code, "<<") || strings.Count(code, `"`)%2 == 1 || strings.Count(code, "'")%2 == 1 {
			return false
		}
	}
	return true
}

func (code *shellCode) wrapper(file *syntax.File, source job.Source, known assignments) *Wrapper {
	s := code.submissions[0]
	w := &Wrapper{source: source, Line: int(s.words[0].Pos().Line()), Others: len(code.submissions) - 1, Repeated: s.repeated}
	w.Job.Env = slices.Concat(source.Env, code.environment(file, s, known))
	w.Job.Modules = s.modules
	document, options := code.document(s)
	input, fed, seen := code.input(s)
	switch name := code.name(s.words[0]); {
	case name == "salloc", name == "srun":
		w.takeCommand(s, known)
	case document != nil:
		w.takeDocument(document, code.certainBefore(file, document.Pos()))
		w.Job.Script = strings.Join(w.script.taken, "")
		w.takeOptions(code, s, options, known)
	case seen && (name == "sbatch" || directiveLine.MatchString(input)):
		w.Job.Script, w.expands = known.fill(input)+"\n", true
		w.takeOptions(code, s, options, known)
	default:
		w.takeCommand(s, known)
		w.Unseen = fed && !seen
		if seen {
			w.Program = input
		}
	}
	w.Job.Args = slices.Concat(w.options.taken, source.Args)
	return w
}

func (w *Wrapper) takeDocument(document *syntax.Redirect, known assignments) {
	w.expands = document.Word.Lit() != "" && !strings.Contains(document.Word.Lit(), `\`)
	if document.Hdoc == nil {
		return
	}
	text := w.source.Script
	// The parser's positions may lie inside the first line, and inside the line that ends the document.
	start := strings.LastIndexByte(text[:document.Hdoc.Pos().Offset()], '\n') + 1
	end := start
	delimiter := literal(document.Word.Parts, text, false)
	for line := range strings.Lines(text[start:]) {
		taken := line
		if document.Op == syntax.DashHdoc {
			taken = strings.TrimLeft(taken, "\t")
		}
		if strings.TrimRight(taken, "\r\n") == delimiter {
			break
		}
		if w.expands {
			taken = known.fill(taken)
		}
		w.script.written, w.script.taken = append(w.script.written, line), append(w.script.taken, taken)
		end += len(line)
	}
	w.script.span = spanIn(text, start, end)
}

func (w *Wrapper) takeOptions(code *shellCode, s submission, options []*syntax.Word, known assignments) {
	start := int(s.words[0].End().Offset())
	end := start
	for _, word := range options {
		// A word keeps what stands before it, such as a line break or a redirection.
		w.options.written = append(w.options.written, w.source.Script[end:word.End().Offset()])
		w.options.taken = append(w.options.taken, known.fill(code.literal(word)))
		end = int(word.End().Offset())
	}
	w.options.span = spanIn(w.source.Script, start, end)
}

// takeCommand makes a pasted command of a submission that has no script to read.
func (w *Wrapper) takeCommand(s submission, known assignments) {
	w.script.span = spanIn(w.source.Script, int(s.words[0].Pos().Offset()), int(s.words[len(s.words)-1].End().Offset()))
	w.script.written = wordsAndBlanks.FindAllString(w.source.Script[w.script.span.Start:w.script.span.End], -1)
	w.script.taken = job.Each(w.script.written, known.fill)
	w.Job.Script = strings.Join(w.script.taken, "")
}

var wordsAndBlanks = regexp.MustCompile(`\s+|\S+`)

// isCommand reports whether Job is a pasted command, and not a script.
func (w *Wrapper) isCommand() bool { return w.options.span.Line == 0 }

// LineOf returns the line of the source that a line of Job stands on. Line 0 is the command's.
func (w *Wrapper) LineOf(line int) int {
	if line == 0 || w.script.span.Line == 0 {
		return w.Line
	}
	return w.script.span.Line + line - 1
}

// Expands reports whether the shell fills in the variables on a line of Job.
func (w *Wrapper) Expands(line int) bool { return line == 0 || w.expands }

// Around returns the source with a changed job in the place of Job. It reports false if the text cannot hold the change.
func (w *Wrapper) Around(changed job.Source) (job.Source, bool) {
	const special = "$`\\"
	count := func(text string) int {
		return job.Sum([]byte(special), func(c byte) int { return strings.Count(text, string(c)) })
	}
	var edits []job.Edit
	switch {
	case changed.Script == w.Job.Script:
	case w.isCommand():
		edits = append(edits, w.script.rewritten(wordsAndBlanks.FindAllString(changed.Script, -1), func(word string) string { return word }))
	case w.script.written == nil, w.expands && count(changed.Script) > count(w.Job.Script):
		return w.source, false
	default:
		indent := strings.TrimSuffix(w.script.written[0], strings.TrimLeft(w.script.written[0], "\t"))
		if strings.HasPrefix(w.script.taken[0], "\t") {
			indent = ""
		}
		edits = append(edits, w.script.rewritten(slices.Collect(strings.Lines(changed.Script)), func(line string) string { return indent + line }))
	}
	options, args, parted := w.partArgs(changed.Args)
	if parted && !slices.Equal(options, w.options.taken) {
		edits = append(edits, w.options.rewritten(options, func(word string) string { return " " + QuoteForShell(word) }))
		parted = !strings.ContainsAny(strings.Join(w.options.written, ""), "<>")
	}
	whole := w.source.Apply(edits)
	whole.Args = args
	return whole, parted
}

// partArgs parts a changed job's arguments into the submit command's and the user's own, if only one of the two has changed.
func (w *Wrapper) partArgs(all []string) (options, args []string, parted bool) {
	own, theirs := len(w.options.taken), len(all)-len(w.source.Args)
	switch {
	case !w.isCommand() && theirs >= 0 && slices.Equal(all[theirs:], w.source.Args):
		return all[:theirs], w.source.Args, true
	case own <= len(all) && slices.Equal(all[:own], w.options.taken):
		return all[:own], all[own:], true
	}
	return nil, nil, false
}

// rewritten returns the edit that makes the passage say parts. Those that it had keep their spelling.
func (p passage) rewritten(parts []string, spell func(string) string) job.Edit {
	// A part may stand twice with two spellings, so each is used once.
	unused := map[string][]string{}
	for i, taken := range p.taken {
		unused[taken] = append(unused[taken], p.written[i])
	}
	var text strings.Builder
	for _, part := range parts {
		written := ""
		if spellings := unused[part]; len(spellings) > 0 {
			written, unused[part] = spellings[0], spellings[1:]
		}
		text.WriteString(cmp.Or(written, spell(part)))
	}
	return job.Edit{Span: p.span, Text: text.String()}
}
