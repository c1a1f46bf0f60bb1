package slurm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// setting is an sbatch option that another scheduler's directive stands for.
type setting struct{ name, value string }

// translator returns what sbatch makes of one option of another scheduler, and whether that is known.
type translator func(flag, value string) ([]setting, bool)

// readForeign applies the #BSUB lines or else the #PBS lines, which sbatch reads after its own and lets win.
func (r *reader) readForeign() {
	if !r.readTranslated("#BSUB", fromLSF) {
		r.readTranslated("#PBS", fromPBS)
	}
}

func (r *reader) readTranslated(marker string, translate translator) (found bool) {
	if !strings.Contains(r.source.Script, marker) {
		return false
	}
	// sbatch looks this far past the first command.
	const mostCommands = 100
	commands, seen, firstLine := 0, 0, 0
	for line := range directive.Lines(r.source.Script) {
		if !strings.HasPrefix(line.Text, "#") {
			commands++
			if commands > mostCommands {
				break
			}
		}
		if !strings.HasPrefix(line.Text, marker) {
			continue
		}
		seen++
		if seen > job.MaxDirectives {
			r.refuse(tooManyDirectives(line))
			break
		}
		if r.translateLine(line, r.split(line, len(marker)), translate) {
			r.foreignLines = append(r.foreignLines, job.Edit{Span: line.Whole()})
			firstLine = cmp.Or(firstLine, line.Span.Line)
			r.Irregular = true
		}
	}
	if firstLine > 0 {
		at := r.End
		ignore := job.Fix{Label: "Add --ignore-pbs", Edits: []job.Edit{{Span: at, Text: prefix + " --ignore-pbs\n"}}, Optional: true}
		r.report(job.Warnf(job.CodeForeignDirective, "", "sbatch reads %s lines too, and they beat %s lines. It drops what it does not know, such as ngpus.", marker, prefix).
			OnLine(firstLine).WithFix(ignore))
	}
	return seen > 0
}

// translateLine reports whether the line set a part of the request.
func (r *reader) translateLine(line directive.Line, words []directive.Word, translate translator) (applied bool) {
	for len(words) > 0 {
		flag, value := words[0].Text, ""
		words = words[1:]
		if len(flag) > 2 {
			flag, value = flag[:2], flag[2:]
		} else if len(words) > 0 && !isOption(words[0]) {
			value, words = words[0].Text, words[1:]
		}
		settings, known := translate(flag, value)
		// To sbatch, ncpus is a floor under the tasks' CPUs. Only where there is one task does that come to --cpus-per-task.
		floor := slices.ContainsFunc(settings, func(s setting) bool { return s.name == "cpus-per-task" })
		if s := r.Request.Slurm; !known || floor && s.Tasks+s.TasksPerNode+s.CPUsPerTask+s.CPUsPerGPU > 0 {
			r.report(job.Warnf(job.CodeUncertain, "", "sbatch translates %s in a way of its own, which the portal does not predict.",
				job.Quote(flag+" "+value)).OnLine(line.Span.Line))
		}
		for _, s := range settings {
			o := modelledOption(s.name)
			if err := o.read(&r.Request, s.value); err != nil {
				r.refuse(job.Errorf(job.CodeInvalidValue, o.field, "sbatch turns this line into --%s=%s and refuses that. Write the request as %s lines.",
					s.name, job.Quote(s.value), prefix).OnLine(line.Span.Line))
			}
			applied = true
		}
	}
	return applied
}

func fromLSF(flag, value string) ([]setting, bool) {
	if name, known := map[string]string{"-n": "ntasks", "-W": "time", "-q": "partition"}[flag]; known && !strings.Contains(value, ",") {
		return []setting{{name, value}}, true
	}
	return nil, flag == "-o" || flag == "-e" || flag == "-J" && !strings.Contains(value, "[")
}

var (
	pbsNodes  = regexp.MustCompile(`^nodes=(\d{1,5})(?::ppn=(\d{1,4}))?$`)
	pbsSelect = regexp.MustCompile(`^select=(\d+)(?::ncpus=(\d+))?(?::ngpus=\d+)?(?::mem=(\d+[a-zA-Z]*(?::.+)?))?$`)
)

func fromPBS(flag, value string) ([]setting, bool) {
	if name, known := map[string]string{"-q": "partition", "-N": "job-name", "-A": "account", "-J": "array", "-t": "array", "-M": "mail-user"}[flag]; known {
		return []setting{{name, value}}, true
	}
	if flag != "-l" {
		return nil, slices.Contains([]string{"-o", "-e", "-j", "-m", "-V", "-v", "-S", "-r", "-k"}, flag)
	}
	var settings []setting
	for resource := range strings.SplitSeq(value, ",") {
		name, amount, _ := strings.Cut(resource, "=")
		nodes, chunk := pbsNodes.FindStringSubmatch(resource), pbsSelect.FindStringSubmatch(resource)
		switch {
		case name == "walltime":
			settings = append(settings, setting{"time", amount})
		case name == "mem":
			settings = append(settings, setting{"mem", amount})
		case nodes != nil:
			settings = append(settings, setting{"nodes", nodes[1]})
			if nodes[2] != "" {
				hosts, _ := strconv.Atoi(nodes[1])
				each, _ := strconv.Atoi(nodes[2])
				settings = append(settings, setting{"ntasks", strconv.Itoa(hosts * each)})
			}
		case chunk != nil && (chunk[1] == "1" || chunk[2] == ""):
			settings = append(settings, setting{"nodes", chunk[1]}, setting{"cpus-per-task", chunk[2]}, setting{"mem", chunk[3]})
		default:
			return settings, false
		}
	}
	return slices.DeleteFunc(settings, func(s setting) bool { return s.value == "" }), true
}
