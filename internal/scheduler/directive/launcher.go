package directive

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
)

// OwnLauncher is what a user wrote to start a program several times.
type OwnLauncher struct {
	Name string
	// Ranks says that it starts ranks on the job's nodes, as mpiexec does, and PerGPU that it starts a process for each
	// GPU of a node, as torchrun does. Both hold where the one starts the other.
	Ranks, PerGPU bool
	// Count is how many ranks it starts, if it says so and is the only one. Bare says that it has no options at all.
	Count int
	Bare  bool
}

var (
	rankLaunchers = strings.Fields("srun mpiexec mpirun mpiexec_mpt mpiexec.hydra mpirun_rsh orterun prterun aprun ibrun jsrun pbsdsh horovodrun")
	gpuLaunchers  = strings.Fields("torchrun torch.distributed.run torch.distributed.launch deepspeed accelerate")
	variableName  = regexp.MustCompile(`^\$\{?(\w+)`)
	firstWord     = regexp.MustCompile(`^[^\s"');]+`)
	launcherName  = regexp.MustCompile(`(?i)mpi_?(run|exec)|srun|launcher`)
)

// noteLauncher records a launcher among a command's words: it may stand behind a wrapper, such as timeout or a profiler.
func (w *Work) noteLauncher(c call, allCode string) {
	var own OwnLauncher
	for i, word := range c.words {
		switch name := launcherIn(word.Text, i == 0, allCode); {
		case name == "":
		case slices.Contains(gpuLaunchers, name):
			own.PerGPU = true
			own.Name = cmp.Or(own.Name, name)
		case own.Name == "":
			rest := c.words[i+1:]
			own = OwnLauncher{Name: name, Ranks: true, Bare: name == word.Text && len(rest) > 0 && !strings.HasPrefix(rest[0].Text, "-")}
			own.Count, _ = RanksLaunched(rest)
		}
	}
	if own.Name == "" {
		return
	}
	// Several steps may run side by side, each with a part of the ranks.
	if w.Own != nil || c.background {
		own.Count, own.Bare = 0, false
	}
	w.Own = &own
}

// launcherIn returns the launcher that a word names or starts with. The first word of a command may be a variable that holds one.
func launcherIn(word string, first bool, allCode string) string {
	start, _, _ := strings.Cut(word, " ")
	name := path.Base(start)
	if slices.Contains(rankLaunchers, name) || slices.Contains(gpuLaunchers, name) {
		return name
	}
	variable := variableName.FindStringSubmatch(word)
	if !first || variable == nil || strings.Contains(word, "/") {
		return ""
	}
	// These set a variable in bash, by csh's set, and by its setenv.
	for _, sign := range [...]string{"=", " = ", " "} {
		_, rest, _ := strings.Cut(allCode, variable[1]+sign)
		if held := launcherIn(firstWord.FindString(strings.TrimLeft(rest, `"'(`)), false, ""); held != "" {
			return held
		}
	}
	if launcherName.MatchString(variable[1]) {
		return word
	}
	return ""
}

// RanksLaunched returns the rank count among a launcher's own options, and where its digits stand.
func RanksLaunched(words []Word) (int, job.Span) {
	isOption := func(word Word) bool { return strings.HasPrefix(word.Text, "-") }
	for i, word := range words {
		isValue := i > 0 && isOption(words[i-1]) && !strings.Contains(words[i-1].Text, "=")
		if !isOption(word) && !isValue || strings.HasPrefix(word.Text, "./") {
			break // The program has begun, and the options that follow are its own.
		}
		for _, option := range [...]string{"-np", "--np", "--ntasks=", "--ntasks", "-n"} {
			digits, is := strings.CutPrefix(word.Text, option)
			span := word.Span
			span.Start += len(option)
			if digits == "" && i+1 < len(words) {
				digits, span = words[i+1].Text, words[i+1].Span
			}
			if n, err := strconv.Atoi(digits); is && err == nil {
				return n, span
			}
		}
	}
	return 0, job.Span{}
}
