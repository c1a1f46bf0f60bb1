package slurm

import (
	"cmp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// misnomers are what people write for options that sbatch calls otherwise.
var misnomers = map[string]string{
	"memory": "mem", "walltime": "time", "queue": "partition", "name": "job-name", "project": "account", "workdir": "chdir",
	"gpu": "gpus", "ngpus": "gpus", "cpus": "cpus-per-task", "cpu": "cpus-per-task", "ncpus": "cpus-per-task",
	"node": "nodes", "nnodes": "nodes", "ntask": "ntasks", "tasks": "ntasks", "email": "mail-user", "mem-per-node": "mem",
}

// lostDash reports a long option that was written with one dash, such as -time.
func (r *reader) lostDash(spelt string) bool {
	return slices.ContainsFunc(r.options, func(o option) bool { return o.name == spelt[1:] })
}

// longOption returns the option that a name stands for, or plainly means. It is nil if there is none.
func (r *reader) longOption(word directive.Word, spelt string) *option {
	name := strings.TrimLeft(spelt, "-")
	found := named(r.options, name)
	if len(found) == 1 && spelt == "--"+name {
		return found[0]
	}
	if o := r.pluginOption(word, strings.TrimPrefix(spelt, "--")); o != nil {
		return o
	}
	names := job.Each(r.options, func(o option) string { return o.name })
	meant := cmp.Or(misnomers[strings.ToLower(name)], nearest(strings.ReplaceAll(name, "_", "-"), names))
	if !slices.Contains(names, meant) {
		r.unknown(word, spelt, found)
		return nil
	}
	fault := "has no option " + job.Quote(spelt)
	if spelt == "-"+meant {
		fault = "reads " + job.Quote(spelt) + " as the one-letter option " + spelt[:2]
	} else if len(found) > 1 {
		fault = "finds " + job.Quote(spelt) + " ambiguous"
	}
	r.report(job.Errorf(job.CodeUnknownOption, "", "%s %s. Write --%s.", r.program(), fault, meant).OnLine(word.Span.Line).
		WithEdits("Write --"+meant, directive.Replace(word.Span, "--"+meant+word.Text[len(spelt):])))
	return named(r.options, meant)[0]
}

func (r *reader) program() string { return cmp.Or(r.Command, "sbatch") }

// unknown reports an option that may have been meant to ask for anything.
func (r *reader) unknown(word directive.Word, spelt string, candidates []*option) {
	f := job.Errorf(job.CodeUnknownOption, "", "%s has no option %s.", r.program(), job.Quote(spelt))
	if len(candidates) > 1 && len(spelt) > len("--") {
		names := job.Each(candidates, func(o *option) string { return "--" + o.name })
		f.Message = job.Quote(spelt) + " could be " + job.List(names, "or") + ". Write the name out."
		r.Incomplete = r.Incomplete || slices.ContainsFunc(candidates, (*option).priced)
	}
	r.report(f.OnLine(word.Span.Line).WithFix(job.Fix{Label: "Remove it", Edits: []job.Edit{directive.Remove(r.source.Script, word.Span)}, Optional: true}))
}

var unitWords = strings.Fields("k kb ki kib m mb mi mib g gb gi gib t tb ti tib h hr hrs hour hours min mins minutes day days")

func isUnit(word string) bool { return slices.Contains(unitWords, strings.ToLower(word)) }

// loose takes the words up to the next option or line, and returns the rest.
func (r *reader) loose(words []directive.Word, before []use) []directive.Word {
	first := words[0]
	n := 1
	for n < len(words) && !isOption(words[n]) && words[n].Span.Line == first.Span.Line {
		n++
	}
	var last *use
	if len(before) > 0 && (first.Span.In != job.InDirective || before[len(before)-1].span.Line == first.Span.Line) {
		last = &before[len(before)-1]
	}
	name, _, assigns := strings.Cut(first.Text, "=")
	switch {
	case assigns && len(name) > 1 && r.lostDash("-"+name):
		r.report(job.Errorf(job.CodeStrayWord, "", "%s lacks its two dashes.", job.Quote(first.Text)).OnLine(first.Span.Line).
			WithEdits("Add the dashes", directive.Replace(first.Span, "--"+first.Text)))
		words[0].Text = "--" + first.Text
		return words
	case first.Span.In != job.InDirective && last != nil && last.read != nil && (isUnit(first.Text) || strings.HasSuffix(last.value, ",")):
		last.loose, n = words[:1], 1
	case first.Span.In == job.InCommand, first.Span.In == job.InArgs && r.source.Script == "" && strings.ContainsAny(first.Text, "./"):
		r.operands(words)
		return nil
	case last != nil:
		last.loose = words[:n]
	default:
		r.stray(words[:n])
	}
	return words[n:]
}

func (r *reader) stray(words []directive.Word) {
	first := words[0]
	span := first.Span.Through(words[len(words)-1].Span)
	f := job.Errorf(job.CodeStrayWord, "", "%s is not an option, and sbatch refuses it.", job.Quote(first.Text)).OnLine(span.Line)
	rest, _, _ := strings.Cut(r.source.Script[min(span.End, len(r.source.Script)):], "\n")
	rest = strings.TrimSpace(rest)
	if span.In == job.InDirective && (rest == "" || rest[0] == '#') && r.source.Script[span.Start-1] <= ' ' {
		span.End = span.Start
		r.report(f.WithEdits("Make it a comment", job.Edit{Span: span, Text: "# "}))
		return
	}
	r.report(f.WithEdits("Remove it", directive.Remove(r.source.Script, span)))
}

// operands takes the script or program that ends a command line, with its own arguments.
func (r *reader) operands(words []directive.Word) {
	script := words[0]
	if r.program() != "sbatch" {
		r.Program = r.source.Script[script.Span.Start:words[len(words)-1].Span.End]
		if r.Command == "srun" {
			r.Program = "srun " + r.Program
		}
		return
	}
	r.Partial = append(r.Partial, []string{script.Text})
	r.report(job.Warnf(job.CodeUncertain, "", "The directives in %s were not seen, and may ask for more. Check the script itself too.",
		job.Quote(script.Text)).OnLine(script.Span.Line))
	for _, word := range words[1:] {
		name, _, attached := strings.Cut(word.Text, "=")
		if !strings.HasPrefix(name, "--") || !slices.ContainsFunc(modelled, func(o option) bool { return "--"+o.name == name }) {
			continue
		}
		f := job.Warnf(codeIgnoredOption, "", "%s stands after the script's name, so it goes to the script and not to sbatch.", job.Quote(name)).OnLine(word.Span.Line)
		if attached {
			f = f.WithFix(job.Fix{Label: "Move it forward", Optional: true, Edits: []job.Edit{
				directive.Replace(script.Span, word.Text, script.Text), directive.Remove(r.source.Script, word.Span),
			}})
		}
		r.report(f)
	}
}
