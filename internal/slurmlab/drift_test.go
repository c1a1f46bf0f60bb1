//go:build slurm

package slurmlab

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

func TestAnExportedLimitClearsDriftAndSlurmRefusesWhatThePortalDoes(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	c.wantDrift(lab)

	next := c.publishRevised(func(s *site.Site) {
		gpu := s.Queue("gpu", "")
		gpu.Limits.MaxWalltime, gpu.Limits.MaxNodes = 16*time.Hour, 2
		s.Queue("prorata", "").Closed = true
	})
	c.wantDrift(next, "queues.gpu.limits.max_walltime is 16 h, not 48 h", "queues.gpu.limits.max_nodes is 2, not none", "queues.prorata.closed is yes, not no")
	beyond := []string{"-p gpu -t 16:01:00", "-p gpu -t 60 -N 3", "-p prorata -t 60 --gres=gpu:1"}
	for _, args := range beyond {
		wantVerdicts(t, next, args, false, true)
	}

	c.applyUntilCleanup(next)
	c.wantDrift(next)
	for _, args := range beyond {
		wantVerdicts(t, next, args, false, false)
	}
	wantVerdicts(t, next, "-p gpu -t 16:00:00 -N 2", true, true)
}

func TestEveryExportedFigureIsReadBackFromSlurm(t *testing.T) {
	c := startCollected(t)
	c.config.NoAccounting = true
	limits := site.Limits{
		MaxWalltime: 30 * time.Hour, MinNodes: 2, MaxNodes: 3, MaxGPUs: 6, MaxCPUs: 2048, MaxMemPerNode: 100_001 * job.MiB,
		MaxJobsPerUser: 9, MaxRunningPerUser: 5, MaxGPUsPerUser: 7,
	}
	next := c.publishRevised(func(s *site.Site) {
		s.QoSNamed("lowprio").Limits = limits
		s.QoS = append(s.QoS, site.QoS{Name: "wide", Priority: 7, Limits: limits})
		gpu := s.Queue("gpu", "")
		gpu.Limits, gpu.Defaults = limits, site.QueueDefaults{Walltime: time.Hour, MemPerNode: 8 * job.GiB, CPUsPerGPU: 2}
		s.Queue("smt", "").Default, gpu.Default = false, true
		s.Queues = append(s.Queues, site.Queue{Name: "spare", Models: []string{"l4"}, Limits: site.Limits{MaxWalltime: time.Hour, MaxGPUs: 1}})
		s.Rates = append(s.Rates, site.Rate{Queue: "spare", FloorHourly: true, Terms: []site.Term{
			{Resource: site.GPU, Price: job.Whole(30), Per: 4}, {Resource: site.Memory, Price: job.Whole(1), PerMemory: 2 * job.GiB},
		}})
	})
	// Nine limits of each of two, four defaults, two default marks, and the queue and the QoS that Slurm lacks.
	if got := c.drift(next); len(got) != 26 {
		t.Errorf("%d differences before the commands, want 26: %q", len(got), got)
	}
	c.applyUntilCleanup(next)
	c.wantDrift(next)

	c.powerCycle()
	// 30 for 4 GPUs and 1 for 2 GB make 7.5 + 3.
	if got := allocated(t, c.submit("-p", "spare", "--gres=gpu:1", "--mem=6G")); got.Billing != "10" {
		t.Errorf("Slurm bills %s, want 10", got.Billing)
	}
}

func (c *collected) publishRevised(change func(*site.Site)) *site.Site {
	next, err := sitefile.Copy(lab)
	c.check(err)
	change(next)
	_, err = c.Catalog.Publish(c.t.Context(), catalog.Publication{Site: next, By: "test", Reason: "test"})
	c.check(err)
	return next
}

func (c *collected) drift(s *site.Site) (words []string) {
	c.t.Helper()
	c.collect()
	comparison, err := c.Drift.Compare(c.t.Context(), account.Operator(), s)
	c.check(err)
	if r := comparison.Readings[0]; !comparison.Current() || r.Failure != "" {
		c.t.Fatalf("the limits were not read: %+v", r)
	}
	for _, d := range comparison.Differences {
		words = append(words, fmt.Sprintf("%s is %s, not %s", d.Path, d.Key.Describe(d.Portal), d.Key.Describe(d.Scheduler)))
	}
	return words
}

func (c *collected) wantDrift(s *site.Site, want ...string) {
	c.t.Helper()
	if diff := cmp.Diff(want, c.drift(s)); diff != "" {
		c.t.Errorf("drift (-want +got):\n%s", diff)
	}
}

func wantVerdicts(t *testing.T, s *site.Site, args string, portalAccepts, slurmAccepts bool) {
	t.Run(args, func(t *testing.T) {
		if check := estimate.Source(s, job.Source{Args: strings.Fields(args)}, time.Now()); check.OK() != portalAccepts {
			t.Errorf("the portal finds %v, want accepted = %t", check.Findings, portalAccepts)
		}
		if _, refusal := submit(t, "#!/bin/sh\n", strings.Fields(args)...); (refusal == "") != slurmAccepts {
			t.Errorf("Slurm says %q, want accepted = %t", refusal, slurmAccepts)
		}
	})
}

// applyUntilCleanup takes Slurm to next, and in the end back, which tests the commands that lift limits.
func (c *collected) applyUntilCleanup(next *site.Site) {
	original, err := os.ReadFile(os.Getenv("SLURM_CONF"))
	c.check(err)
	c.t.Cleanup(func() {
		c.apply(next, lab)
		var shown [3]string
		for i, line := range []string{"scontrol show config", "scontrol -a -o show partition", "sacctmgr -P show qos"} {
			shown[i], err = output(line)
			c.check(err)
		}
		limits, err := slurmconf.Limits(shown[0], shown[1], shown[2])
		c.check(err)
		for _, e := range limits.Queues {
			if want, got := lab.Queue(e.Name, ""), e.Queue(); want != nil && (got.Limits != want.Limits || !cmp.Equal(got.Defaults, want.Defaults) || got.Closed) {
				c.t.Errorf("after going back, Slurm has %+v, want %+v", got, *want)
			}
		}
		for _, e := range limits.QoS {
			if want := lab.QoSNamed(e.Name); want != nil && e.QoS(lab).Limits != want.Limits {
				c.t.Errorf("after going back, Slurm has %+v, want %+v", e.QoS(lab), *want)
			}
		}
		c.check(os.WriteFile(os.Getenv("SLURM_CONF"), original, 0o644))
		c.shell("scontrol reconfigure")
		c.powerCycle()
	})
	c.apply(lab, next)
}

// apply does as an admin would with the steps on the page.
func (c *collected) apply(old, next *site.Site) {
	application, valid := config.Commands(old, next)
	if !valid {
		c.t.Fatal(site.Validate(next))
	}
	for _, step := range application.Steps {
		for _, line := range step.Lines {
			if c.t.Log(step.Action, "→", line); step.Action == setting.Run {
				c.shell(line)
				continue
			}
			conf, err := os.ReadFile(os.Getenv("SLURM_CONF"))
			c.check(err)
			c.check(os.WriteFile(os.Getenv("SLURM_CONF"), []byte(edited(string(conf), step.Action, line)), 0o644))
		}
	}
}

func (c *collected) shell(line string) {
	if said, err := exec.Command("sh", "-c", line).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(inDir("$DIR/slurmctld.log"))
		c.t.Fatalf("%s: %v\n%s\n%s", line, err, said, log[max(0, len(log)-3000):])
	}
	c.check(await("slurmctld", lacks("DOWN", "scontrol ping")))
}

// powerCycle makes the nodes usable after a reconfigure, which sets aside those that have not finished booting.
func (c *collected) powerCycle() {
	for _, step := range []struct{ state, until string }{
		{"POWER_DOWN_FORCE", "POWERING_DOWN"}, {"RESUME", "POWERED_DOWN"}, {"POWER_UP", "POWERING_UP"},
	} {
		c.check(run("scontrol update NodeName=ALL State=" + step.state)())
		c.check(await("the nodes to be "+step.until, func() bool {
			shown, err := output("scontrol --oneliner show nodes")
			return err == nil && strings.Count(shown, step.until) == strings.Count(shown, "NodeName=")
		}))
	}
}

func edited(conf string, action setting.Action, line string) string {
	if action == setting.AddLines {
		return conf + line + "\n"
	}
	given := strings.Fields(line)
	key := func(word string) string { return strings.Split(word, "=")[0] }
	return regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(given[0])+` .*$`).ReplaceAllStringFunc(conf, func(found string) string {
		words := slices.DeleteFunc(strings.Fields(found), func(word string) bool {
			return slices.ContainsFunc(given[1:], func(other string) bool { return key(other) == key(word) })
		})
		if action == setting.SetKeys {
			words = append(words, given[1:]...)
		}
		return strings.Join(words, " ")
	})
}
