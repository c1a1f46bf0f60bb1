package reservation

import (
	"fmt"
	"strconv"
	"time"
)

// PlannedWork is a form in the JSON that the API takes. Programs rely on its names.
type PlannedWork struct {
	Jobs          []PlannedJob `json:"jobs"`
	Start         string       `json:"start,omitempty" doc:"The earliest start. Without an offset it is on the site's clocks. The default is now." example:"2027-03-04"`
	Deadline      string       `json:"deadline,omitempty" doc:"When the work must have ended. A date alone means the end of that day."`
	MarginPercent int          `json:"margin_percent,omitempty" doc:"Added to the time of every job."`
}

// PlannedJob is one row of PlannedWork.
type PlannedJob struct {
	Name   string  `json:"name,omitempty"`
	Nodes  int     `json:"nodes,omitempty" doc:"Give this or gpus."`
	GPUs   int     `json:"gpus,omitempty" doc:"Rounded up to whole nodes."`
	Hours  float64 `json:"hours"`
	Count  *int    `json:"count,omitempty" doc:"How many such jobs. The default is 1."`
	Spread bool    `json:"spread,omitempty" doc:"Lets the job leave one NVLink domain."`
}

// Form returns the work as if it had been typed.
func (w PlannedWork) Form() (Form, error) {
	form := Form{Start: w.Start, Deadline: w.Deadline, Margin: strconv.Itoa(w.MarginPercent)}
	for i, j := range w.Jobs {
		if (j.Nodes == 0) == (j.GPUs == 0) {
			return form, fmt.Errorf("job %d: give either nodes or gpus", i+1)
		}
		row := Row{
			Name: j.Name, Size: strconv.Itoa(j.Nodes + j.GPUs), InGPUs: j.GPUs != 0, Hours: strconv.FormatFloat(j.Hours, 'f', -1, 64), Spread: j.Spread,
		}
		if j.Count != nil {
			row.Count = strconv.Itoa(*j.Count)
		}
		form.Rows = append(form.Rows, row)
	}
	return form, nil
}

// ForPortal returns the form for a portal to plan, unless there are faults. Only the portal can read its times, which are on the site's clocks.
func (f Form) ForPortal() (PlannedWork, Faults) {
	work, faults := f.readJobs()
	planned := PlannedWork{Start: f.Start, Deadline: f.Deadline, MarginPercent: work.Margin}
	for _, j := range work.Jobs {
		// The portal rounds hours up to a second, so they are cut short to come back as the same time.
		const parts = 1_000_000
		hours := float64(j.Time/(time.Hour/parts)) / parts
		planned.Jobs = append(planned.Jobs, PlannedJob{Name: j.Name, Nodes: j.Nodes, GPUs: j.GPUs, Hours: hours, Count: &j.Count, Spread: j.Spread})
	}
	return planned, faults
}
