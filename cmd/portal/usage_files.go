package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"gpuportal/internal/scheduler/record"
)

// accountingInput is one file being read. It moves the progress bar, and stops when the command is told to.
type accountingInput struct {
	cmd    *cobra.Command
	name   string
	source io.Reader
	bar    *progressbar.ProgressBar
	faulty bool
}

func (in *accountingInput) Read(p []byte) (int, error) {
	if err := in.cmd.Context().Err(); err != nil {
		return 0, errors.New("stopped before the end")
	}
	n, err := in.source.Read(p)
	_ = in.bar.Add(n) // It fails only if the file has grown.
	return n, err
}

func (in *accountingInput) report(line int, message string, fault bool) {
	in.faulty = in.faulty || fault
	in.say(fmt.Sprintf("%s:%d: %s", in.name, line, message))
}

func (in *accountingInput) say(message string) {
	_ = in.bar.Clear()
	in.cmd.PrintErrln(escapeControls(message))
}

// eachAccountingFile reads on past a file with a fault, and then returns errInputFault. It reads none if one is missing.
func eachAccountingFile(cmd *cobra.Command, paths []string, read func(*accountingInput) error) error {
	var size int64
	for _, path := range paths {
		if path == "-" {
			size = -1
		} else if info, err := os.Stat(path); err != nil {
			return err
		} else if info.IsDir() {
			return fmt.Errorf("%s is a directory; name the files in it", path)
		} else if size >= 0 {
			size += info.Size()
		}
	}
	if size == 0 {
		size = -1
	}
	bar := progressbar.NewOptions64(size, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(isTerminal(os.Stderr)),
		progressbar.OptionShowBytes(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	defer func() { _ = bar.Clear() }()

	var fault error
	for _, path := range paths {
		in := &accountingInput{cmd: cmd, name: path, bar: bar}
		err := in.readWith(read)
		if _, inFile := errors.AsType[record.FileError](err); inFile {
			in.say(in.name + ": " + err.Error())
		} else if err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		if err != nil || in.faulty {
			fault = errInputFault
		}
	}
	return fault
}

func (in *accountingInput) readWith(read func(*accountingInput) error) error {
	file, name, err := openInput(in.cmd, in.name)
	if err != nil {
		return err
	}
	defer file.Close()
	in.name, in.source = name, file
	return read(in)
}
