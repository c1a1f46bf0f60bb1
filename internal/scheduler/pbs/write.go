package pbs

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/site"
)

// Options returns the options that ask for a request.
func (s Scheduler) Options(r job.Request) []directive.Option {
	options := make([]directive.Option, 0, usualOptions)
	add := func(key, flag, name, value string) {
		if value != "" {
			options = append(options, directive.Option{Key: key, Words: []string{flag, name + value}})
		}
	}
	if r.Interactive {
		options = append(options, directive.Option{Key: keyInteractive, Words: []string{"-I"}})
	}
	add(keyName, "-N", "", r.Name)
	if r.Server != "" {
		r.Queue += "@" + r.Server
	}
	add(keyQueue, "-q", "", r.Queue)
	var jobWide []job.Label
	if s.inTotals(r) {
		jobWide = s.totalsAsWritten(r.PBS.Chunks)
	} else {
		var chunks []job.Chunk
		chunks, jobWide = s.liftLabels(r.PBS)
		add(keySelect, "-l", "select=", formatSelect(chunks))
		add(keyPlace, "-l", "place=", formatPlace(r))
	}
	for _, resource := range append(jobWide, r.PBS.Choices.Labels()...) {
		add(resourceKey(resource.Name), "-l", resource.Name+"=", resource.Value)
	}
	if r.Walltime.Set {
		add(keyWalltime, "-l", "walltime=", job.FormatClock(r.Walltime.Value))
	}
	flag, name := s.projectFlag()
	add(keyProject, flag, name, r.Project)
	add(keyArray, "-J", "", r.Array.String())
	add(keyMail, "-M", "", r.Mail.Address)
	add(keyMailEvents, "-m", "", formatMailEvents(r.Mail))
	return options
}

func (s Scheduler) projectOption() site.ProjectOption {
	return cmp.Or(s.site.Rules.ProjectOption, site.Account)
}

func (s Scheduler) projectFlag() (flag, name string) {
	switch s.projectOption() {
	case site.GroupList:
		return "-W", "group_list="
	case site.Project:
		return "-P", ""
	default:
		return "-A", ""
	}
}

func formatSelect(chunks []job.Chunk) string {
	var terms strings.Builder
	for i, chunk := range chunks {
		if i > 0 {
			terms.WriteByte('+')
		}
		terms.WriteString(strconv.Itoa(chunk.Count))
		for name, value := range chunkItems(chunk) {
			terms.WriteString(":" + name + "=" + value)
		}
	}
	return terms.String()
}

// chunkItems yields every name=value that a chunk gives.
func chunkItems(c job.Chunk) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		count := func(name string, n job.Optional[int]) bool { return !n.Set || yield(name, strconv.Itoa(n.Value)) }
		more := count("ncpus", c.CPUs) && count("ngpus", c.GPUs) && (!c.Mem.Set || yield("mem", FormatSize(c.Mem.Value))) &&
			count("mpiprocs", c.MPIProcs) && count("ompthreads", c.OMPThreads)
		for _, label := range c.Labels {
			more = more && yield(label.Name, label.Value)
		}
	}
}

func formatPlace(r job.Request) string {
	words := []string{string(r.PBS.Arrangement), string(r.Sharing)}
	if r.PBS.Group != "" {
		words = append(words, "group="+r.PBS.Group)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), ":")
}

func formatMailEvents(m job.Mail) string {
	var events []byte
	for i, wanted := range [...]bool{m.Fail, m.Begin, m.End} {
		if wanted {
			events = append(events, "abe"[i])
		}
	}
	return string(events)
}

// Rewrite changes a source, and so its reading, to ask for want. It touches only the options that differ.
func (s Scheduler) Rewrite(source job.Source, reading directive.Reading, want job.Request) (job.Source, directive.Reading) {
	if isJobWide(&want) && (formatSelect(want.PBS.Chunks) != formatSelect(reading.Request.PBS.Chunks) || formatPlace(want) != formatPlace(reading.Request)) {
		want = s.withSelect(want)
	}
	if len(want.PBS.Chunks) == 0 && formatPlace(want) != "" {
		want.PBS.Chunks = []job.Chunk{{Count: 1}} // PBS refuses place without select.
	}
	if reading.Irregular {
		source, reading = s.modernise(source, want)
	}
	editor := directive.Editor{Prefix: prefix, Read: s.Read, Options: s.Options}
	if s.inTotals(want) && reading.Request.PBS.InSelect {
		// The place statement must go first, since it is not read once select has gone.
		source, reading = editor.Rewrite(source, reading, reading.Request.With(removePlace))
	}
	return editor.Rewrite(source, reading, want)
}

// modernise puts one select statement in the place of nodes=… and job-wide resources, unless they already ask for want.
func (s Scheduler) modernise(source job.Source, want job.Request) (job.Source, directive.Reading) {
	r := s.read(source)
	wanted := formatSelect(want.PBS.Chunks)
	if !r.needsSelect && formatSelect(r.Request.PBS.Chunks) == wanted && formatPlace(r.Request) == formatPlace(want) {
		return source, r.Reading
	}
	// Settings can share a word or hide a repeat, so each edit is followed by a fresh reading.
	const mostEdits = 12
	for i := 0; i < mostEdits && len(r.oldStyle) > 0; i++ {
		old := r.oldStyle[0]
		edit := r.removal(old)
		if i == 0 && wanted != "" && !slices.ContainsFunc(r.settings, func(s setting) bool { return s.id() == "lselect" }) {
			edit = directive.Replace(old.span, append(old.others(), "-l", "select="+wanted)...)
		}
		source = source.Apply([]job.Edit{edit})
		r = s.read(source)
	}
	return source, r.Reading
}

// Interactive writes the command that opens a shell with r's resources.
func (s Scheduler) Interactive(r job.Request, others [][]string) string {
	r.Interactive, r.Array, r.Mail = true, job.Array{}, job.Mail{}
	return "qsub " + directive.Join(job.InCommand, slices.Concat(directive.Words(s.Options(r), others)...)...)
}

// Howto gives the commands that submit, watch and cancel r.
func (Scheduler) Howto(r job.Request) directive.Howto {
	file := cmp.Or(strings.Trim(notInName.ReplaceAllString(r.Name, "_"), "-._"), "job") + ".pbs"
	howto := directive.Howto{File: file, Submit: "qsub " + file, Watch: "qstat -u $USER", Cancel: "qdel JOB_ID"}
	if r.Array.Tasks > 0 {
		howto.Watch, howto.Cancel = "qstat -t -u $USER", "qdel 'JOB_ID[]'"
	}
	return howto
}
