package collector

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/acctlog"
	"gpuportal/internal/scheduler/record"
)

// place is how much of a log has been read. Done marks an archive, which does not grow.
type place struct {
	Bytes int64
	Lines int
	Done  bool `json:",omitempty"`
}

// blockSize is about how much of a log is read between two commits.
const blockSize = 4 * job.MiB

// readLog takes the runs after a place, and calls reached after each block. Unless the log is closed, it leaves a
// last line that has no end yet.
func readLog(ctx context.Context, t *round, path string, at place, closed bool, reached func(place) error) error {
	archive := filepath.Ext(path)
	if archive != "" && at.Done {
		return nil
	}
	if archive != "" && archive != ".gz" {
		t.log.WarnContext(ctx, "a log may not have been read to its end; unpack it for portal usage import", "log", path)
		return reached(place{Done: true})
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, at, err := openAt(file, at, archive != "")
	if err != nil {
		return err
	}
	for atEnd := false; !atEnd; {
		var text []byte
		text, atEnd, err = nextBlock(lines, closed || archive != "")
		if err != nil {
			return err
		}
		err := acctlog.Read(bufio.NewReader(bytes.NewReader(text)), at.Lines+1, func(e *record.Entry) error {
			t.take(path, e)
			// A server logs only the jobs that it ran, though one that was moved to it keeps its first server in its id.
			if e.Kind == record.Finished {
				t.own = job.AppendNew(t.own, e.Run.Server)
			}
			return nil
		})
		if err != nil {
			return err
		}
		at.Bytes += int64(len(text))
		at.Lines += bytes.Count(text, []byte("\n"))
		at.Done = atEnd && archive != ""
		if err := reached(at); err != nil {
			return err
		}
	}
	return nil
}

// openAt goes to a place in a log. It starts again if the log is an archive, or is no longer the one that was read.
func openAt(file *os.File, at place, archived bool) (*bufio.Reader, place, error) {
	if archived {
		unzipped, err := gzip.NewReader(file)
		return bufio.NewReader(unzipped), place{}, err
	}
	var before [1]byte
	if _, err := file.ReadAt(before[:], at.Bytes-1); err != nil || before[0] != '\n' {
		at = place{}
	}
	_, err := file.Seek(at.Bytes, io.SeekStart)
	return bufio.NewReader(file), at, err
}

func nextBlock(lines *bufio.Reader, final bool) (text []byte, atEnd bool, err error) {
	for len(text) < int(blockSize) && !atEnd {
		line, err := lines.ReadBytes('\n')
		atEnd = errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return nil, false, err
		}
		if !atEnd || final {
			text = append(text, line...)
		}
	}
	return text, atEnd, nil
}
