package directive

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// assignment is a variable that shell code gives one plain value, whichever way it runs.
type assignment struct {
	name, value string
}

type assignments []assignment

var (
	plainValue  = regexp.MustCompile(`^[\w.:,=/+@%-]+$`)
	variableUse = regexp.MustCompile(`\\.|\$(\w+)|\$\{(\w+)\}`)
)

// certainBefore returns the variables that are set at the top level above a position, and named nowhere else but after a $.
func (code *shellCode) certainBefore(file *syntax.File, end syntax.Pos) assignments {
	times := namings(file)
	var known assignments
	for _, statement := range file.Stmts {
		assigns, _ := assignsOf(statement)
		for _, assign := range assigns {
			if assign.Name == nil || assign.Value == nil || assign.Append || times[assign.Name.Value] > 1 || statement.End().After(end) {
				continue
			}
			if value := known.fill(code.literal(assign.Value)); plainValue.MatchString(value) {
				known = append(known, assignment{assign.Name.Value, value})
			}
		}
	}
	return known
}

// namings counts each bare word, since "read N", "for N" and "((N++))" all change a variable.
func namings(file *syntax.File) map[string]int {
	times := map[string]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			if node.Param != nil {
				times[node.Param.Value]--
			}
		case *syntax.Lit:
			times[node.Value]++
		}
		return true
	})
	return times
}

func assignsOf(statement *syntax.Stmt) (assigns []*syntax.Assign, exported bool) {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if len(command.Args) == 0 {
			return command.Assigns, false
		}
	case *syntax.DeclClause:
		return command.Args, command.Variant.Value == "export"
	}
	return nil, false
}

// fill writes out the variables that are known, and leaves all else as it is.
func (known assignments) fill(text string) string {
	if len(known) == 0 {
		return text
	}
	return variableUse.ReplaceAllStringFunc(text, func(use string) string {
		at := slices.IndexFunc(known, func(a assignment) bool { return use[0] == '$' && a.name == strings.Trim(use, "${}") })
		if at < 0 {
			return use
		}
		return known[at].value
	})
}

// environment returns what the code exports to a submission, each as NAME=value.
func (code *shellCode) environment(file *syntax.File, s submission, known assignments) []string {
	var assigns []*syntax.Assign
	for _, statement := range file.Stmts {
		if declared, exported := assignsOf(statement); exported && !statement.End().After(s.statement.Pos()) {
			assigns = append(assigns, declared...)
		}
	}
	var entries []string
	for _, assign := range append(assigns, s.call.Assigns...) {
		if assign.Name != nil && assign.Value != nil {
			entries = append(entries, assign.Name.Value+"="+known.fill(code.literal(assign.Value)))
		}
	}
	return entries
}
