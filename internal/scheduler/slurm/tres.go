package slurm

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

const tresPerTask = "tres-per-task"

// tresOption is --tres-per-task, which a request holds as --cpus-per-task, --gpus-per-task and shares for each task.
var tresOption = option{
	name: tresPerTask, field: job.FieldTasks, doubt: "asks for resources other than CPUs and one kind of GPU",
	read: func(_ *job.Request, value string) error {
		_, err := parseTres(value)
		return err
	},
}

// tres is one entry of the list. Its option is nil unless a request can hold it.
type tres struct {
	option      *option
	value, text string
}

// Slurm 23.02 writes gres:gpu:2, and later versions gres/gpu=2.
var tresForm = regexp.MustCompile(`^(?i:(cpu)[=:](\d+)|gres[/:]gpu(?::([A-Za-z][\w.+-]*|\d+g\.[\w.+-]+))?(?:[=:](\d+))?|(?:gres|license)[/:][\w.+:@=-]+)$`)

func parseTres(value string) ([]tres, error) {
	var list []tres
	for text := range strings.SplitSeq(value, ",") {
		entry := tres{text: text}
		switch m := tresForm.FindStringSubmatch(text); {
		case m == nil:
			return nil, errors.New("a list such as cpu=4,gres/gpu=1")
		case sharesInTres.MatchString(text):
			entry.option, entry.value = &sharesPerTask, text
		case m[1] != "":
			entry.option, entry.value = modelledOption("cpus-per-task"), m[2]
		case m[3]+m[4] != "" || strings.EqualFold(text[len("gres/"):], "gpu"):
			entry.option, entry.value = modelledOption("gpus-per-task"), strings.TrimPrefix(m[3]+":"+cmp.Or(m[4], "1"), ":")
		}
		if entry.option != nil && !entry.option.accepts(entry.value) {
			return nil, errors.New("counts from 1 to " + job.Number(job.MaxCount))
		}
		if slices.ContainsFunc(list, func(earlier tres) bool { return earlier.option == entry.option }) {
			entry.option = nil
		}
		list = append(list, entry)
	}
	return list, nil
}

// spellOutTres puts in force the options that --tres-per-task stands for. It stays in force itself only for what is left.
func (r *reader) spellOutTres() {
	at := slices.IndexFunc(r.inForce, func(u use) bool { return u.name == tresPerTask })
	if at < 0 {
		return
	}
	whole := r.inForce[at]
	list, _ := parseTres(whole.value)
	if !slices.ContainsFunc(list, func(entry tres) bool { return entry.option == nil }) {
		r.inForce = slices.Delete(r.inForce, at, at+1)
	}
	for i, entry := range list {
		if entry.option == nil {
			continue
		}
		part := use{option: entry.option, value: entry.value, span: whole.span, variable: whole.variable}
		if others := slices.Delete(slices.Clone(list), i, i+1); len(others) > 0 {
			part.others = []string{"--" + tresPerTask + "=" + strings.Join(job.Each(others, func(t tres) string { return t.text }), ",")}
		}
		r.applyTres(part)
	}
}

func (r *reader) applyTres(part use) {
	at := slices.IndexFunc(r.inForce, func(u use) bool { return u.name == part.name })
	if at >= 0 {
		sibling := r.inForce[at]
		if part.variable != "" {
			return
		}
		if sibling.variable == "" {
			r.report(job.Errorf(job.CodeConflictingOptions, part.field, "sbatch refuses --%s when --%s gives that count too.", part.name, tresPerTask).
				OnLine(sibling.span.Line).WithEdits("Remove --"+part.name, directive.Remove(r.source.Script, sibling.span)))
		}
		r.inForce = slices.Delete(r.inForce, at, at+1)
	}
	_ = part.read(&r.Request, part.value) // parseTres has accepted it.
	r.inForce = append(r.inForce, part)
}
