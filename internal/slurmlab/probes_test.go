//go:build slurm

package slurmlab

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/directive"
	"gpuportal/internal/scheduler/slurm/sacct"
)

var rounds = flag.Int("rounds", 20, "how often each busy cluster is changed and probed")

// probe is a job that is submitted to a busy cluster, once the portal and sbatch have said whether it would start.
type probe struct {
	options string
	// offered says that it is the portal's offer in place of a job that would wait.
	offered     bool
	estimate    *estimate.Estimate
	start       cluster.Start
	testOnlyNow bool

	id string
	// shown is what scontrol says of it after two backfill cycles.
	shown string
}

func (p *probe) saidNow() bool { return p.start.When == cluster.StartsNow }

func (p *probe) started() bool { return allocatedTRES.MatchString(p.shown) }

func (p *probe) billing(t *testing.T) string {
	return allocationOf(t, allocatedTRES.FindStringSubmatch(p.shown)[1]).Billing
}

// field returns a value of scontrol's line.
func (p *probe) field(name string) string {
	_, rest, _ := strings.Cut(p.shown, " "+name+"=")
	value, _, _ := strings.Cut(rest, " ")
	return value
}

func TestProbesOfABusyClusterStartWhenThePortalSaysSo(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(*seed, 15))}
	b := startBusy(t, d)
	var probes []*probe
	for range *rounds {
		b.churn()
		view := b.view()
		round := job.Each(b.copies, func(name string) *probe { return b.foretell(view, name) })
		for _, p := range round {
			p.id = b.submit(p.options)
		}
		b.awaitBackfill()
		shown := b.jobs()
		for i, p := range round {
			p.shown = shown[p.id]
			if p.saidNow() != p.started() {
				t.Logf("%s: the portal said %s (%s), and Slurm has it %s (%s)", p.options, p.start.When, p.start.Reason, p.field("JobState"), p.field("Reason"))
			}
			if p.saidNow() && !p.started() {
				t.Logf("job %s was to land on %s, among:\n%s", p.id, p.start.Landing.Placement.Hosts(), b.listed(b.copies[i]))
			}
		}
		b.cancel(job.Each(round, func(p *probe) string { return p.id }))
		probes = append(probes, round...)
	}
	judgeProbes(t, slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return p.offered }))
	judgeDetails(t, probes)
}

var testOnlyStart = regexp.MustCompile(`to start at (\S+)`)

// foretell draws a probe. A third of those that would wait give way to the portal's first offer.
func (b *busy) foretell(view cluster.View, name string) *probe {
	p := &probe{options: b.request(name)}
	sub := b.submission(p.options)
	// Another copy has a probe of its own.
	offer, found := job.First(view.Offers(sub), func(o cluster.Offer) bool {
		return o.Destination.Queue.Name == "gpu"+name || o.Destination.Queue.Name == "quick"+name
	})
	if found && b.IntN(3) == 0 {
		p.offered = true
		p.options = strings.Join(slices.Concat(directive.Words(scheduler.For(b.site).Options(offer.Request), nil)...), " ")
		sub = b.submission(p.options)
	}
	p.estimate, p.start = sub.Estimate, view.Start(sub)
	said, _ := sbatch(emptyScript, strings.Fields("--test-only "+p.options)...).CombinedOutput() // A refusal is no start.
	if match := testOnlyStart.FindSubmatch(said); match != nil {
		p.testOnlyNow = time.Until(b.parseTime(string(match[1]))) < time.Minute
	}
	return p
}

func (b *busy) submission(options string) cluster.Submission {
	check := estimate.Source(b.site, job.Source{Script: emptyScript, Args: strings.Fields(options)}, time.Now())
	return cluster.Submission{Estimate: &check.Estimate, User: "nobody", Options: check.Reading.Others}
}

func count(probes []*probe, holds func(*probe) bool) int {
	return len(slices.DeleteFunc(slices.Clone(probes), func(p *probe) bool { return !holds(p) }))
}

func judgeProbes(t *testing.T, probes []*probe) {
	said, started := count(probes, (*probe).saidNow), count(probes, (*probe).started)
	right := count(probes, func(p *probe) bool { return p.saidNow() && p.started() })
	wrong := said + started - 2*right
	testOnlyWrong := count(probes, func(p *probe) bool { return p.testOnlyNow != p.started() })
	t.Logf("of %d probes, %d started. The portal said so of %d, of which %d did. It erred %d times, and sbatch --test-only %d times",
		len(probes), started, said, right, wrong, testOnlyWrong)
	for fault, holds := range map[string]bool{
		"there are fewer than 200 probes":                    len(probes) < 200,
		"the cluster is too full or too empty to tell by":    started*5 < len(probes) || started*5 > len(probes)*4,
		"fewer than 98% of those said to start did":          right*100 < said*98,
		"fewer than 90% of those that started were foreseen": right*100 < started*90,
		"the portal erred over half as often as sbatch":      wrong*2 > testOnlyWrong,
	} {
		if holds {
			t.Error(fault)
		}
	}
}

// judgeDetails compares the offers, the nodes, the prices and the later starts.
func judgeDetails(t *testing.T, probes []*probe) {
	judge := func(what string, percent int, among, holds func(*probe) bool) {
		all := count(probes, among)
		good := count(probes, func(p *probe) bool { return among(p) && holds(p) })
		t.Logf("%d of %d %s", good, all, what)
		if all == 0 || good*100 < all*percent {
			t.Errorf("that is under %d%%", percent)
		}
	}
	foreseen := func(p *probe) bool { return p.saidNow() && p.started() }
	judge("offers started", 90, func(p *probe) bool { return p.offered }, (*probe).started)
	judge("foreseen starts were billed as priced", 90, foreseen, func(p *probe) bool { return estimated(p.start.Landing).Billing == p.billing(t) })
	judge("foreseen starts were billed within the empty cluster's range", 95, foreseen, func(p *probe) bool {
		hourly, _ := strconv.ParseInt(p.billing(t), 10, 64) // Anything else is out of range.
		cost, minutes := p.estimate.Cost, int64(p.estimate.Walltime.Value.Minutes())
		bill := job.Whole(hourly * minutes).Div(job.Whole(60)).Round(6)
		return bill.Cmp(cost.Min) >= 0 && bill.Cmp(cost.Max) <= 0
	})
	judge("foreseen starts were on the very nodes", 80, foreseen, func(p *probe) bool {
		hosts, _ := sacct.Hosts(p.field("NodeList"))
		return slices.Equal(slices.Sorted(slices.Values(hosts)), slices.Sorted(slices.Values(p.start.Landing.Placement.Hosts())))
	})
	planned := func(p *probe) bool { return p.start.When == cluster.StartsBy && p.field("StartTime") != "Unknown" }
	// Slurm's plan is itself often late: it frees running jobs in ever larger batches until the job fits.
	judge("later starts were planned by Slurm for no later than the portal said", 60, planned, func(p *probe) bool {
		return p.field("StartTime") <= p.start.By.Local().Format(slurmTime)
	})
	t.Logf("%d of %d answers were unknown", count(probes, func(p *probe) bool { return p.start.When == cluster.StartUnknown }), len(probes))
}
