package slurm_test

import (
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/site"
)

// internal/slurmlab runs such commands on a real Slurm.
func TestTheCommandThatAltersAWaitingJob(t *testing.T) {
	const has = "-p gpu -t 8:00:00 -N2 -c8 --gres=gpu:a100:4 -C nvlink --exclusive "
	for name, test := range map[string]struct{ id, version, change, want string }{
		"a shorter time":                   {"7", "", "-t 3:40:00", "scontrol update JobId=7 TimeLimit=03:40:00"},
		"a partition and a QoS":            {"7_2", "", "-p other -q short", "scontrol update JobId=7_2 Partition=other QOS=short"},
		"fewer nodes take their CPUs away": {"7", "", "-N1", "scontrol update JobId=7 NumNodes=1-1 NumTasks=1 NumCPUs=8"},
		"fewer GPUs for waiting tasks":     {"7_[2-4,9]", "", "--gres=gpu:a100:1", "scontrol update 'JobId=7_[2-4,9]' Gres=gpu:a100:1"},
		"another type on a new Slurm":      {"7", "24.11", "--gres=gpu:l4:4", "scontrol update JobId=7 Gres=gpu:l4:4"},
		"text stays text":                  {"7", "", "-C a|b -p x;y", "scontrol update JobId=7 'Partition=x;y' 'Features=a|b'"},
		"no type where Slurm may be old":   {"7", "", "--gres=gpu:l4:4", ""},
		"no sharing":                       {"7", "", "--exclusive=user -t 60", ""},
		"no tasks on each node":            {"7", "", "--ntasks-per-node=2", ""},
		"no resizing of an array":          {"7_[2-4]", "", "-N1", ""},
		"no list that was cut short":       {"7_[2,4,...]", "", "-t 60", ""},
		"no part of a heterogeneous job":   {"7+1", "", "-t 60", ""},
		"no id that is not one":            {"7 Priority=0", "", "-t 60", ""},
		"no change":                        {"7", "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := slurm.New(&site.Site{Rules: site.Rules{SlurmVersion: test.version}})
			read := func(args string) job.Request { return s.Read(job.Source{Args: strings.Fields(args)}).Request }
			if got := strings.Join(s.Alter(job.Waiting{ID: test.id, Request: read(has)}, read(has+test.change)), "\n"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
