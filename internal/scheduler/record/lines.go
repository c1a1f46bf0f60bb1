package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"gpuportal/internal/job"
)

// maxLine leaves room for the exec_vnode of a job on tens of thousands of nodes.
const maxLine = 4 * job.MiB

// Line is one line of a file that is not blank.
type Line struct {
	Number int
	// Text has no blanks or line end after it, other than tabs, which may be separators. The next line overwrites it.
	Text []byte
	// Unterminated marks a last line with no line end, which may still have been being written.
	Unterminated bool
}

// EachLine visits the lines of r, whose first has the number first. It rejects a line that is too long, and reads on.
func EachLine(r *bufio.Reader, first int, emit Emit, visit func(Line) error) error {
	var long []byte
	for number := first; ; number++ {
		text, readErr := r.ReadSlice('\n')
		if errors.Is(readErr, bufio.ErrBufferFull) {
			long = append(long[:0], text...)
			for errors.Is(readErr, bufio.ErrBufferFull) {
				text, readErr = r.ReadSlice('\n')
				if len(long) <= int(maxLine) {
					long = append(long, text...)
				}
			}
			text = long
		}
		atEnd := errors.Is(readErr, io.EOF)
		if readErr != nil && !atEnd {
			return readErr
		}
		var err error
		trimmed := bytes.TrimRight(text, " \r\n")
		if len(text) > int(maxLine) {
			err = emit(Reject(number, fmt.Errorf("the line is over the portal's limit of %s", maxLine)))
		} else if len(bytes.TrimLeft(trimmed, " \t")) > 0 {
			err = visit(Line{Number: number, Text: trimmed, Unterminated: atEnd})
		}
		if err != nil || atEnd {
			return err
		}
	}
}
