package reservation

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const longestName = 100

// Form is work as it was typed, on the page, on a command line or for the API.
type Form struct {
	Rows                    []Row
	Start, Deadline, Margin string
}

// Row is some identical jobs, as typed.
type Row struct {
	Name, Size   string
	InGPUs       bool
	Hours, Count string
	Spread       bool
}

// Field names an input of a form.
type Field string

// The fields. The first four belong to a row.
const (
	FieldName     Field = "name"
	FieldSize     Field = "size"
	FieldHours    Field = "hours"
	FieldCount    Field = "count"
	FieldRows     Field = "jobs"
	FieldStart    Field = "start"
	FieldDeadline Field = "deadline"
	FieldMargin   Field = "margin"
)

// Fault is an input that cannot be used.
type Fault struct {
	// Row counts from 1, and is zero for a field that belongs to none.
	Row   int
	Field Field
	Err   error
}

// Faults is all that is wrong with a form.
type Faults []Fault

// Of returns the fault of one input, or nil.
func (f Faults) Of(row int, field Field) error {
	for _, fault := range f {
		if fault.Row == row && fault.Field == field {
			return fault.Err
		}
	}
	return nil
}

// String gives each fault a line, which names its input.
func (f Faults) String() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fmt.Sprintf("%s: %s", fault.Field, fault.Err)
		if fault.Row > 0 {
			lines[i] = fmt.Sprintf("job %d, %s", fault.Row, lines[i])
		}
	}
	return strings.Join(lines, "\n")
}

func (f *Faults) note(row int, field Field, err error) {
	if err != nil {
		*f = append(*f, Fault{row, field, err})
	}
}

// Read returns the work, unless there are faults. A deadline that is only a date is the end of that day.
func (f Form) Read(s *site.Site) (Work, Faults) {
	w, faults := f.readJobs()
	var err error
	if strings.TrimSpace(f.Start) != "" {
		w.Earliest, err = s.ParseMoment(f.Start)
		faults.note(0, FieldStart, err)
	}
	if text := strings.TrimSpace(f.Deadline); text != "" {
		w.Deadline, err = s.ParseMoment(text)
		if len(text) == len(time.DateOnly) {
			w.Deadline = w.Deadline.AddDate(0, 0, 1)
		}
		faults.note(0, FieldDeadline, err)
	}
	return w, faults
}

// readJobs reads all that needs no site.
func (f Form) readJobs() (Work, Faults) {
	switch {
	case len(f.Rows) == 0:
		return Work{}, Faults{{Field: FieldRows, Err: errors.New("list at least one job")}}
	case len(f.Rows) > MaxRows:
		return Work{}, Faults{{Field: FieldRows, Err: fmt.Errorf("a plan takes up to %d kinds of job, and this has %s", MaxRows, job.Number(len(f.Rows)))}}
	}
	var w Work
	var faults Faults
	total := 0
	for i, row := range f.Rows {
		j := row.read(func(field Field, err error) { faults.note(i+1, field, err) })
		w.Jobs = append(w.Jobs, j)
		total += j.Count
	}
	if total > MaxJobs {
		faults.note(0, FieldRows, fmt.Errorf("a plan takes up to %d jobs, and this has %s; list short ones that run in turn as one longer job",
			MaxJobs, job.Number(total)))
	}
	var err error
	w.Margin, err = job.ParseCount(cmp.Or(strings.Trim(f.Margin, " %"), "0"), 0)
	if err != nil || w.Margin > MaxMargin {
		faults.note(0, FieldMargin, fmt.Errorf("%s is not a whole percentage from 0 to %d", job.Quote(f.Margin), MaxMargin))
	}
	return w, faults
}

func (r Row) read(note func(Field, error)) Job {
	j := Job{Name: strings.Join(strings.Fields(r.Name), " "), Spread: r.Spread}
	if utf8.RuneCountInString(j.Name) > longestName || !utf8.ValidString(j.Name) || strings.ContainsFunc(j.Name, unicode.IsControl) {
		note(FieldName, fmt.Errorf("a name has up to %d printable characters", longestName))
	}
	size, err := job.ParseCount(r.Size, 1)
	if strings.TrimSpace(r.Size) == "" {
		err = errors.New("give a number of nodes or GPUs")
	}
	note(FieldSize, err)
	if r.InGPUs {
		j.GPUs = size
	} else {
		j.Nodes = size
	}
	j.Time, err = job.ParseHours(cmp.Or(strings.TrimSpace(r.Hours), "0"))
	if err == nil && j.Time == 0 {
		err = errors.New("give a time above zero, such as 8 or 2 days")
	}
	note(FieldHours, err)
	j.Count, err = job.ParseCount(cmp.Or(strings.TrimSpace(r.Count), "1"), 1)
	note(FieldCount, err)
	return j
}

// RowFor returns the nodes and the time limit that the engine gives a job of the builder. The estimate is nil if its form has a fault.
func RowFor(name string, e *estimate.Estimate) (Row, error) {
	switch {
	case e == nil || e.Placement == nil:
		return Row{}, fmt.Errorf("%s cannot run as it is; open it in the builder to see why", job.Quote(name))
	case !e.Walltime.Set:
		return Row{}, fmt.Errorf("%s has no time limit; give it one in the builder", job.Quote(name))
	}
	nodes := e.Placement.Totals().Nodes
	domain := e.Site.Model(e.Models()[0]).DomainNodes
	return Row{
		Name: name, Size: strconv.Itoa(nodes), Hours: job.FormatDuration(e.Walltime.Value), Count: strconv.Itoa(e.Request.Jobs()),
		Spread: domain > 0 && nodes > domain,
	}, nil
}
