// Package acctlog reads the accounting logs of OpenPBS and PBS Professional.
package acctlog

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"strings"

	"gpuportal/internal/scheduler/record"
)

const stampLength = len("12/25/2026 19:30:34")

// ErrTorque is why a record of PBS's other descendant is rejected.
var ErrTorque = errors.New("this is from a Torque log; the portal reads those of OpenPBS and PBS Professional")

// ErrNotRecord is why a line for which IsRecord is false is rejected.
var ErrNotRecord = errors.New("this is not a record, which starts like 12/25/2026 19:30:34;E;")

// IsRecord reports whether a line starts as every record does: a stamp, and a type between semicolons.
func IsRecord(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	return len(line) >= stampLength+3 && line[2] == '/' && line[5] == '/' && line[stampLength] == ';' && line[stampLength+2] == ';'
}

// Read emits the runs in a log and their events, and as unfinished every job that it sees start. The first line has the number first.
// Splitting records into values is half the work, so a second goroutine does the other half, and calls emit.
func Read(r *bufio.Reader, first int, emit record.Emit) error {
	// Two blocks take turns: one is filled while the other is parsed.
	block := new(splitBlock)
	filled := make(chan *splitBlock)
	parsed := make(chan *splitBlock, 2)
	parsed <- new(splitBlock)
	go func() {
		defer close(parsed)
		var p parser
		var failed error
		for b := range filled {
			for i := 0; i < len(b.records) && failed == nil; i++ {
				failed = p.parse(&b.records[i], emit)
			}
			*b = splitBlock{records: b.records[:0], scratch: b.scratch, failed: failed}
			parsed <- b
		}
	}()
	passOnIfFull := func() error {
		if len(block.records) >= blockRecords || block.length >= blockLength {
			filled <- block
			block = <-parsed
		}
		return block.failed
	}
	err := record.EachLine(r, first, func(rejected *record.Entry) error {
		block.records = append(block.records, splitRecord{rejected: rejected})
		return passOnIfFull()
	}, func(line record.Line) error {
		block.add(line)
		return passOnIfFull()
	})
	filled <- block
	close(filled)
	for b := range parsed {
		err = cmp.Or(b.failed, err)
	}
	return err
}

const (
	blockRecords = 1024
	blockLength  = 1 << 20
)

type splitBlock struct {
	records []splitRecord
	length  int
	// scratch is where a record's figures are gathered.
	scratch []byte
	// failed is why parsing has stopped.
	failed error
}

// splitRecord is the values of a job's record, or else a line that was rejected.
type splitRecord struct {
	rejected     *record.Entry
	line, length int
	unterminated bool
	kind         byte
	stamp        string
	id, server   string
	values       values
}

func (b *splitBlock) add(line record.Line) {
	text := bytes.TrimLeft(line.Text, " \t")
	if !IsRecord(text) {
		b.records = append(b.records, splitRecord{rejected: record.Reject(line.Number, ErrNotRecord)})
		return
	}
	kind := text[stampLength+1]
	if kind != 'E' && kind != 'R' && kind != 'S' && eventOf(kind) == "" {
		return
	}
	whole := string(text)
	fullID, message, _ := cut(whole[stampLength+3:], ';')
	id, server, _ := cut(fullID, '.')
	// An array's parent holds nothing that its subjobs do not, and an empty R only announces the one with the usage.
	if strings.HasSuffix(id, "[]") || kind == 'R' && message == "" && !line.Unterminated {
		return
	}
	b.length += len(text)
	b.records = append(b.records, splitRecord{line: line.Number, length: len(text), unterminated: line.Unterminated, kind: kind, stamp: whole[:stampLength], id: id, server: server})
	b.scratch = b.records[len(b.records)-1].values.read(message, b.scratch)
}
