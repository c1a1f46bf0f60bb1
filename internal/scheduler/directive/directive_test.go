package directive_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// wordsOf splits a line at plain spaces, leaving out its first word.
func wordsOf(line string) []directive.Word {
	var words []directive.Word
	at := 0
	for text := range strings.SplitSeq(line, " ") {
		if at > 0 {
			words = append(words, directive.Word{Text: strings.Trim(text, `"`), Span: job.Span{Start: at, End: at + len(text), Line: 1}})
		}
		at += len(text) + 1
	}
	return words
}

func fix(script string, findings ...job.Finding) string {
	var edits []job.Edit
	for _, f := range findings {
		edits = append(edits, f.Fixes[0].Edits...)
	}
	return job.Source{Script: script}.Apply(edits).Script
}

func TestTidy(t *testing.T) {
	for name, c := range map[string]struct{ line, want string }{
		"an en dash before a name stands for two":   {"#SBATCH –time=1:00", "#SBATCH --time=1:00"},
		"an en dash before a letter stands for one": {"#SBATCH –N 2", "#SBATCH -N 2"},
		"a no-break space parts two words":          {"#SBATCH -N\u00a02", "#SBATCH -N 2"},
		"blanks round an equals sign go":            {"#SBATCH --time = 1:00 -N 2", "#SBATCH --time=1:00 -N 2"},
		"so do several sets of them":                {"#PBS -l select = 1:ncpus= 4", "#PBS -l select=1:ncpus=4"},
		"an empty value before an option stays":     {"#SBATCH --comment= -N 2", "#SBATCH --comment= -N 2"},
		"an empty variable stays":                   {"#PBS -v A= job.sh", "#PBS -v A= job.sh"},
		"quoted text stays":                         {"#PBS -o \"–a\u00a0b\"", "#PBS -o \"–a\u00a0b\""},
		"other letters stay":                        {"#PBS -o Zürich–Bern", "#PBS -o Zürich–Bern"},
	} {
		t.Run(name, func(t *testing.T) {
			words, findings := directive.Tidy(wordsOf(c.line), strings.HasPrefix(c.line, "#SBATCH"))
			if got := fix(c.line, findings...); got != c.want {
				t.Errorf("fixed to %q, want %q", got, c.want)
			}
			if !slices.EqualFunc(words, wordsOf(c.want), func(a, b directive.Word) bool { return a.Text == b.Text }) {
				t.Errorf("read as %v, want the words of %q", words, c.want)
			}
		})
	}
}

func TestWordsPartedByANoBreakSpaceHaveSpansOfTheirOwn(t *testing.T) {
	const line = "#PBS -q\u00a0short"
	words, _ := directive.Tidy(wordsOf(line), false)
	if span := words[1].Span; line[span.Start:span.End] != "short" {
		t.Errorf("the second word covers %q", line[span.Start:span.End])
	}
}

func TestRemove(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"the only option takes its line":   {"a\n#PBS -V\nb\n", "a\nb\n"},
		"and the line's comment":           {"#SBATCH -V # all\nb\n", "b\n"},
		"the last line needs no line end":  {"a\n#PBS -V", "a\n"},
		"other options keep the line":      {"#PBS -V -z\n", "#PBS -z\n"},
		"no blank is left at a line's end": {"#PBS -z -V\r\n", "#PBS -z\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			at := strings.Index(c.script, "-V")
			edit := directive.Remove(c.script, job.Span{Start: at, End: at + 2})
			if got := (job.Source{Script: c.script}).Apply([]job.Edit{edit}).Script; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEncodingFaultsAreFixedAndReadPast(t *testing.T) {
	const script = "\uFEFF#!/bin/sh\r\nls\n\r\npwd"
	if got, want := fix(script, directive.EncodingFaults(script, "qsub")...), "#!/bin/sh\nls\n\npwd"; got != want {
		t.Errorf("fixed to %q, want %q", got, want)
	}
	var texts []string
	for line := range directive.Lines(script) {
		texts = append(texts, script[line.Span.Start:line.Span.End])
	}
	if diff := cmp.Diff([]string{"#!/bin/sh", "ls", "", "pwd"}, texts); diff != "" {
		t.Error(diff)
	}
}

func TestUnfilled(t *testing.T) {
	for value, want := range map[string]job.Code{
		"${GPUS}": job.CodeUnexpandedVariable, "gpu:$N": job.CodeUnexpandedVariable, "`nproc`": job.CodeUnexpandedVariable,
		"[budget code]": job.CodePlaceholder, "<account>": job.CodePlaceholder, "xxGB": job.CodePlaceholder, "{{gpus}}": job.CodePlaceholder,
		"s1001": "", "[1-4]": "", "xray": "",
	} {
		if f, _ := directive.Unfilled(value, job.Span{}, ""); f.Code != want {
			t.Errorf("%s gives %q, want %q", value, f.Code, want)
		}
	}
}

func TestQuotedWordsReachAProgramUnchanged(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `"q"`, "$HOME", "`id`", "a!b", `back\slash`, "--x=a&b", "*", "~", "#", "{a,b}", "é;"}
	for _, shell := range []string{"bash", "tcsh"} {
		out, err := exec.Command(shell, "-f", "-c", `/usr/bin/printf '%s\n' `+directive.Join(job.InCommand, words...)).CombinedOutput()
		if diff := cmp.Diff(strings.Join(words, "\n")+"\n", string(out)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", shell, err, diff)
		}
	}
}

func TestTypedTextAddsNoDirective(t *testing.T) {
	w := directive.NewWriter(&site.Site{}, job.Launch{}, "#PBS", []directive.Option{{Words: []string{"-N", "a\n#PBS -q x\\"}}})
	w.UserCode("ls\r\n  #SBATCH -N 9\r#PBS -q y")
	const want = "#!/bin/bash\n" + `#PBS -N "a #PBS -q x"\\""` + "\nls\n  ## SBATCH -N 9\n## PBS -q y\n"
	if diff := cmp.Diff(want, w.String()); diff != "" {
		t.Error(diff)
	}
}
