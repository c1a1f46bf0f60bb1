package directive

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
)

// MaxCommandSize is the longest text that can be a pasted command.
const MaxCommandSize = 16 * job.KiB

// Command is a submit command that was pasted in the place of a script. It is parsed and never run.
type Command struct {
	// Name is qsub, sbatch, salloc or srun, or empty for options that were pasted alone.
	Name string
	// Words follow the name, and End is the empty span between the two or, with no name, after the words.
	Words []Word
	End   job.Span
	// Modules were loaded on the lines above.
	Modules  []string
	Findings []job.Finding
	// Incomplete says that the shell's syntax is broken, so Words is empty.
	Incomplete bool
}

const prompt = `(?:(?:\([^)\n]*\) *)?(?:\[[^\]\n]*\] *|[\w@~][\w@.:~/-]*(?: [\w.~/-]+)? ?)?[$%#>❯] +)?`

var (
	commandStart = regexp.MustCompile(`^\x{FEFF}?\s*((?:` + prompt + `(?:module|ml|cd) [^\n;&]*(?:\n|;|&&)\s*)*)` + prompt + `(?:/\S*/)?(qsub|sbatch|salloc|srun)(?:\s|$)`)
	// Guides also print options with no command. The groups are those of commandStart, both empty.
	optionsStart = regexp.MustCompile(`^\x{FEFF}?\s*()()[-–—]{1,2}[A-Za-z]`)
	moduleLoad   = regexp.MustCompile(`\b(?:module +(?:load|add)|ml) +([^\n;&]*)`)
	// A line goes on after a backslash, where the shell may have shown its second prompt.
	continuation = regexp.MustCompile(`[ \t]\\[ \t]*\r?\n[ \t]*(?:[>?] )?|\\\r?\n(?:[>?] |[ \t]+)`)
	// Guides also print one command on several lines with no backslash.
	wrappedLine        = regexp.MustCompile(`\r?\n[ \t]*[-–—]`)
	unquotedConstraint = regexp.MustCompile(`\s(?:--constraint[= ]|--prefer[= ]|-C ?)([\w.,*()\[\]-]+(?:[&|][\w.,*()\[\]-]+)+)`)
	// A shell would take the brackets of <account> for redirections.
	angledPlaceholder = regexp.MustCompile(`[\s=:](<[A-Za-z][\w .-]*>)`)
	directiveLine     = regexp.MustCompile(`(?m)^\s*#(?:PBS|SBATCH)`)
)

// ParseCommand reads text as a pasted submit command. It reports false for a script.
func ParseCommand(text string) (Command, bool) {
	if text == "" || job.Size(len(text)) > MaxCommandSize || strings.HasPrefix(text, "#!") {
		return Command{}, false
	}
	m := commandStart.FindStringSubmatchIndex(text)
	if m == nil {
		m = optionsStart.FindStringSubmatchIndex(text)
	}
	if m == nil || directiveLine.MatchString(text) {
		return Command{}, false
	}
	c := Command{Name: text[m[4]:m[5]], End: spanIn(text, m[5], m[5])}
	for _, load := range moduleLoad.FindAllStringSubmatch(text[m[2]:m[3]], -1) {
		c.Modules = append(c.Modules, strings.Fields(load[1])...)
	}
	// What the shell must not see is overwritten in place, so offsets still match the text.
	masked := []byte(text)
	blank := func(start, end int) { copy(masked[start:end], strings.Repeat(" ", end-start)) }
	blank(0, m[4])
	for _, at := range continuation.FindAllStringIndex(text, -1) {
		blank(at[0], at[1])
	}
	for _, at := range wrappedLine.FindAllIndex(masked, -1) {
		blank(at[0], at[0]+strings.IndexByte(text[at[0]:], '\n')+1)
	}
	var verbatim []job.Span
	keep := func(span job.Span) {
		verbatim = append(verbatim, span)
		copy(masked[span.Start:], strings.Repeat("_", span.End-span.Start))
	}
	for _, at := range angledPlaceholder.FindAllSubmatchIndex(masked, -1) {
		keep(spanIn(text, at[2], at[3]))
	}
	for _, at := range unquotedConstraint.FindAllSubmatchIndex(masked, -1) {
		span := spanIn(text, at[2], at[3])
		if before := text[m[5]:span.Start]; strings.Count(before, `"`)%2 == 1 || strings.Count(before, "'")%2 == 1 {
			continue
		}
		keep(span)
		c.Findings = append(c.Findings, job.Errorf(job.CodeShellSyntax, job.FieldHardware,
			"Without quotes, the shell ends the command at the & or | in %s.", job.Quote(text[span.Start:span.End])).
			OnLine(span.Line).WithEdits("Quote it", Replace(span, text[span.Start:span.End])))
	}
	c.readWords(text, string(masked), verbatim)
	if c.Name == "" && len(c.Words) > 0 {
		end := c.Words[len(c.Words)-1].Span.End
		c.End = spanIn(text, end, end)
	}
	return c, true
}

func (c *Command) readWords(text, masked string, verbatim []job.Span) {
	statement, err := firstStatement(masked)
	if err != nil {
		c.Incomplete = true
		c.Findings = append(c.Findings, job.Errorf(job.CodeShellSyntax, "",
			"A shell cannot read this command: look for an unmatched quote or bracket.").OnLine(c.End.Line))
	}
	if err != nil || statement == nil {
		return
	}
	args := firstCall(statement)
	if c.Name != "" && len(args) > 0 {
		args = args[1:]
	}
	for _, arg := range args {
		span := spanIn(text, int(arg.Pos().Offset()), int(arg.End().Offset()))
		word := Word{text[span.Start:span.End], span}
		if slices.ContainsFunc(verbatim, func(s job.Span) bool { return span.Start <= s.Start && s.End <= span.End }) {
			word.Text = withoutQuotes.Replace(word.Text)
		} else {
			word.Text = literal(arg.Parts, masked, false)
		}
		c.Words = append(c.Words, word)
	}
}

// firstStatement calls the iterator by hand, because it may yield an error after being told to stop, and a range loop would panic.
func firstStatement(text string) (first *syntax.Stmt, err error) {
	syntax.NewParser().StmtsSeq(strings.NewReader(text))(func(statement *syntax.Stmt, fault error) bool {
		if first == nil && err == nil {
			first, err = statement, fault
		}
		return false
	})
	return first, err
}

// firstCall returns the words of the leftmost command in a pipeline or list.
func firstCall(statement *syntax.Stmt) []*syntax.Word {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return command.Args
	case *syntax.BinaryCmd:
		return firstCall(command.X)
	}
	return nil
}

var (
	withoutQuotes = strings.NewReplacer(`"`, "", "'", "")
	escaped       = regexp.MustCompile(`\\(.)`)
	quotedEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, "$", "\\`", "`")
)

// literal takes the quotes off a word. What only the user's shell can expand is kept as written.
func literal(parts []syntax.WordPart, source string, quoted bool) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if quoted {
				text.WriteString(quotedEscapes.Replace(part.Value))
			} else {
				text.WriteString(escaped.ReplaceAllString(part.Value, "$1"))
			}
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts, source, true))
		default:
			text.WriteString(source[part.Pos().Offset():min(uint(len(source)), part.End().Offset())])
		}
	}
	return text.String()
}

func spanIn(text string, start, end int) job.Span {
	return job.Span{In: job.InCommand, Start: start, End: end, Line: 1 + strings.Count(text[:start], "\n")}
}
