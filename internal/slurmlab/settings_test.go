//go:build slurm

package slurmlab

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
)

var (
	configurations = flag.Int("configurations", 20, "how many random configurations to load")
	requestsEach   = flag.Int("requests-each", 30, "how many random requests each configuration gets")
	recordIn       = flag.String("record", "", "a folder in which to keep the configurations and what Slurm did, as recorded cases")
)

// verdict says how an estimate compares with what Slurm did.
type verdict string

const (
	exact    verdict = "exact"
	inRange  verdict = "in range"
	declared verdict = "uncertain"
	wrong    verdict = "wrong"
)

// tally counts the verdicts on sites that were made with or without the line that gives Slurm's version.
type tally struct {
	name, version string
	counts        map[verdict]int
}

func (c tally) all() int {
	return c.counts[exact] + c.counts[inRange] + c.counts[declared] + c.counts[wrong]
}

func TestEstimatesFollowRandomSettings(t *testing.T) {
	draw := func(number int) dice { return dice{rand.New(rand.NewPCG(*seed, uint64(number)))} }
	startMixed(t, draw(0).settings(0))
	version, err := output(slurmconf.ShowVersion)
	if err != nil {
		t.Fatal(err)
	}
	tallies := []tally{{"told it is " + strings.TrimSpace(version), version, map[verdict]int{}}, {"not told the version", "", map[verdict]int{}}}
	copies := copyNames(*requestsEach)
	for number := range *configurations {
		d := draw(number)
		s := d.settings(number)
		requests := job.Each(copies, func(string) string { return d.request(s) })
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			qos := addQoS(t, s)
			defer startController(t, s, copies)()
			outcomes := submitAll(t, requests, copies)
			keep(t, fmt.Sprintf("%d-%d", *seed, number), s.conf(""), qos, requests, outcomes)
			for _, c := range tallies {
				imported := importSite(t, mixedConf+s.conf(copies...), qos, c.version)
				for i, options := range requests {
					v, detail := judge(t, imported, strings.ReplaceAll(options, copyMark, copies[i]), outcomes[i])
					c.counts[v]++
					if v == wrong {
						t.Errorf("%s, %s: %s", c.name, strings.ReplaceAll(options, copyMark, ""), detail)
					}
				}
			}
			if t.Failed() {
				t.Logf("under\n%s%s", s.conf(""), strings.Join(s.qos, "\n"))
			}
		})
	}
	for _, c := range tallies {
		t.Logf("%s: of %d requests, %d are exact, %d in range, %d uncertain and %d wrong",
			c.name, c.all(), c.counts[exact], c.counts[inRange], c.counts[declared], c.counts[wrong])
	}
	if told := tallies[0]; told.counts[exact]*100 < told.all()*95 {
		t.Error("fewer than 95% are exact")
	}
}

func importSite(t *testing.T, texts ...string) *site.Site {
	im, err := config.Site(job.Each(texts, func(text string) config.File { return config.File{Name: "file", Content: strings.NewReader(text)} }))
	if err != nil {
		t.Fatal(err)
	}
	return im.Site
}

func judge(t *testing.T, s *site.Site, options string, did outcome) (verdict, string) {
	check := estimate.Source(s, job.Source{Script: emptyScript, Args: strings.Fields(options)}, monday)
	switch {
	case check.Has(job.CodeUncertain), check.Has(oddCPUs) && did.tres == "":
		return declared, ""
	case did.tres == "" && !check.OK():
		return exact, ""
	case did.tres == "":
		return wrong, "the estimate passes what Slurm does not run: " + did.why
	case !check.OK() || check.Cost == nil:
		return wrong, fmt.Sprintf("Slurm gave %s, and the estimate says: %s", did.tres, check.Findings[0].Message)
	}
	got, want := estimated(&check.Estimate), allocationOf(t, did.tres)
	if got == want {
		return exact, ""
	}
	billing, _ := job.ParseAmount(want.Billing)
	total := billing.Mul(job.Whole(int64(check.Walltime.Value.Hours())))
	within := total.Cmp(check.Cost.Min) >= 0 && total.Cmp(check.Cost.Max) <= 0
	if within && (check.Cost.Varies() || foreseen(s, check.Request, want)) {
		return inRange, ""
	}
	return wrong, fmt.Sprintf("the estimate is %+v and Slurm gave %+v", got, want)
}

// foreseen reports whether an allocation is among the others that the engine priced, as where it costs the same and so widens no range.
func foreseen(s *site.Site, r job.Request, a allocation) bool {
	given := job.Resources{CPUs: a.CPUs, GPUs: a.GPUs, Mem: job.Size(a.MemMiB) * job.MiB}
	out := slurm.New(s).Place(r)
	return slices.ContainsFunc(append(out.Listed, out), func(out job.Outcome) bool {
		return slices.ContainsFunc(out.Alternatives, func(other job.Alternative) bool { return other.Placement.Totals().Assigned == given })
	})
}

// keep writes a configuration and its cases in the form that the engine's own tests read.
func keep(t *testing.T, name, conf, qos string, requests []string, outcomes []outcome) {
	if *recordIn == "" {
		return
	}
	folder := filepath.Join(*recordIn, name)
	must(t, func() error { return os.MkdirAll(folder, 0o755) },
		write(filepath.Join(folder, "slurm.conf"), "ClusterName=mixed\n"+conf), write(filepath.Join(folder, "qos.txt"), qos))
	cases, err := os.OpenFile(filepath.Join(*recordIn, "cases.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	defer cases.Close()
	for i, did := range outcomes {
		expect := map[string]any{"ok": did.tres != ""}
		if did.tres != "" {
			a := allocationOf(t, did.tres)
			expect = map[string]any{
				"ok": true, "cost.per_hour": a.Billing, "placement.nodes": a.Nodes,
				"placement.assigned.cpus": a.CPUs, "placement.assigned.gpus": a.GPUs, "placement.assigned.mem_mib": a.MemMiB,
			}
		}
		must(t, func() error {
			return json.NewEncoder(cases).Encode(map[string]any{
				"id": fmt.Sprintf("%s-%02d", name, i+1), "config": name, "args": strings.Fields(strings.ReplaceAll(requests[i], copyMark, "")),
				"scheduler": strings.TrimSpace(did.tres + did.why), "expect": expect,
			})
		})
	}
}
