package setting

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// File is some of a scheduler's configuration.
type File struct{ Name, Text string }

// Fault returns the error for a line that cannot be read.
func (f File) Fault(line int, format string, args ...any) error {
	if f.Name == "" {
		return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
	return fmt.Errorf("%s:%d: %s", f.Name, line, fmt.Sprintf(format, args...))
}

// Import is a site that is made from a scheduler's configuration.
type Import struct {
	Site *site.Site
	// Dropped is what the scheduler does and the site does not say. Needed is what an admin has yet to supply or confirm.
	Dropped, Needed []string
	UsageFactors    []UsageFactor
}

// NewImport starts a site. No scheduler's configuration holds a time zone.
func NewImport(scheduler site.Scheduler) *Import {
	im := &Import{Site: &site.Site{Scheduler: scheduler, Statuses: site.Statuses{}}}
	im.Assume("time_zone")
	im.Need("The time zone. UTC stands in until it is set.")
	return im
}

// Drop notes something that could not be carried over, and that touches no estimate. Anything else needs Flag.
func (im *Import) Drop(format string, args ...any) { im.Dropped = noted(im.Dropped, format, args) }

// DropSome is Drop for a list of names, which fills the format's last verb. It notes nothing if the list is empty.
func (im *Import) DropSome(names []string, format string, args ...any) {
	if len(names) > 0 {
		im.Dropped = noted(im.Dropped, format, append(args, Some(names)))
	}
}

// Need notes something that the files do not say.
func (im *Import) Need(format string, args ...any) { im.Needed = noted(im.Needed, format, args) }

const mostNotes = 200

func noted(notes []string, format string, args []any) []string {
	switch note := fmt.Sprintf(format, args...); {
	case len(notes) > mostNotes || slices.Contains(notes, note):
		return notes
	case len(notes) == mostNotes:
		return append(notes, "There is more than these.")
	default:
		return append(notes, note)
	}
}

// Assume marks the fact at a path as a guess.
func (im *Import) Assume(keys ...string) {
	im.Site.Statuses[site.Path(strings.Join(keys, "."))] = site.Assumed
}

// Name calls the site after its server.
func (im *Import) Name(server string) {
	s := im.Site
	s.Name, s.Servers = server, []site.Server{{Name: server}}
	s.ID = strings.Trim(notInID.ReplaceAllString(strings.ToLower(server), "-"), "-")
	if s.ID == "" {
		s.ID = "cluster"
	}
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// AddQueue adds a queue that serves some of the site's models, and returns it until the next is added.
// It returns nil for one that no job could use.
func (im *Import) AddQueue(e Entry, models []string) *site.Queue {
	s := im.Site
	q := e.Queue()
	nodes := 0
	for _, name := range models {
		nodes += s.Model(name).Nodes
	}
	switch limits := q.Limits; {
	case !site.IsName(q.Name):
		im.Drop("Queue %s, whose name is not safe in an address or a script.", job.Quote(q.Name))
		return nil
	case nodes < max(1, limits.MinNodes) || limits.MaxNodes > 0 && limits.MinNodes > limits.MaxNodes:
		im.Drop("Queue %s, which has too few nodes for any job.", q.Name)
		return nil
	case limits.MaxWalltime > 0 && q.Defaults.Walltime > limits.MaxWalltime:
		im.Drop("Queue %s: its default time, which is above its limit.", q.Name)
		q.Defaults.Walltime = 0
	}
	if len(models) < len(s.Models) {
		q.Models = models
	}
	s.Queues = append(s.Queues, q)
	return &s.Queues[len(s.Queues)-1]
}

// Word shows a name or a setting from a file, in quotes only if it needs them.
func Word(text string) string {
	const longest = 60
	if text != "" && len(text) <= longest && !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' }) {
		return text
	}
	return job.Quote(text)
}

// Some shows the first few of many names.
func Some(names []string) string {
	const most = 8
	shown := job.Each(names[:min(len(names), most)], Word)
	if len(names) > most {
		shown = append(shown, job.Number(len(names)-most)+" more")
	}
	return job.List(shown, "and")
}
