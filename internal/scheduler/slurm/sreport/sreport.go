// Package sreport reads what Slurm's sreport says that each account and user has used.
package sreport

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// MaxSize is the most that a report may take.
const MaxSize = 16 * job.MiB

// TRES is a resource whose time sreport adds up.
type TRES string

// Those that the ledger can be compared by.
const (
	Billing TRES = "billing"
	GPU     TRES = "gres/gpu"
	CPU     TRES = "cpu"
)

// Comparable lists them, the nearest to a charge first.
var Comparable = []TRES{Billing, GPU, CPU}

// Report is the use of one TRES in a period.
type Report struct {
	// End is the first moment after the period.
	Start, End time.Time
	TRES       TRES
	// Unit is what sreport rounded each row to.
	Unit time.Duration
	// Rows can be added up, since subtotals are left out, unless Subtotals says that the report has nothing else.
	Rows      []Row
	Subtotals bool
}

// Row is what a user used in an account. Cluster and User are empty where the report does not give them.
type Row struct {
	Cluster, Account, User string
	// Seconds is the count of the TRES times the seconds for which it was held.
	Seconds int64
}

// Given is what the person says of a report, as they gave it to sreport. Each may be empty where the report says it.
type Given struct{ Start, End, Unit, TRES string }

// Input names the report or a field of Given.
type Input string

// The inputs.
const (
	InReport Input = "report"
	InStart  Input = "start"
	InEnd    Input = "end"
	InUnit   Input = "unit"
	InTRES   Input = "tres"
)

// Error says why a report cannot be read, and which input would mend that.
type Error struct {
	Input   Input
	message string
}

func (e *Error) Error() string { return e.message }

func refuse(in Input, format string, args ...any) error {
	return &Error{in, fmt.Sprintf(format, args...)}
}

// Command makes the report that can be compared exactly, for the month that holds a moment.
func Command(s *site.Site, month time.Time) string {
	first := month.AddDate(0, 0, 1-month.Day())
	return fmt.Sprintf("TZ=%s sreport -P -t seconds -T billing -M %s cluster AccountUtilizationByUser start=%s end=%s",
		s.Zone.Location(), strings.Join(s.ServerNames(), ","), first.Format(time.DateOnly), first.AddDate(0, 1, 0).Format(time.DateOnly))
}

var lineEnd = regexp.MustCompile(`\r*\n|\r`)

// Text decodes a report by its byte order mark, if it has one. Mail and chat programs turn its blanks into no-break spaces.
func Text(content []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content) // These decoders replace what they cannot read.
	return strings.ReplaceAll(string(text), "\u00a0", " ")
}

// Read takes the report AccountUtilizationByUser or UserUtilizationByAccount. Its times are on the site's clocks.
func Read(content []byte, s *site.Site, given Given) (Report, error) {
	if len(content) > int(MaxSize) {
		return Report{}, refuse(InReport, "the report is larger than %s; ask sreport for one TRES", MaxSize)
	}
	b, lines, err := cutBanner(lineEnd.Split(Text(content), -1))
	if err != nil {
		return Report{}, err
	}
	t, err := readTable(lines, b.order)
	if err != nil {
		return Report{}, err
	}
	var r Report
	if r.TRES, err = t.chooseTRES(b, TRES(strings.ToLower(given.TRES))); err != nil {
		return Report{}, err
	}
	if r.Rows, r.Subtotals, err = t.usage(r.TRES); err != nil {
		return Report{}, err
	}
	if r.Start, r.End, err = b.period(s, given); err != nil {
		return Report{}, err
	}
	if r.Unit, err = b.unitOr(given.Unit); err != nil {
		return Report{}, err
	}
	for i := range r.Rows {
		r.Rows[i].Seconds *= int64(r.Unit / time.Second)
	}
	return r, nil
}
