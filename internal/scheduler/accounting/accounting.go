// Package accounting reads a scheduler's accounting file, whose format it recognises from the content.
package accounting

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

// window is how far into a file its first record or header may stand, below a banner.
const window = 256 << 10

// File is an accounting file whose format is known.
type File struct {
	// Scheduler is the one that wrote it, and is empty for an empty file.
	Scheduler site.Scheduler

	source *bufio.Reader
	first  int
	json   bool
	// above are the lines above a PBS log's first record.
	above []int
}

// Open recognises a file, which may be compressed with gzip. A fault in its content is a record.FileError, here and in Read.
func Open(r io.Reader) (*File, error) {
	raw := bufio.NewReaderSize(r, window)
	r = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := unzip(raw)
		if err != nil {
			return nil, err
		}
		r = unzipped
	}
	f := &File{source: bufio.NewReaderSize(r, window), first: 1}
	// The decoder copies all that it reads twice, which ASCII is spared.
	if first, _ := f.source.Peek(1); len(first) > 0 && first[0] >= utf8.RuneSelf {
		f.source = bufio.NewReaderSize(transform.NewReader(f.source, unicode.BOMOverride(transform.Nop)), window)
	}
	head, err := f.source.Peek(window)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	skipped := 0
	for line := range bytes.Lines(head) {
		switch text := bytes.TrimSpace(line); {
		case opensObject(head[skipped:]):
			f.Scheduler, f.json = site.Slurm, true
		case bytes.Contains(text, []byte("\r")) && (acctlog.IsRecord(text) || sacct.IsHeader(text)):
			return nil, record.FileError("its lines end in a carriage return alone; save it with Unix or Windows line ends")
		case acctlog.IsRecord(text):
			f.Scheduler = site.PBS
		case sacct.IsHeader(text):
			f.Scheduler = site.Slurm
		default:
			if len(text) > 0 {
				f.above = append(f.above, f.first)
			}
			skipped, f.first = skipped+len(line), f.first+1
			continue
		}
		_, err := f.source.Discard(skipped)
		return f, err
	}
	if f.above != nil || len(head) == window {
		return nil, refusalOf(head)
	}
	return f, nil
}

// OpenFor is Open for a file that must be from a site's kind of scheduler.
func OpenFor(s *site.Site, r io.Reader) (*File, error) {
	f, err := Open(r)
	if err == nil && f.Scheduler != "" && f.Scheduler != s.Scheduler {
		return nil, record.FileError(fmt.Sprintf("this file is from %s, and %s runs %s", f.Scheduler.Title(), s.Name, s.Scheduler.Title()))
	}
	return f, err
}

func opensObject(text []byte) bool {
	rest, opens := bytes.CutPrefix(bytes.TrimLeft(text, " \t"), []byte("{"))
	return opens && bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(`"`))
}

// Read emits all that the file holds, in order. Times without a zone are read in the one given.
func (f *File) Read(zone *time.Location, emit record.Emit) error {
	switch {
	case f.Scheduler == "":
		return emit(&record.Entry{Kind: record.Notice, Line: 1, Message: "the file is empty"})
	case f.json:
		return sacct.ReadJSON(f.source, f.first, slurm.WithOptions(emit))
	case f.Scheduler == site.Slurm:
		return sacct.ReadText(f.source, f.first, zone, slurm.WithOptions(emit))
	}
	return f.readLog(emit)
}

// Inspect is Read for a Tally. It also reads sacct's rows that can be counted but not imported, and says so.
func (f *File) Inspect(zone *time.Location, emit record.Emit) error {
	if f.Scheduler == site.Slurm && !f.json {
		return sacct.InspectText(f.source, f.first, zone, slurm.WithOptions(emit))
	}
	return f.Read(zone, emit)
}

// readLog refuses a log that is all Torque's as a whole, so its lines are rejected only once something else shows.
func (f *File) readLog(emit record.Emit) error {
	// A log has no banner, so these may be records that lost their start.
	for _, line := range f.above {
		if err := emit(record.Reject(line, acctlog.ErrNotRecord)); err != nil {
			return err
		}
	}
	var torque []int
	mixed := false
	err := acctlog.Read(f.source, f.first, func(e *record.Entry) error {
		if !mixed && e.Message == acctlog.ErrTorque.Error() {
			torque = append(torque, e.Line)
			return nil
		}
		mixed = mixed || e.Kind != record.Rejected
		for ; mixed && len(torque) > 0; torque = torque[1:] {
			if err := emit(record.Reject(torque[0], acctlog.ErrTorque)); err != nil {
				return err
			}
		}
		return emit(e)
	})
	if err == nil && len(torque) > 0 {
		return record.FileError(acctlog.ErrTorque.Error())
	}
	return err
}
