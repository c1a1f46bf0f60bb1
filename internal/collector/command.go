package collector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"gpuportal/internal/scheduler/query"
)

const (
	longestComplaint = 300
	// lingering is how long a command's own children may keep its output open.
	lingering = 2 * time.Second
)

// Runner runs the scheduler's commands as a collector does, and gives each so much time.
func Runner(timeout time.Duration) query.Run { return (&Config{Timeout: timeout}).output }

// output returns what one of the scheduler's commands printed, or why that cannot be trusted.
func (c *Config) output(ctx context.Context, name string, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	printed, complaint := capped{room: int(query.MostOutput(ctx))}, capped{room: longestComplaint}
	cmd := exec.CommandContext(limited, name, args...)
	cmd.Env = environment(name)
	cmd.Stdout, cmd.Stderr = &printed, &complaint
	cmd.WaitDelay = lingering
	// Sites wrap these commands in scripts, so the whole group is ended.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	said := strings.Join(strings.Fields(complaint.kept.String()), " ")
	blank := len(bytes.TrimSpace(printed.kept.Bytes())) == 0
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s is not on the PATH", name)
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("%s did not finish in %s", name, c.Timeout)
	case err != nil:
		return nil, failed(name, "failed with "+err.Error(), said)
	case printed.overflowed:
		return nil, fmt.Errorf("%s %w of %s", name, query.ErrTooLong, query.MostOutput(ctx))
	case blank && said == "":
		return nil, fmt.Errorf("%s %w", name, query.ErrSilent)
	case blank:
		return nil, failed(name, "printed nothing", said)
	}
	return printed.kept.Bytes(), nil
}

func failed(name, how, said string) error {
	return errors.New(strings.TrimSuffix(name+" "+how+": "+said, ": "))
}

// capped keeps the start of what is written to it.
type capped struct {
	kept       bytes.Buffer
	room       int
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	fits := min(len(p), c.room-c.kept.Len())
	c.kept.Write(p[:fits])
	c.overflowed = c.overflowed || fits < len(p)
	return len(p), nil
}
