package sacct

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
)

// maxValue is the most that one job may take in JSON, with all its steps.
const maxValue = 16 * job.MiB

// ReadJSON emits the jobs in the output of sacct --json, one at a time. It starts on the line numbered first, and
// several outputs may follow one another.
func ReadJSON(r io.Reader, first int, emit record.Emit) error {
	j := &jsonReader{source: r, lines: first, output: output{emit: emit}}
	j.decoder = json.NewDecoder(j)
	for {
		if err := j.passMessages(); err != nil {
			return err
		}
		_, err := j.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = j.document()
		}
		if _, broken := errors.AsType[*json.SyntaxError](err); broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			return record.FileError(fmt.Sprintf("the JSON is broken or cut short after line %d: %v", j.line(), err))
		} else if err != nil {
			return err
		}
	}
}

// passMessages rejects the lines that stand between two outputs, as sacct's warnings do when both go to one file.
func (j *jsonReader) passMessages() error {
	ahead, _ := io.ReadAll(j.decoder.Buffered()) // It is in memory.
	j.lines -= bytes.Count(ahead, newline)
	j.ahead, j.size = append(ahead, j.ahead...), 0
	j.decoder = json.NewDecoder(j)
	var b [1]byte
	for inMessage := false; ; j.size = 0 {
		_, err := io.ReadFull(j, b[:])
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case b[0] == '\n':
			inMessage = false
		case inMessage || b[0] <= ' ':
		case b[0] == '{':
			j.ahead, j.size = append(b[:], j.ahead...), 0
			return nil
		default:
			inMessage = true
			if err := j.emit(record.Reject(j.lines, errors.New("this line is not part of sacct's JSON"))); err != nil {
				return err
			}
		}
	}
}

const errNotSacct = record.FileError("this JSON is not a list of jobs from sacct --json")

type jsonReader struct {
	source io.Reader
	// ahead has been taken from source, and is still to be read.
	ahead   []byte
	decoder *json.Decoder
	output
	// lines and size count what the decoder has been given.
	lines int
	size  int64
}

// Read feeds the decoder, which would otherwise take in a value of any size.
func (j *jsonReader) Read(p []byte) (int, error) {
	const mostAtOnce = 16 << 10 // The decoder's buffer is searched for line ends after each job.
	if j.size-j.decoder.InputOffset() > int64(maxValue) {
		return 0, record.FileError(fmt.Sprintf("the job after line %d is over the portal's limit of %s; "+
			"a job with thousands of steps can be read from: %s", j.line(), maxValue, Command))
	}
	n := copy(p, j.ahead)
	j.ahead = j.ahead[n:]
	var err error
	if n == 0 {
		n, err = j.source.Read(p[:min(len(p), mostAtOnce)])
	}
	j.lines += bytes.Count(p[:n], newline)
	j.size += int64(n)
	return n, err
}

var newline = []byte{'\n'}

// line returns the line that the decoder has reached.
func (j *jsonReader) line() int {
	var ahead lineCounter
	_, _ = io.Copy(&ahead, j.decoder.Buffered()) // Both are in memory.
	return j.lines - int(ahead)
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, newline))
	return len(p), nil
}

func (j *jsonReader) document() error {
	hasJobs := false
	for j.decoder.More() {
		key, err := j.decoder.Token()
		if err != nil {
			return err
		}
		switch key {
		case "jobs":
			hasJobs, err = true, j.jobs()
		case "errors":
			err = j.failures()
		default:
			err = j.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := j.decoder.Token(); err != nil || hasJobs {
		return err
	}
	return errNotSacct
}

func (j *jsonReader) jobs() error {
	opening, err := j.decoder.Token()
	if err != nil {
		return err
	}
	if opening != json.Delim('[') {
		return errNotSacct
	}
	var raw json.RawMessage
	for j.decoder.More() {
		if err := j.decoder.Decode(&raw); err != nil {
			return err
		}
		line := j.line() - bytes.Count(raw, newline)
		var used usage
		e, err := entryOfJSON(raw, &used)
		if _, wholeFile := errors.AsType[record.FileError](err); wholeFile {
			return err
		} else if err != nil {
			e = record.Reject(line, err)
		}
		e.Line, e.Length = line, len(e.Run.Name)+len(e.Run.NodeList)+len(e.Run.Constraint)+len(e.SubmitLine)
		if err := j.finish(e, &used); err != nil {
			return err
		}
	}
	_, err = j.decoder.Token()
	return err
}

// ReportedFailure starts the message of the entry that is rejected when the output is not whole.
const ReportedFailure = "sacct reported an error, so jobs may be missing"

// failures reports output in which sacct says that it failed.
func (j *jsonReader) failures() error {
	type failure struct {
		Error, Description string
		Number             int `json:"error_number"`
	}
	var failures []failure
	err := j.decoder.Decode(&failures)
	if _, otherShape := errors.AsType[*json.UnmarshalTypeError](err); otherShape {
		return errNotSacct
	}
	// 22.05 counts a window with no jobs as an error.
	const nothingFound = 9003
	failures = slices.DeleteFunc(failures, func(f failure) bool { return f.Number == nothingFound })
	if err != nil || len(failures) == 0 {
		return err
	}
	return j.emit(record.Reject(j.line(), fmt.Errorf("%s: %s", ReportedFailure,
		job.Quote(cmp.Or(failures[0].Description, failures[0].Error)))))
}
