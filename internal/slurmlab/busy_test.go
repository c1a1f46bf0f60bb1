//go:build slurm

package slurmlab

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/cluster"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
)

// busySettings has two kinds of GPU node in one partition, and a partition of a higher tier on some of them.
var busySettings = settings{
	cluster: []string{
		// This replaces the earlier line. Backfill runs every second, and ends each cycle even on a slow machine.
		"SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1,bf_max_time=60,bf_continue,bf_yield_interval=10000000",
		"SelectType=select/cons_tres", "SelectTypeParameters=CR_Core_Memory", "EnforcePartLimits=ALL", "GresTypes=gpu", "DefMemPerCPU=2000",
		"PriorityType=priority/multifactor", "AccountingStorageEnforce=associations,limits,qos", "AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:l4",
	},
	hardware: []string{
		"NodeName=g@-[1-4] NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=16 ThreadsPerCore=2 RealMemory=380000 Gres=gpu:a100:4 Weight=20",
		"NodeName=m@-[1-2] NodeAddr=127.0.0.1 Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=250000 Gres=gpu:a100:2,gpu:l4:2 Weight=10",
		`PartitionName=gpu@ Nodes=g@-[1-4],m@-[1-2] MaxTime=1-0 TRESBillingWeights="CPU=1,Mem=0.125G,GRES/gpu:a100=40,GRES/gpu:l4=10"`,
		`PartitionName=quick@ Nodes=g@-[1-2] MaxTime=02:00:00 PriorityTier=2 TRESBillingWeights="CPU=2,GRES/gpu=80"`,
	},
	gres: []string{
		"NodeName=g@-[1-4] Name=gpu Type=a100 File=$DIR/gpu[0-3]",
		"NodeName=m@-[1-2] Name=gpu Type=a100 File=$DIR/gpu[0-1]", "NodeName=m@-[1-2] Name=gpu Type=l4 File=$DIR/gpu[2-3]",
	},
}

// busy is copies of a cluster under one controller, each filled at random. One backfill cycle settles a probe of each.
type busy struct {
	dice
	t      *testing.T
	copies []string
	site   *site.Site
	portal *collected
}

const slurmTime = "2006-01-02T15:04:05"

func startBusy(t *testing.T, d dice) *busy {
	b := &busy{dice: d, t: t, copies: copyNames(32)}
	startMixed(t, busySettings)
	t.Cleanup(startController(t, busySettings, b.copies))
	// Slurm prefers nodes that are up to lighter ones that are not, so all must be alike.
	must(t, run("scontrol update NodeName=ALL State=POWER_UP"))
	b.site = importSite(t, mixedConf+busySettings.conf(b.copies...), b.output(slurmconf.ShowVersion))
	b.portal = startCollectedOf(t, b.site)
	for _, name := range b.copies {
		nodes := strings.ReplaceAll(d.pick("g@-[1-4],m@-[1-2]|g@-[1-4]|g@-[3-4]|g@-1,m@-2"), copyMark, name)
		b.output(fmt.Sprintf("scontrol create reservation Flags=MAINT Users=root Nodes=%s StartTime=now+%dminutes Duration=%d", nodes, 90+d.IntN(600), 30+d.IntN(180)))
		for range 2 + d.IntN(5) {
			b.submit(b.request(name))
		}
	}
	return b
}

// request draws a job that the site would run in a copy.
func (b *busy) request(name string) string {
	for {
		where := words("-p gpu@ -t", strconv.Itoa(10+b.IntN(b.number("60|240|240|720"))))
		if b.IntN(6) == 0 {
			where = words("-p", b.pick("quick@|quick@|quick@,gpu@"), "-t", strconv.Itoa(10+b.IntN(110)))
		}
		gpus := b.pick("--gres=gpu:|--gres=gpu:|--gres=gpu:a100:|--gres=gpu:a100:|--gres=gpu:l4:|--gpus=") + b.pick("1|1|1|2|2|3|4")
		shape := b.pick("-N 1|-N 1|-N 1|-N 1 --ntasks-per-node=4|-N 2|-N 2 --ntasks-per-node=2|-N 3|-N 4|-n 1|-n 6")
		if b.IntN(8) == 0 {
			gpus, shape = "", b.pick("-n 8|-n 20|-N 2 -n 12")
		}
		options := strings.ReplaceAll(words(where, gpus, shape, b.pick("||-c 2|-c 4|-c 8|-c 16"),
			b.pick("|||--mem=16G|--mem=64G|--mem=120G|--mem=200G|--mem-per-cpu=6G"), b.rarely(9, "--exclusive")), copyMark, name)
		if b.submission(options).OK() {
			return options
		}
	}
}

// churn ends a quarter of the jobs, submits others, and lets the scheduler plan them.
func (b *busy) churn() {
	b.cancel(slices.DeleteFunc(slices.Sorted(maps.Keys(b.jobs())), func(string) bool { return b.IntN(4) > 0 }))
	for _, name := range b.copies {
		for range b.IntN(5) {
			b.submit(b.request(name))
		}
	}
	b.awaitBackfill()
}

// view is what the portal knows once the collector has reported.
func (b *busy) view() cluster.View {
	b.portal.collect()
	return b.portal.Cluster.View(b.site)
}

var backfillCycles = regexp.MustCompile(`(?s)Backfilling stats.*?Total cycles: (\d+)`)

// awaitBackfill waits until two more cycles have ended. Slurm begins one only after some change.
func (b *busy) awaitBackfill() {
	cycles := func() int {
		n, _ := strconv.Atoi(backfillCycles.FindStringSubmatch(b.output("sdiag"))[1])
		return n
	}
	before := cycles()
	must(b.t, func() error {
		return await("two backfill cycles", func() bool {
			time.Sleep(100 * time.Millisecond)
			b.output("scontrol update PartitionName=last State=UP")
			return cycles() >= before+2
		})
	})
}

// jobs returns scontrol's line for each job that has not ended, by its id.
func (b *busy) jobs() map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(b.output("scontrol --oneliner show job")) {
		if id, isJob := strings.CutPrefix(strings.Fields(line)[0], "JobId="); isJob && !strings.Contains(line, "JobState=CANCELLED") {
			all[id] = line
		}
	}
	return all
}

// listed shows the jobs of one copy, with their plans.
func (b *busy) listed(name string) string {
	return b.output(strings.ReplaceAll("squeue --partition=gpu@,quick@ --format=%i|%P|%r|%S|%e|%D|%C|%m|%b|%N|%Y", copyMark, name))
}

func (b *busy) submit(options string) string {
	id, refusal := enqueue(emptyScript, strings.Fields(options)...)
	if refusal != "" {
		b.t.Logf("%s: %s", options, refusal)
	}
	return id
}

func (b *busy) cancel(ids []string) { b.output("scancel " + strings.Join(ids, " ")) }

func (b *busy) output(line string) string {
	text, err := output(line)
	if err != nil {
		b.t.Fatal(err)
	}
	return text
}

func (b *busy) parseTime(text string) time.Time {
	at, err := time.ParseInLocation(slurmTime, text, time.Local)
	if err != nil {
		b.t.Fatal(err)
	}
	return at
}
