//go:build slurm

package slurmlab

import (
	"cmp"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
)

// listed collects, and returns the only row of the list of jobs, or of an array's tasks.
func (c *collected) listed(f cluster.Filter) *cluster.Job {
	c.t.Helper()
	c.collect()
	page, err := c.Cluster.Jobs(c.t.Context(), access.Operator(), lab, f)
	c.check(err)
	if len(page.Jobs) != 1 {
		c.t.Fatalf("the list has %+v, want one row", page.Jobs)
	}
	return &page.Jobs[0]
}

// offerOf is a listed job with some options in the place of its own.
func offerOf(j *cluster.Job, options string) cluster.Offer {
	changed := *j
	changed.Options = append(changed.Options[:len(j.Options):len(j.Options)], strings.Fields(options)...)
	want, _ := changed.Request(lab)
	named := scheduler.For(lab).Read(job.Source{Args: strings.Fields(options)}).Request
	want.Queue, want.QoS = cmp.Or(named.Queue, want.Queue), cmp.Or(named.QoS, want.QoS)
	want.Walltime = cmp.Or(named.Walltime, want.Walltime)
	return cluster.Offer{Estimate: new(estimate.Request(lab, want, time.Now()))}
}

// asOwner runs a command in a shell, as the user who submits the jobs.
func asOwner(line string) (string, error) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.SysProcAttr = dir, sbatch("").SysProcAttr
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func (c *collected) alter(j *cluster.Job, o cluster.Offer) {
	c.t.Helper()
	commands := o.Commands(j)
	if len(commands) == 0 {
		c.t.Fatalf("there is no command for a job with %q", j.Options)
	}
	for _, line := range commands {
		c.t.Log(line)
		if printed, err := asOwner(line); err != nil {
			c.t.Fatalf("%v: %s", err, printed)
		}
	}
}

func TestAnAlteredJobGetsWhatWasOffered(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	const twoNodes = "-p gpu -N2 --gres=gpu:a100:4 "
	for name, test := range map[string]struct{ submitted, changed string }{
		"a shorter time":                           {"-p gpu --gres=gpu:a100:2 -c8 --mem=32G", "-t 3:40:00"},
		"another QoS":                              {"-p gpu --gres=gpu:a100:1", "-q short -t 60"},
		"a partition with other defaults":          {"-p gpu --gres=gpu:2", "-p prorata"},
		"away from defaults for each GPU":          {"-p prorata --gres=gpu:2", "-p gpu"},
		"another partition, with less on the node": {"-p prorata --gres=gpu:1 -c32 --mem=100G", "-p gpu -c16 --mem=60G"},
		"another feature":                          {"-p gpu --gres=gpu:1 -C nvme", "-C nvlink"},
		"fewer GPUs":                               {"-p gpu --gres=gpu:a100:4 -c8 --mem-per-cpu=2G", "--gres=gpu:a100:2"},
		"fewer GPUs, with defaults for each":       {"-p prorata --gres=gpu:4", "--gres=gpu:1"},
		"fewer GPUs, with options for each":        {"-p gpu --gres=gpu:a100:4 --cpus-per-gpu=4 --mem-per-gpu=10G", "--gres=gpu:a100:2"},
		"fewer nodes":                              {twoNodes + "-c8 --mem=32G", "-N1"},
		"fewer nodes, with tasks on each":          {twoNodes + "--ntasks-per-node=4 -c4", "-N1 -n4"},
		"fewer nodes and tasks":                    {"-N4 -n16 -c4", "-N2 -n8"},
		"fewer nodes and GPUs":                     {twoNodes + "-c8", "-N1 --gres=gpu:a100:1"},
		"fewer exclusive nodes":                    {twoNodes + "--exclusive", "-N1"},
		"fewer nodes, with GPUs for a task":        {"-p gpu -N2 -n4 --gpus-per-task=a100:1 -c2", "-N1 -n2"},
		"fewer nodes, to be within the QoS":        {"-p gpu -N4 --gres=gpu:a100:4 -q gpu", "-N2"},
		"fewer nodes, with defaults for GPUs":      {"-p prorata -N3 --gres=gpu:2", "-N2"},
		"a whole array":                            {"-p gpu --gres=gpu:a100:4 -c8 --array=1-3", "-t 30 --gres=gpu:a100:1 -c2"},
	} {
		t.Run(name, func(t *testing.T) {
			c := &collected{c.Portal, t, c.config}
			id := c.submit(strings.Fields("--hold -t 8:00:00 " + test.submitted)...)
			j := c.listed(cluster.Filter{})
			o := offerOf(j, test.changed)
			c.alter(j, o)
			if waiting := c.listed(cluster.Filter{}); waiting.PerHour.Cmp(o.Cost.PerHour()) != 0 {
				t.Errorf("it waits with %q at %s an hour, and was offered at %s", waiting.Options, waiting.PerHour, o.Cost.PerHour())
			}
			c.check(run("scontrol release " + id)())
			if got, want := allocated(t, id), estimated(o.Estimate); got != want {
				t.Errorf("it got %+v, and was offered %+v", got, want)
			}
			if got := c.listed(cluster.Filter{}); got.Walltime != o.Walltime || got.Queue != o.Request.Queue || got.QoS != o.Request.QoS {
				t.Errorf("it runs in %s with QoS %s for %s, and was offered %+v", got.Queue, got.QoS, got.Walltime.Value, o.Request)
			}
		})
	}
}

func TestAlteringAnArraysWaitingTasksSparesThoseThatRun(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	id := c.submit("-t", "8:00:00", "--array=1-4%1")
	allocated(t, id)
	whole := c.listed(cluster.Filter{})
	if commands := offerOf(whole, "-t 60").Commands(whole); commands != nil {
		t.Errorf("%q would cut the running task short", commands)
	}
	waiting := c.listed(cluster.Filter{Array: id, Only: cluster.OnlyWaiting})
	c.alter(waiting, offerOf(waiting, "-t 60"))
	got, err := output("squeue --noheader --array --sort=i --format=%K=%l")
	c.check(err)
	if want := "1=8:00:00 2=1:00:00 3=1:00:00 4=1:00:00"; strings.Join(strings.Fields(got), " ") != want {
		t.Errorf("the limits are %q, want %q", got, want)
	}
}

func TestWhatSlurmRefusesAnOwnerHasNoCommand(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	id := c.submit("--hold", "-t", "60", "--exclusive", "--ntasks-per-node=4")
	j := c.listed(cluster.Filter{})
	shared := offerOf(j, "")
	shared.Request.Sharing = job.Shared
	for update, o := range map[string]cluster.Offer{"OverSubscribe=yes": shared, "TasksPerNode=2": offerOf(j, "--ntasks-per-node=2")} {
		if printed, _ := asOwner("scontrol update JobId=" + id + " " + update); !strings.Contains(printed, "permission denied") {
			t.Errorf("%s gives %q, and so could be offered", update, printed)
		}
		if commands := o.Commands(j); commands != nil {
			t.Errorf("%q is offered in the place of %s", commands, update)
		}
	}
}
