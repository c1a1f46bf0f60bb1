// Package listing reads a scheduler's listing of nodes, live jobs or reservations, whose format it recognises from the content.
package listing

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/pbslist"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/slurmlist"
)

// MaxSize is the most that is read of one listing.
const MaxSize = 2 * job.GiB

const errUnknown = record.FileError("this is not a listing that the portal reads. On PBS, run qstat -f -t -F json, pbsnodes -av -F json or " +
	"pbs_rstat -f. On Slurm, run squeue --json, sinfo --json, scontrol --json show nodes or scontrol show reservations")

const errEmpty = record.FileError("the file is empty, so it is not a listing. pbs_rstat prints nothing if there are no reservations")

var (
	headers = []string{
		pbslist.ReservationHeader, slurmlist.PlanHeader, slurmlist.ReservationHeader, slurmlist.NoReservations, slurmlist.SettingsHeader,
	}
	// The first opening decides, so that nothing that a user wrote further down can.
	opening = regexp.MustCompile(`(?m)^(?:[ \t]*\{\s*"|` + strings.Join(job.Each(headers, regexp.QuoteMeta), "|") + `)`)
	fromPBS = regexp.MustCompile(`"pbs_(?:version|server)"\s*:`)
)

// window is how far into a file its listing may start, below a banner, and how far into that PBS names itself.
const window = 64 << 10

// Read reads a listing, which may be compressed with gzip. A fault in the whole of it is a record.FileError.
func Read(text []byte) (record.Listing, error) { return ReadIn(text, time.UTC) }

// ReadIn is Read for a listing that was made in a zone other than UTC, which PBS's times and Slurm's text do not name.
func ReadIn(text []byte, zone *time.Location) (record.Listing, error) {
	if bytes.HasPrefix(text, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(bytes.NewReader(text))
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(unzipped, int64(MaxSize)+1))
		}
		if err != nil {
			return record.Listing{}, record.FileError("the compressed file is damaged or cut short")
		}
	}
	if len(text) > int(MaxSize) {
		return record.Listing{}, record.FileError(fmt.Sprintf("the listing is over the portal's limit of %s", MaxSize))
	}
	var err error
	// The decoder copies a listing that may be hundreds of megabytes, which ASCII is spared.
	if len(text) > 0 && text[0] >= utf8.RuneSelf {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		return record.Listing{}, errEmpty
	}
	start := opening.FindIndex(text[:min(len(text), window)])
	if err != nil || start == nil {
		return record.Listing{}, errUnknown
	}
	return readAs(string(text[start[0]:start[1]]), text[start[0]:], zone)
}

func readAs(header string, text []byte, zone *time.Location) (record.Listing, error) {
	// Blank lines mean nothing in the listings that are not JSON.
	lines := func() string { return strings.ReplaceAll(string(text), "\r", "\n") }
	switch header {
	case pbslist.ReservationHeader:
		return pbslist.ReadReservations(lines(), zone), nil
	case slurmlist.PlanHeader:
		return slurmlist.ReadPlans(lines(), zone), nil
	case slurmlist.ReservationHeader, slurmlist.NoReservations:
		return slurmlist.ReadReservations(lines(), zone), nil
	case slurmlist.SettingsHeader:
		return slurmlist.ReadSettings(lines())
	}
	if fromPBS.Match(text[:min(len(text), window)]) {
		return pbslist.Read(text, zone)
	}
	return slurmlist.Read(text, zone)
}
