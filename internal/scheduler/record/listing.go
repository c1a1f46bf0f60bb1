package record

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Listing is what one run of a command such as qstat or sinfo says of nodes, live jobs or reservations.
type Listing struct {
	Scheduler site.Scheduler
	Of        Subject
	// Server is the PBS server that answered.
	Server string
	// Taken is when it was made, if it says.
	Taken        time.Time
	Nodes        []job.Node
	Jobs         []job.Live
	Reservations []job.Reservation
	// Problems names each entry that was left out, and why.
	Problems []string
}

// Subject is what a listing lists.
type Subject string

// The subjects. Other is such as queues, which a Listing does not hold.
const (
	Nodes        Subject = "nodes"
	Jobs         Subject = "jobs"
	Reservations Subject = "reservations"
	Other        Subject = "other"
)

// AddJob keeps a job, or notes why it cannot.
func (l *Listing) AddJob(live job.Live, err error) {
	if err := cmp.Or(err, live.Check()); err != nil {
		l.Problems = append(l.Problems, fmt.Sprintf("job %s: %v", job.Quote(live.ID), err))
		return
	}
	l.Jobs = append(l.Jobs, live)
}

// AddNode keeps a node, or notes why it cannot.
func (l *Listing) AddNode(n job.Node, err error) {
	if err := cmp.Or(err, n.Check()); err != nil {
		l.Problems = append(l.Problems, fmt.Sprintf("node %s: %v", job.Quote(n.Name), err))
		return
	}
	l.Nodes = append(l.Nodes, n)
}

var filePath = regexp.MustCompile(`(^|[\s"'(=:,])(?:~\w*|\.{1,2})?/[^\s"')]+`)

// WithoutPaths takes the paths out of a comment or an error message.
func WithoutPaths(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	return filePath.ReplaceAllString(text, "$1…")
}
