package directive

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/job"
)

// submission is a call of qsub or sbatch in some shell code.
type submission struct {
	statement *syntax.Stmt
	call      *syntax.CallExpr
	// words start with the submit command, which may follow another, such as ssh or xargs.
	words []*syntax.Word
	// piped is the command whose output it reads, if any.
	piped    *syntax.Stmt
	repeated bool
	// modules were loaded above it.
	modules []string
}

// shellCode is what some code does that bears on the jobs which it submits.
type shellCode struct {
	text        string
	submissions []submission
	// written are the commands that write a here-document to a file.
	written []*syntax.Stmt
	modules []string
	// sessions are the calls of salloc, and of an srun that asks for a job of its own.
	sessions []submission
	// indirect says that a variable holds a submit command.
	indirect bool
}

// jobOptions are those of srun that mean nothing to a step inside a job.
var jobOptions = regexp.MustCompile(`^(?:-[pAq]|--(?:partition|account|qos)\b)`)

// namers take a command's name without running it.
var namers = strings.Fields("echo printf which type man hash alias grep test [")

func readShellCode(file *syntax.File, text string) *shellCode {
	code := &shellCode{text: text}
	var above []syntax.Node
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			above = above[:len(above)-1]
			return true
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			code.take(node, above)
		case *syntax.Assign:
			code.indirect = code.indirect || submitWord.MatchString(text[node.Pos().Offset():node.End().Offset()])
		}
		above = append(above, node)
		return true
	})
	return code
}

// take looks at a statement, given the nodes that lead to it.
func (code *shellCode) take(statement *syntax.Stmt, above []syntax.Node) {
	call, is := statement.Cmd.(*syntax.CallExpr)
	if !is || len(call.Args) == 0 {
		code.forgetFiles(statement, nil)
		return
	}
	words := job.Each(call.Args, code.literal)
	if load := moduleLoad.FindStringSubmatch(strings.Join(words, " ")); load != nil {
		code.modules = append(code.modules, strings.Fields(load[1])...)
	}
	s := submission{statement: statement, call: call, words: call.Args, modules: code.modules, repeated: slices.ContainsFunc(above, repeats)}
	name := path.Base(words[0])
	switch at := submitCommandIn(words); {
	case at >= 0:
		s.words = call.Args[at:]
		s.repeated = s.repeated || slices.Contains([]string{"xargs", "parallel", "find"}, name)
		if pipe, is := above[len(above)-1].(*syntax.BinaryCmd); is && pipe.Op == syntax.Pipe && pipe.Y == statement {
			s.piped = pipe.X
		}
		code.submissions = append(code.submissions, s)
	case name == "salloc", name == "srun" && slices.ContainsFunc(words, jobOptions.MatchString):
		code.sessions = append(code.sessions, s)
	case name != "chmod":
		code.forgetFiles(statement, words)
		if redirection(statement, syntax.Hdoc, syntax.DashHdoc) != nil && redirection(statement, syntax.RdrOut) != nil {
			code.written = append(code.written, statement)
		}
	}
}

// submitCommandIn returns where qsub or sbatch stands among a command's words, or -1 if the command submits nothing.
func submitCommandIn(words []string) int {
	at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "qsub" || path.Base(word) == "sbatch" })
	asksAboutIt := at > 0 && words[at-1] == "-v" || at+2 == len(words) && slices.Contains([]string{"--version", "--help", "--usage"}, words[at+1])
	if asksAboutIt || slices.Contains(namers, path.Base(words[0])) {
		return -1
	}
	return at
}

// forgetFiles drops each written file that a statement names before any job is submitted, since it may change the file.
func (code *shellCode) forgetFiles(statement *syntax.Stmt, words []string) {
	if len(code.submissions) > 0 {
		return
	}
	for _, r := range statement.Redirs {
		words = append(words, code.literal(r.Word))
	}
	code.written = slices.DeleteFunc(code.written, func(writer *syntax.Stmt) bool {
		return slices.ContainsFunc(words, func(word string) bool { return path.Clean(word) == code.fileOf(writer) })
	})
}

func (code *shellCode) fileOf(writer *syntax.Stmt) string {
	return path.Clean(code.literal(redirection(writer, syntax.RdrOut).Word))
}

// hidesOptions reports a variable that stands for whole options, as in "sbatch $OPTIONS --wrap …".
func (code *shellCode) hidesOptions(s submission, known assignments) bool {
	words := job.Each(s.words, func(w *syntax.Word) string { return known.fill(code.literal(w)) })
	for i := 1; i+1 < len(words); i++ {
		isValue := strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=")
		if strings.HasPrefix(words[i], "$") && !isValue && (i == 1 || strings.HasPrefix(words[i+1], "-")) && !strings.Contains(words[i], ".") {
			return true
		}
	}
	return false
}

func repeats(node syntax.Node) bool {
	switch node.(type) {
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return true
	}
	return false
}

func (code *shellCode) literal(w *syntax.Word) string { return literal(w.Parts, code.text, false) }

func (code *shellCode) name(w *syntax.Word) string { return path.Base(code.literal(w)) }

func redirection(statement *syntax.Stmt, operators ...syntax.RedirOperator) *syntax.Redirect {
	found, _ := job.First(statement.Redirs, func(r *syntax.Redirect) bool { return slices.Contains(operators, r.Op) })
	return found
}

// document returns the here-document that a submission takes for its script, and the words that are left as its options.
func (code *shellCode) document(s submission) (*syntax.Redirect, []*syntax.Word) {
	options := s.words[1:]
	if own := redirection(s.statement, syntax.Hdoc, syntax.DashHdoc); own != nil {
		return own, options
	}
	if s.piped != nil && code.runs(s.piped, "cat") {
		return redirection(s.piped, syntax.Hdoc, syntax.DashHdoc), options
	}
	for _, writer := range slices.Backward(code.written) {
		at := slices.IndexFunc(options, func(w *syntax.Word) bool { return path.Clean(code.literal(w)) == code.fileOf(writer) })
		if at >= 0 && code.runs(writer, "cat") && s.statement.Pos().After(writer.Pos()) {
			return redirection(writer, syntax.Hdoc, syntax.DashHdoc), options[:at]
		}
	}
	return nil, options
}

func (code *shellCode) runs(statement *syntax.Stmt, program string) bool {
	call, is := statement.Cmd.(*syntax.CallExpr)
	return is && len(call.Args) > 0 && code.name(call.Args[0]) == program
}

var printedEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t")

// input returns the text that a submission is fed other than by a here-document. It is not seen if a file, a variable or
// a program gives it.
func (code *shellCode) input(s submission) (text string, fed, seen bool) {
	var words []string
	switch hereString := redirection(s.statement, syntax.WordHdoc); {
	case hereString != nil:
		words = []string{code.literal(hereString.Word)}
	case s.piped != nil && (code.runs(s.piped, "echo") || code.runs(s.piped, "printf")):
		for _, w := range s.piped.Cmd.(*syntax.CallExpr).Args[1:] {
			words = append(words, code.literal(w))
		}
	default:
		return "", s.piped != nil && s.call.Args[0] == s.words[0] || redirection(s.statement, syntax.RdrIn) != nil, false
	}
	text = strings.Join(words, " ")
	if s.piped != nil && code.runs(s.piped, "printf") || strings.HasPrefix(text, "-e ") {
		text = printedEscapes.Replace(strings.TrimPrefix(text, "-e "))
	}
	return text, true, text != "" && !strings.ContainsAny(text[:1], "$`%")
}
