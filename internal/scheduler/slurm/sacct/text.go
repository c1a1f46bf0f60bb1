// Package sacct reads what Slurm's sacct prints, parsable or as JSON.
package sacct

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// maxRowLines is how many lines the line ends in one job's text may split its row into.
const maxRowLines = 32

// ReadText emits the jobs in parsable output, which starts with its header on the line numbered first.
// Clock times are read in zone.
func ReadText(r *bufio.Reader, first int, zone *time.Location, emit record.Emit) error {
	return (&textReader{zone: zone, output: output{emit: emit}}).readAll(r, first)
}

// InspectText is ReadText for counting. It also reads a file with only raw ids or no starts, whose runs must not reach a ledger.
func InspectText(r *bufio.Reader, first int, zone *time.Location, emit record.Emit) error {
	return (&textReader{zone: zone, output: output{emit: emit}, relaxed: true}).readAll(r, first)
}

func (t *textReader) readAll(r *bufio.Reader, first int) error {
	if err := record.EachLine(r, first, t.pass, t.line); err != nil {
		return cmp.Or(t.release(), err)
	}
	return cmp.Or(t.rejectPieces(), t.release())
}

type textReader struct {
	output
	zone    *time.Location
	relaxed bool
	header  *header
	// pieces are short lines that the next may complete. joined is their text.
	pieces []piece
	joined string
	lastID string
	// held is the latest run, which waits for the rows of its steps, and used is what those have shown.
	held *record.Entry
	used usage
	// open is the text of the latest row, if its comment may have more lines.
	open string
}

type piece struct{ line, fields int }

func (t *textReader) line(line record.Line) error {
	text := string(line.Text)
	if t.header == nil {
		return t.start(line.Number, parseHeader(text))
	}
	if t.header.secret {
		return t.delimitedLine(line.Number, text)
	}
	fields := splitRow(text, t.header.separator)
	got, err := t.read(fields, line.Unterminated)
	if err == nil && t.piecesStartComment(got) {
		line.Number, t.pieces = t.pieces[0].line, nil
		got.fields[0] = t.joined + "\n" + got.fields[0]
	}
	if err == nil {
		return t.accept(line.Number, text, got)
	}
	// The output of several runs of sacct may follow one another in a file.
	if next := parseHeader(text); next != nil {
		return t.start(line.Number, next)
	}
	if t.continues(text, fields) {
		return nil
	}
	t.open = ""
	if t.pieces != nil {
		t.joined += "\n" + text
		whole := splitRow(t.joined, t.header.separator)
		if got, err := t.read(whole, line.Unterminated); err == nil && t.breaksInText(len(fields)) {
			first := t.pieces[0].line
			t.pieces = nil
			return t.accept(first, t.joined, got)
		}
		if len(whole) < t.header.width && len(t.pieces) < maxRowLines && len(t.joined) < int(job.MiB) && !t.startsRow(fields) {
			t.pieces = append(t.pieces, piece{line.Number, len(fields)})
			return nil
		}
		if err := t.rejectPieces(); err != nil {
			return err
		}
	}
	if strings.Trim(text, t.header.separator+`" `) == "" {
		return nil
	}
	if len(fields) < t.header.width {
		t.pieces, t.joined = []piece{{line.Number, len(fields)}}, text
		return nil
	}
	return t.pass(record.Reject(line.Number, err))
}

// delimitedLine reads a line under a secret separator. Until a row has all its delimiters, whatever follows is part of it.
func (t *textReader) delimitedLine(number int, text string) error {
	delimiter := t.header.separator
	if t.pieces == nil {
		next := parseHeader(text)
		// A row's own text may hold a header that is set apart in some other way.
		if next != nil && (next.separator == delimiter || !strings.Contains(text, delimiter)) {
			return t.start(number, next)
		}
		t.pieces, t.joined = []piece{{number, 1}}, ""
	}
	row := &t.pieces[0]
	row.fields += strings.Count(text, delimiter)
	// The middle of a very long text is of no use.
	if len(t.joined) < int(64*job.KiB) || strings.Contains(text, delimiter) {
		t.joined += "\n" + text
	}
	if row.fields == 1 {
		return t.rejectPieces()
	} else if row.fields < t.header.width {
		return nil
	}
	first := row.line
	t.pieces = nil
	got, err := t.read(strings.Split(t.joined, delimiter), false)
	if err != nil {
		return t.pass(record.Reject(first, err))
	}
	return t.accept(first, t.joined, got)
}

// breaksInText reports whether the pieces could be one row: the first reaches a free text column, and the last starts in one.
func (t *textReader) breaksInText(lastFields int) bool {
	reaches, resumes := false, false
	for _, at := range t.header.free {
		reaches = reaches || t.pieces[0].fields > at
		resumes = resumes || lastFields >= t.header.width-at
	}
	return reaches && resumes
}

// startsRow reports whether a line has a job's id and state where a row does, and so continues no other.
func (t *textReader) startsRow(fields []string) bool {
	id, state := t.header.at[colJobID], t.header.at[colState]
	if len(fields) <= max(id, state) {
		return false
	}
	_, _, isID := splitID(fields[id])
	_, err := endStateOf(fields[state])
	return isID && err == nil
}

func (t *textReader) start(line int, h *header) error {
	if h == nil {
		return record.FileError("there is no header; make the file with: " + Command)
	}
	if err := t.rejectPieces(); err != nil {
		return err
	}
	var refusals []string
	if t.relaxed {
		refusals = h.relax()
	}
	notices, err := h.check()
	if err != nil && t.header != nil {
		return t.pass(record.Reject(line, err))
	} else if err != nil {
		return err
	}
	if err := t.release(); err != nil {
		return err
	}
	t.header = h
	// What an import would warn of is beside the point if it would refuse the file.
	if refusals != nil {
		notices = refusals
	}
	for _, notice := range notices {
		if err := t.notice(line, notice); err != nil {
			return err
		}
	}
	return nil
}

func (t *textReader) accept(line int, text string, got reading) error {
	if err := t.rejectPieces(); err != nil {
		return err
	}
	if got.entry == nil {
		t.open = ""
		if id, step, _ := splitID(got.get(colJobID)); id == t.lastID {
			t.used.addStepRow(got.row, step, t.zone)
		}
		return nil
	}
	if err := t.release(); err != nil {
		return err
	}
	t.hold(line, text, got)
	return nil
}

func (t *textReader) hold(line int, text string, got reading) {
	e := got.entry
	e.Line, e.Length, t.lastID = line, len(text), e.Run.ID
	t.held = e
	t.used.addJob(got.row)
	if got.endsInComment() {
		t.open = text
	}
}

// pass emits an entry after the run that is held, so that all come in the order of their lines.
func (t *textReader) pass(e *record.Entry) error {
	if err := t.release(); err != nil {
		return err
	}
	if t.header != nil {
		e.Message = t.header.discreet(e.Message)
	}
	return t.emit(e)
}

func (t *textReader) release() error {
	e, used := t.held, t.used
	t.held, t.used, t.open = nil, usage{}, ""
	if e == nil {
		return nil
	}
	return t.finish(e, &used)
}

func (t *textReader) rejectPieces() error {
	pieces := t.pieces
	t.pieces = nil
	for _, p := range pieces {
		why := fmt.Errorf("the row is cut short, or is no row: it has %s and the header has %d", job.Count(p.fields, "field"), t.header.width)
		if p.fields == 1 && slices.Contains(t.header.free, t.header.width-1) {
			why = fmt.Errorf("%w; if it is the rest of a job's name, that job has been read", why)
		}
		if err := t.pass(record.Reject(p.line, why)); err != nil {
			return err
		}
	}
	return nil
}

var errShort = errors.New("the row is cut short")

func (t *textReader) read(fields []string, unterminated bool) (reading, error) {
	h := t.header
	if len(fields) < h.width {
		return reading{}, errShort
	}
	if len(fields) > h.width {
		return h.readOverlong(fields, t.zone)
	}
	w := row{h, fields}
	e, err := w.entry(t.zone)
	id, step, _ := splitID(w.get(colJobID))
	if err == nil && step == "0" && id != t.lastID && w.get(colPartition) != "" {
		return reading{}, fmt.Errorf("the id %s is a step's, but the row is a job's; has a spreadsheet changed it?", job.Quote(w.get(colJobID)))
	}
	// Slurm lists the nodes last, so without them the resources may have been cut between two.
	if unterminated && e != nil && h.at[colAllocTRES] == h.width-1 && e.Run.Assigned.Nodes == 0 && e.Run.NodeList != "" {
		return reading{}, errShort
	}
	return reading{w, e}, err
}
