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
	// ReservedText is how much text the Reservations hold.
	ReservedText job.Size
	// Plans are by job, where the scheduler lists them apart from its jobs.
	Plans map[string]Plan
	// NoBackfill is as in a job.Snapshot.
	NoBackfill bool
	// Backfill is set by Slurm's settings.
	Backfill job.Optional[Backfill]
	// SoftLimits says that some jobs have a soft walltime, by which PBS plans in place of their time limit.
	SoftLimits bool
	// Caveat says what this form of listing lacks, and how to get one that has it.
	Caveat string
	// Problems names each entry that was left out, and why.
	Problems []string
}

// Backfill is how many waiting jobs Slurm tries in a cycle, and whether it skips some for a limit on each user, account or partition.
type Backfill struct {
	Depth int
	Skips bool
}

// Plan is when a scheduler means to start a waiting job, and on which nodes.
type Plan struct {
	Start time.Time
	Nodes string
}

// Subject is what a listing lists.
type Subject string

// The subjects. Other is such as queues, which a Listing does not hold.
const (
	Nodes        Subject = "nodes"
	Jobs         Subject = "jobs"
	Reservations Subject = "reservations"
	Plans        Subject = "plans"
	Settings     Subject = "settings"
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

// RepeatsListed is how far from its first time a reservation that repeats is written out.
const RepeatsListed = 14 * job.Day

// ErrCutShort is the fault of a listing, or of an entry in one, that stops before its end.
const ErrCutShort = FileError("the listing is cut short")

// mostReservedText bounds the lists of nodes in all reservations, so that a large one that repeats often cannot make
// the snapshot too big to send.
const mostReservedText = 16 * job.MiB

// AddReservation keeps a reservation and reports true, or notes why it cannot. The note does not name it.
func (l *Listing) AddReservation(r job.Reservation, err error) bool {
	if len(l.Reservations) == job.MaxReservations {
		err = fmt.Errorf("it is over the portal's limit of %s reservations", job.Number(job.MaxReservations))
	}
	text := l.ReservedText + job.Size(len(r.NodeList)+len(r.ExecVnode)+len(r.Place))
	if text > mostReservedText {
		err = fmt.Errorf("it is over the portal's limit of %s for the nodes of all reservations", mostReservedText)
	}
	if err := cmp.Or(err, r.Check()); err != nil {
		l.Problems = append(l.Problems, fmt.Sprintf("a reservation: %v", err))
		return false
	}
	l.ReservedText = text
	l.Reservations = append(l.Reservations, r)
	return true
}

var filePath = regexp.MustCompile(`(^|[\s"'(=:,])(?:~\w*|\.{1,2})?/[^\s"')]+`)

// WithoutPaths takes the paths out of a comment or an error message.
func WithoutPaths(text string) string {
	if !strings.Contains(text, "/") {
		return text
	}
	return filePath.ReplaceAllString(text, "$1…")
}
