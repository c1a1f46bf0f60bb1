package slurm

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// WithOptions passes on each entry with the resource options of its submit line, and without the rest of that line.
func WithOptions(emit record.Emit) record.Emit {
	return func(e *record.Entry) error {
		// The parts of a heterogeneous job share one line.
		if e.Kind == record.Finished && !strings.Contains(e.Run.ID, "+") {
			e.Run.Options = submittedOptions(e.SubmitLine, e.Run.Name)
		}
		e.SubmitLine = ""
		return emit(e)
	}
}

// submitLine is the rest of a command as Slurm keeps it: its arguments with spaces between them, and nothing quoted.
type submitLine struct {
	options map[string]*option
	words   []string
}

// optionsBySpelling holds the options of each command that submits a job, under "--nodes" and "-N".
var optionsBySpelling = sync.OnceValue(func() map[string]map[string]*option {
	all := map[string]map[string]*option{}
	for _, command := range []string{"sbatch", "salloc", "srun"} {
		options := optionsFor(command)
		all[command] = map[string]*option{}
		for i, o := range slices.Backward(options) {
			all[command]["--"+o.name] = &options[i]
			all[command]["-"+string(o.short)] = &options[i]
		}
	}
	return all
})

// submittedOptions reads up to the script, the program or --wrap, so that none of their words is taken for an option.
func submittedOptions(text, jobName string) job.Options {
	words := strings.Fields(text)
	if len(words) == 0 {
		return job.Options{}
	}
	command := path.Base(words[0])
	line := submitLine{optionsBySpelling()[command], words[1:]}
	if line.options == nil {
		return job.Options{}
	}
	var kept []string
	// inText says that the last option took free text, whose end does not show.
	scriptless, complete, inText := command != "sbatch", true, false
	for len(line.words) > 0 && strings.HasPrefix(line.words[0], "-") && line.words[0] != "--" {
		o, value := line.next(command)
		if o == nil {
			// Only a plugin knows whether its option takes the next word, unless it has a value already.
			complete = complete && value != ""
			inText = true
			if !complete {
				break
			}
			continue
		}
		if o.name == "wrap" {
			scriptless, inText = true, true
			break
		}
		inText = o.takes == requiredValue && !o.asksForResources()
		switch {
		case o.name == "job-name":
			line.skipRestOf(jobName, value)
		case !o.asksForResources():
		case !plainValue.MatchString(value) || slices.Contains(takeFiles, o.name):
			complete = false
		default:
			kept = append(kept, strings.TrimSuffix("--"+o.name+"="+value, "="))
		}
	}
	if inText && line.mayHoldResources(command) {
		complete = false
	}
	return job.Options{Text: strings.Join(kept, " "), Whole: scriptless && complete}
}

// plainValue matches counts, sizes, features and lists of nodes, and no path.
var plainValue = regexp.MustCompile(`^(?:[\w.,:=+&|*()\[\]-]|\bgres/){0,200}$`)

var takeFiles = []string{"nodefile", "bb", "bbf"}

// asksForResources reports whether the option can change what a job is given, and is not in a record anyway.
func (o *option) asksForResources() bool {
	recorded := []job.Field{job.FieldQueue, job.FieldQoS, job.FieldWalltime, job.FieldArray}
	return o.doubt != "" || o.priced() && !slices.Contains(recorded, o.field)
}

// next takes one option with its value. The option is nil if the command has no such one.
func (l *submitLine) next(command string) (*option, string) {
	word := l.words[0]
	l.words = l.words[1:]
	spelling, value, attached := strings.Cut(word, "=")
	if !strings.HasPrefix(word, "--") {
		// In -vN2, the letters that take no value come first.
		for len(word) > 2 && l.options[word[:2]] != nil && l.options[word[:2]].takes == noValue {
			word = "-" + word[2:]
		}
		spelling, value = word[:min(2, len(word))], word[min(2, len(word)):]
		attached = value != ""
	}
	o := l.options[spelling]
	if abbreviation, long := strings.CutPrefix(spelling, "--"); o == nil && long {
		if found := named(optionsFor(command), abbreviation); len(found) == 1 {
			o = found[0]
		}
	}
	if o != nil && o.takes == requiredValue && !attached && len(l.words) > 0 {
		value, l.words = l.words[0], l.words[1:]
	}
	return o, value
}

// storedQuotes writes quotes as Slurm's database keeps them in a job's name.
var storedQuotes = strings.NewReplacer(`"`, "`", "'", "`")

// skipRestOf passes over the further words of a name that has spaces in it.
func (l *submitLine) skipRestOf(name, first string) {
	more := strings.Count(name, " ")
	if more == 0 || more > len(l.words) {
		return
	}
	if typed := first + " " + strings.Join(l.words[:more], " "); storedQuotes.Replace(typed) == storedQuotes.Replace(name) {
		l.words = l.words[more:]
	}
}

// mayHoldResources reports whether the text of --wrap or of a comment may have ended, and a resource option have followed.
// The options of a command inside --wrap are told by the program that comes after them.
func (l *submitLine) mayHoldResources(command string) bool {
	found := false
	for len(l.words) > 0 {
		if !strings.HasPrefix(l.words[0], "-") {
			// srun's own options also come before a program.
			found = found && command != "sbatch"
			l.words = l.words[1:]
			continue
		}
		o, _ := l.next(command)
		found = found || o != nil && o.asksForResources()
	}
	return found
}
