//go:build slurm

package slurmlab

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/cluster"
	"gpuportal/internal/collector"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web"
	"gpuportal/web/webtest"
)

// collected is a portal that knows the lab, and a collector that reports to it.
type collected struct {
	*webtest.Portal
	t      *testing.T
	config collector.Config
}

func startCollected(t *testing.T) *collected { return startCollectedOf(t, lab) }

func startCollectedOf(t *testing.T, s *site.Site) *collected {
	c := &collected{t: t, Portal: webtest.Start(t, func(c *web.Config) { c.Now = time.Now })}
	_, err := c.Catalog.Publish(t.Context(), catalog.Publication{Site: s, By: "test", Reason: "test"})
	c.check(err)
	address, err := url.Parse(c.URL)
	c.check(err)
	c.config = collector.Config{
		Portal:   collector.Portal{Address: address, Site: s.ID, Token: c.Token(nil, account.Collect)},
		Interval: time.Minute, Timeout: time.Minute, Now: time.Now,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	return c
}

func (c *collected) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *collected) collect() { c.check(collector.Once(c.t.Context(), c.config)) }

func (c *collected) wantCommitted(jobs int, amount string) {
	c.t.Helper()
	byCode, err := c.Cluster.Committed(c.t.Context(), c.DB.Pool, lab, "physics")
	c.check(err)
	committed := byCode["physics"]
	if got := committed.Amounts.In(lab.Unit).String(); !committed.Known || committed.Jobs != jobs || got != amount {
		c.t.Errorf("committed is %s for %d jobs (known: %t), want %s for %d", got, committed.Jobs, committed.Known, amount, jobs)
	}
}

// awaitRun collects until the ledger has a run of a job, since Slurm's database hears of an end a moment late.
func (c *collected) awaitRun(id string) (runs []usage.Run) {
	c.check(await("the job to reach the ledger", func() bool {
		c.collect()
		runs = nil
		for run, err := range c.Ledger.Walk(c.t.Context(), access.Operator(), usage.Filter{Site: lab.ID}) {
			if c.check(err); run.Facts.ID == id {
				runs = append(runs, run)
			}
		}
		return len(runs) > 0
	}))
	return runs
}

func (c *collected) submit(args ...string) string {
	id, refusal := submit(c.t, "#!/bin/sh\n", args...)
	if refusal != "" {
		c.t.Fatal(refusal)
	}
	return id
}

func TestAJobIsCommittedThenCancelledThenInTheLedgerOnce(t *testing.T) {
	c := startCollected(t)
	c.collect()
	c.wantCommitted(0, "0")

	// 8 CPUs, 32 GB at 0.25 and two A100s at 40 bill 96 an hour.
	request := []string{"-p", "gpu", "--gres=gpu:a100:2", "-c", "8", "--mem=32G", "-t", "2:00:00"}
	id := c.submit(append(request, "-J", "a|b")...)
	held := c.submit(append(request, "--hold", "--array=1-199:2,300-399:3")...)
	cancel := run("scancel " + id + " " + held)
	defer func() { c.check(cancel()) }()
	allocated(t, id)
	c.collect()
	// The array has 100 and 34 tasks.
	c.wantCommitted(135, "25920")
	if load, _ := c.Cluster.ViewFor(access.Operator(), lab).Feed("").Load("", ""); load.GPUs != (cluster.GPUUse{InUse: 2, Free: 34}) {
		t.Errorf("the GPUs are %+v, want 2 in use and 34 free", load.GPUs)
	}

	time.Sleep(2 * time.Second)
	c.check(cancel())
	c.awaitRun(id)
	c.config.Since = time.Now().Add(-job.Day)
	runs := c.awaitRun(id)
	c.wantCommitted(0, "0")

	elapsed, err := output("sacct --noheader --allocations --parsable2 --format=ElapsedRaw --jobs=" + id)
	c.check(err)
	seconds, err := time.ParseDuration(strings.TrimSpace(elapsed) + "s")
	c.check(err)
	want, err := job.ParseAmount(fmt.Sprintf("%.6f", 96*seconds.Hours()))
	c.check(err)
	if r := runs[0]; len(runs) != 1 || r.Facts.EndState != job.Cancelled || r.Project != "physics" || seconds == 0 || r.Amount.String() != want.String() {
		t.Errorf("the ledger has %+v, want one cancelled run of %s for %s", runs, seconds, want)
	}
}

func TestARequeuedJobsFirstRunIsSpentAndItsNextIsCommitted(t *testing.T) {
	c := startCollected(t)
	id := c.submit("-t", "10", "--requeue")
	allocated(t, id)
	time.Sleep(time.Second)
	c.check(run("scontrol requeuehold " + id)())
	c.check(await("the job to wait again", lacks("COMPLETING", "squeue --noheader --format=%T")))
	if runs := c.awaitRun(id); len(runs) != 1 || runs[0].Facts.EndState != job.Requeued {
		t.Errorf("the ledger has %+v, want one run that ended in a requeue", runs)
	}
	// It waits for 10 minutes of 2 CPUs.
	c.wantCommitted(1, "0.333333")
}

func TestSlurmOutOfReachIsAFailureAndNoEmptyCluster(t *testing.T) {
	c := startCollected(t)
	c.collect()
	conf, err := os.ReadFile(os.Getenv("SLURM_CONF"))
	c.check(err)
	astray := filepath.Join(t.TempDir(), "slurm.conf")
	c.check(os.WriteFile(astray, append(conf, "\nSlurmctldPort=7817\nAccountingStoragePort=7819\nMessageTimeout=1\n"...), 0o600))
	t.Setenv("SLURM_CONF", astray)

	err = collector.Once(t.Context(), c.config)
	for _, want := range []string{"the snapshot of lab: squeue", "the accounting of lab: sacct"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if feed := c.Cluster.ViewFor(access.Operator(), lab).Feed(""); feed.Failure == "" || len(feed.Nodes) != 16 {
		t.Errorf("the portal has %d nodes and the failure %q", len(feed.Nodes), feed.Failure)
	}
}
