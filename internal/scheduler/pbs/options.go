package pbs

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

const codeHeld job.Code = "held"

// checkValue says what qsub takes for an option that changes no price, and whether the value is that.
func checkValue(letter byte, value string) (wants string, ok bool) {
	madeOf := func(letters string) bool { return value != "" && strings.Trim(value, letters) == "" }
	switch letter {
	case 'a':
		return "a time such as 1830 or 12251830", regexp.MustCompile(`^(\d\d){0,4}([01]\d|2[0-3])[0-5]\d(\.[0-6]\d)?$`).MatchString(value)
	case 'c':
		return "n, s, c, w, c=MINUTES or w=MINUTES", regexp.MustCompile(`^([nscw]|[cw]=\d+)$`).MatchString(value)
	case 'j':
		return "oe, eo or n", value == "oe" || value == "eo" || value == "n"
	case 'k':
		return "n, or any of o, e and d", value == "n" || madeOf("oed")
	case 'm':
		value = strings.TrimLeft(value, " \t\n\f\r")
		return "n, or any of a, b and e, with j for an array's tasks", value == "n" || madeOf("abej") && !madeOf("j")
	case 'p':
		return "a number from -1024 to 1023", regexp.MustCompile(`^\s*([-+]?0*(\d{1,3}|10[01]\d|102[0-3])|-1024)$`).MatchString(value)
	case 'r':
		return "y or n", value == "y" || value == "n"
	case 'R':
		return "o, e or oe", madeOf("oe")
	}
	return "", true
}

// readOption reads any option but -l and -W.
func (r *reader) readOption(s setting) {
	if wants, ok := checkValue(s.letter, s.value); !ok {
		r.report(job.Errorf(job.CodeInvalidValue, "", "-%c takes %s, not %s.", s.letter, wants, job.Quote(s.value)).OnLine(s.span.Line).
			WithFix(r.choiceToRemove(s)))
		return
	}
	request := &r.Request
	switch s.letter {
	case 'q':
		r.checkFilled(s, job.FieldQueue, job.Error)
		request.Queue, request.Server, _ = strings.Cut(s.value, "@")
		r.given(keyQueue, s, job.FieldQueue)
	case 'J':
		r.readArray(s)
	case 'N':
		request.Name = r.literal(s, job.FieldName)
		r.given(keyName, s, job.FieldName)
	case 'M':
		request.Mail.Address = r.literal(s, job.FieldMail)
		r.given(keyMail, s, job.FieldMail)
	case 'm':
		mail := &request.Mail
		mail.Begin = strings.Contains(s.value, "b")
		mail.End = strings.Contains(s.value, "e")
		mail.Fail = strings.Contains(s.value, "a")
		r.given(keyMailEvents, s)
		if strings.ContainsAny(s.value, "nj") {
			r.Partial = append(r.Partial, s.words())
		}
	case 'A':
		r.readProject(s, site.Account)
	case 'P':
		r.readProject(s, site.Project)
	case 'I':
		request.Interactive = true
		r.given(keyInteractive, s)
	case 'S':
		r.Shell = s.value
	case 'h':
		r.report(job.Notef(codeHeld, "", "With -h the job waits until you release it with qrls.").OnLine(s.span.Line))
	case 'C':
		if !s.inScript() && s.value != prefix {
			r.uncertain(s, "changes which lines are directives")
		}
	case 'o', 'e':
		r.checkFilled(s, "", job.Warning)
	default:
		if s.unquotedBlanks {
			r.checkFilled(s, "", job.Error)
		}
	}
}

// literal returns a value that changes no price, or nothing if only the user's shell knows it.
func (r *reader) literal(s setting, field job.Field) string {
	if s.span.In == job.InCommand && strings.ContainsAny(s.value, "$`") {
		return ""
	}
	r.checkFilled(s, field, job.Warning)
	if s.unquotedBlanks {
		return ""
	}
	return s.value
}

// checkFilled reports a variable or placeholder in a value. Where qsub takes it as text, that is only a warning.
func (r *reader) checkFilled(s setting, field job.Field, severity job.Severity) {
	f, unfilled := directive.Unfilled(s.value, s.span, field)
	switch {
	case s.unquotedBlanks && !unfilled:
		r.report(job.Errorf(job.CodeStraySpace, field, "A blank ends the value of -%c, and qsub refuses the rest of %s.", s.letter, job.Quote(s.value)).OnLine(s.span.Line))
	case s.unquotedBlanks:
		r.report(f)
	case unfilled && (severity == job.Error || s.span.In != job.InCommand || f.Code == job.CodePlaceholder): // A shell fills in its own variables.
		f.Severity = severity
		r.report(f)
	}
}

func (r *reader) readProject(s setting, option site.ProjectOption) {
	if project := r.literal(s, job.FieldProject); option == r.projectOption() {
		r.Request.Project = project
		r.given(keyProject, s, job.FieldProject)
	}
}

var (
	harmlessAttributes = []string{
		"block", "cred", "depend", "max_run_subjobs", "pwd", "release_nodes_on_stageout", "run_count", "sandbox", "stagein", "stageout", "umask",
		"checkpoint", "error_path", "execution_time", "hold_types", "job_name", "join_path", "keep_files", "mail_points", "mail_users",
		"output_path", "priority", "remove_files", "rerunable", "shell_path_list", "user_list", "variable_list", "account_name", "project",
	}
	unmodelledAttributes = []string{
		"array_indices_submitted", "create_resv_from_job", "interactive", "queue", "resource_list", "tolerate_node_failures",
	}
)

// readAttribute reads one name=value of a -W.
func (r *reader) readAttribute(s setting) {
	switch name, _, _ := strings.Cut(strings.ToLower(s.name), "."); {
	case s.value == "":
		r.report(job.Errorf(job.CodeInvalidValue, "", "%s needs a value.", job.Quote(s.title())).OnLine(s.span.Line).
			WithFix(r.choiceToRemove(s)))
	case name == "group_list":
		r.readProject(s, site.GroupList)
	case slices.Contains(unmodelledAttributes, name):
		r.uncertain(s, "can change what the job holds")
	case !slices.Contains(harmlessAttributes, name):
		r.report(job.Errorf(job.CodeUnknownOption, "", "PBS has no job attribute %s for -W to set.", job.Quote(s.name)).OnLine(s.span.Line).
			WithFix(r.choiceToRemove(s)))
	}
}

// checkCombinations reports options that qsub takes only with, or only without, another.
func (r *reader) checkCombinations(settings []setting) {
	array := r.has(keyArray)
	for _, s := range settings {
		var message string
		switch throttles := s.letter == 'W' && strings.EqualFold(s.name, "max_run_subjobs"); {
		case s.letter == 'r' && s.value == "n" && array:
			message = "An array must be rerunnable, so qsub refuses -r n with -J."
		case s.letter == 'X' && !r.Request.Interactive:
			message = "-X forwards the display of an interactive job, so qsub refuses it without -I."
		case throttles && !array:
			message = "max_run_subjobs throttles an array, so PBS refuses it without -J."
		case throttles && r.Request.Array.Throttle > 0:
			message = "The % in -J already throttles the array, so qsub refuses max_run_subjobs."
		default:
			continue
		}
		r.report(job.Errorf(job.CodeConflictingOptions, "", "%s", message).OnLine(s.span.Line).WithEdits("Remove "+s.title(), r.removal(s)))
	}
}
