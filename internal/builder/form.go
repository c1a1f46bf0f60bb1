// Package builder turns what a user typed into the job builder into a request, and a request back into what to type.
package builder

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Form is the builder's fields as they were typed. A blank field takes a value that suits the others, unless Blanks omits it.
type Form struct {
	Hardware string
	// Rows are PBS's select terms. On Slurm there is one.
	Rows                []Row
	Layout, Share       string
	Time, Queue, QoS    string
	WholeCores, Segment string
	// Factors are the choices of price factor, with commas between: "job_priority=premium".
	Factors string
	// Options are the scheduler's, as on a command line, for what has no field.
	Options, Blanks string
	// Spelling lists the Slurm options that fields stand for in place of their usual ones, with blanks between.
	Spelling                   string
	Name, Project, Array, Mail string
	MailOn                     []string
	Shell, Preset, Launcher    string
	Setup, Command             string
	Expected, Budget           string
	Tab                        string
}

// Row is a number of nodes, or chunks, and what each gets. CPUs are per chunk on PBS and per task on Slurm.
type Row struct{ Nodes, GPUs, CPUs, Mem, Tasks, Threads string }

// Key is a field's name in the builder's address. People keep those addresses, so a key never changes its meaning.
type Key string

// The keys. Those from KeyNodes to KeyThreads repeat once for each row.
const (
	KeyVersion    Key = "v"
	KeyHardware   Key = "hw"
	KeyNodes      Key = "nodes"
	KeyGPUs       Key = "gpus"
	KeyCPUs       Key = "cpus"
	KeyMem        Key = "mem"
	KeyTasks      Key = "tasks"
	KeyThreads    Key = "threads"
	KeyLayout     Key = "layout"
	KeyShare      Key = "share"
	KeyTime       Key = "time"
	KeyQueue      Key = "queue"
	KeyQoS        Key = "qos"
	KeyWholeCores Key = "nosmt"
	KeySegment    Key = "segment"
	KeyFactors    Key = "factor"
	KeyOptions    Key = "options"
	KeyBlanks     Key = "blanks"
	KeySpelling   Key = "as"
	KeyName       Key = "name"
	KeyProject    Key = "project"
	KeyArray      Key = "array"
	KeyMail       Key = "mail"
	KeyMailOn     Key = "mailon"
	KeyShell      Key = "shell"
	KeyPreset     Key = "preset"
	KeyLauncher   Key = "launch"
	KeySetup      Key = "setup"
	KeyCommand    Key = "cmd"
	KeyExpected   Key = "expect"
	KeyBudget     Key = "budget"
	KeyTab        Key = "tab"
)

// Values that the address holds.
const (
	Version        = "1"
	TabInteractive = "interactive"
	OmitBlanks     = "omit"
	AnyHardware    = "*"
	MailOnBegin    = "begin"
	MailOnEnd      = "end"
	MailOnFail     = "fail"
)

type field struct {
	key  Key
	text *string
}

func (f *Form) fields() [24]field {
	return [...]field{
		{KeyHardware, &f.Hardware}, {KeyLayout, &f.Layout}, {KeyShare, &f.Share},
		{KeyTime, &f.Time}, {KeyQueue, &f.Queue}, {KeyQoS, &f.QoS}, {KeyFactors, &f.Factors},
		{KeyWholeCores, &f.WholeCores}, {KeySegment, &f.Segment}, {KeyOptions, &f.Options}, {KeyBlanks, &f.Blanks}, {KeySpelling, &f.Spelling},
		{KeyName, &f.Name}, {KeyProject, &f.Project}, {KeyArray, &f.Array}, {KeyMail, &f.Mail},
		{KeyShell, &f.Shell}, {KeyPreset, &f.Preset}, {KeyLauncher, &f.Launcher},
		{KeySetup, &f.Setup}, {KeyCommand, &f.Command},
		{KeyExpected, &f.Expected}, {KeyBudget, &f.Budget}, {KeyTab, &f.Tab},
	}
}

func (r *Row) fields() [6]field {
	return [...]field{{KeyNodes, &r.Nodes}, {KeyGPUs, &r.GPUs}, {KeyCPUs, &r.CPUs}, {KeyMem, &r.Mem}, {KeyTasks, &r.Tasks}, {KeyThreads, &r.Threads}}
}

// Parse reads the builder's address. One with no version gives only what differs from the site's opening job.
func Parse(s *site.Site, query url.Values) (Form, error) {
	form := Form{Rows: []Row{{}}}
	switch version := query.Get(string(KeyVersion)); version {
	case "":
		form = opening(s, query.Get(string(KeyHardware)))
	case Version:
	default:
		return Form{}, fmt.Errorf("this address is in format %s, and this portal reads format %s", job.Quote(version), Version)
	}
	for _, f := range form.fields() {
		if query.Has(string(f.key)) {
			*f.text = query.Get(string(f.key))
		}
	}
	// The page has a control of this name for each resource.
	form.Factors = strings.Trim(strings.Join(query[string(KeyFactors)], ","), ",")
	for column, f := range new(Row).fields() {
		texts := query[string(f.key)]
		if len(texts) > job.MaxTerms {
			return Form{}, fmt.Errorf("this address has %s, over the portal's limit of %d", job.Count(len(texts), "kind")+" of chunk", job.MaxTerms)
		}
		for i, text := range texts {
			if i == len(form.Rows) {
				form.Rows = append(form.Rows, Row{})
			}
			*form.Rows[i].fields()[column].text = text
		}
	}
	for _, event := range [...]string{MailOnBegin, MailOnEnd, MailOnFail} {
		if slices.Contains(query[string(KeyMailOn)], event) {
			form.MailOn = append(form.MailOn, event)
		}
	}
	return form, nil
}

// Query writes the address that Parse reads back, in the order of the fields.
func (f Form) Query() string {
	query := append(make([]byte, 0, 256), KeyVersion+"="+Version...)
	add := func(key Key, text string) {
		query = append(append(append(append(query, '&'), key...), '='), url.QueryEscape(text)...)
	}
	for i := range f.Rows {
		for _, field := range f.Rows[i].fields() {
			// Rows are told apart by position, so with several of them a blank must keep its place.
			if *field.text != "" || len(f.Rows) > 1 {
				add(field.key, *field.text)
			}
		}
	}
	for _, field := range f.fields() {
		if *field.text != "" {
			add(field.key, *field.text)
		}
	}
	for _, event := range f.MailOn {
		add(KeyMailOn, event)
	}
	return string(query)
}

// WithRow returns the form with one more kind of chunk.
func (f Form) WithRow() Form {
	if len(f.Rows) < job.MaxTerms {
		f.Rows = append(slices.Clip(f.Rows), Row{Nodes: "1", GPUs: "1"})
	}
	return f
}

// WithoutRow returns the form less one kind of chunk. The last one stays.
func (f Form) WithoutRow(index int) Form {
	if len(f.Rows) > 1 && index >= 0 && index < len(f.Rows) {
		f.Rows = slices.Delete(slices.Clone(f.Rows), index, index+1)
	}
	return f
}
