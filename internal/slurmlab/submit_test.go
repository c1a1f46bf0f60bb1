//go:build slurm

package slurmlab

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

// allocation is what one job gets and is billed an hour.
type allocation struct {
	Nodes, CPUs, GPUs int
	MemMiB            int64
	Billing           string
}

func estimated(e *estimate.Estimate) allocation {
	totals := e.Placement.Totals()
	return allocation{totals.Nodes, totals.Assigned.CPUs, totals.Assigned.GPUs, totals.Assigned.Mem.In(job.MiB), e.Cost.PerHour().String()}
}

// sbatch runs as an ordinary user, since Slurm waives checks for root.
func sbatch(script string, args ...string) *exec.Cmd {
	const nobody = 65534
	cmd := exec.Command("sbatch", args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}

// enqueue returns the job's id, or else why sbatch refused it.
func enqueue(script string, args ...string) (id, refusal string) {
	var complaints strings.Builder
	cmd := sbatch(script, append([]string{"--parsable"}, args...)...)
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		return "", err.Error() + ": " + complaints.String()
	}
	return strings.TrimSpace(string(printed)), ""
}

// submit enqueues a job, and leaves the cluster empty again when the test ends.
func submit(t *testing.T, script string, args ...string) (id, refusal string) {
	t.Helper()
	id, refusal = enqueue(script, args...)
	if refusal != "" {
		return "", refusal
	}
	t.Cleanup(func() {
		if err := run("scancel " + id)(); err != nil {
			t.Fatal(err)
		}
		if err := await("an empty queue", lacks("\n", "squeue --noheader")); err != nil {
			t.Fatal(err)
		}
	})
	return id, ""
}

// Slurm 22.05 calls it TRES.
var allocatedTRES = regexp.MustCompile(`(?m)^JobId=.* JobState=(?:CONFIGURING|RUNNING) .* (?:Alloc)?TRES=(\S+)`)

// allocated waits for a job, or the first task of an array, to start.
func allocated(t *testing.T, id string) allocation {
	t.Helper()
	var shown string
	if err := await("the job to start", func() bool {
		shown, _ = output("scontrol --oneliner show job " + id)
		return allocatedTRES.MatchString(shown)
	}); err != nil {
		t.Fatalf("%v:\n%s", err, shown)
	}
	return allocationOf(t, allocatedTRES.FindStringSubmatch(shown)[1])
}

func allocationOf(t *testing.T, tres string) allocation {
	t.Helper()
	got := allocation{Billing: "0"}
	for item := range strings.SplitSeq(tres, ",") {
		name, value, _ := strings.Cut(item, "=")
		switch n, _ := strconv.Atoi(value); name {
		case "node":
			got.Nodes = n
		case "cpu":
			got.CPUs = n
		case "gres/gpu":
			got.GPUs = n
		case "billing":
			got.Billing = value
		case "mem":
			size, err := job.ParseSize(value)
			if err != nil {
				t.Fatal(err)
			}
			got.MemMiB = size.In(job.MiB)
		}
	}
	return got
}
