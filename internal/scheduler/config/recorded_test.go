package config_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// recording is a request, and under Expect what a real scheduler did with it, by paths into the report's JSON.
type recording struct {
	ID, Site, Config, Script, Note string
	Args                           []string
	Scheduler                      struct{ Outcome string }
	Expect                         map[string]json.RawMessage
}

// replay checks the recordings that were made on one cluster, and returns how many there are.
func replay(t *testing.T, s *site.Site, cluster string, skip func(recording) bool, files ...string) (count int) {
	for _, name := range files {
		for line := range bytes.Lines(must(os.ReadFile(name))) {
			var r recording
			if must(0, json.Unmarshal(line, &r)); r.Site != cluster || skip(r) {
				continue
			}
			count++
			if !compare(t, s, r) {
				t.Errorf("%s is uncertain", r.ID)
			}
		}
	}
	return count
}

// compare holds an estimate against a recording, unless it is uncertain.
func compare(t *testing.T, s *site.Site, r recording) (certain bool) {
	check := estimate.Source(s, job.Source{Script: r.Script, Args: r.Args}, time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC))
	if check.Has(job.CodeUncertain) {
		return false
	}
	report := must(json.Marshal(check.Report(false, func() []*site.Site { return nil })))
	for path, want := range r.Expect {
		got := json.RawMessage(report)
		for key := range strings.SplitSeq(path, ".") {
			var object map[string]json.RawMessage
			_ = json.Unmarshal(got, &object)
			got = object[key]
		}
		if strings.HasPrefix(path, "cost.") && want[0] == '"' { // The recordings keep zeros at the end.
			want = must(json.Marshal(must(job.ParseAmount(strings.Trim(string(want), `"`)))))
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s %q %q: %s is %s, want %s", r.ID, r.Script, r.Args, path, got, want)
		}
	}
	return true
}

func TestSitesFromProductionSettingsAllocateAndBillAsSlurmDid(t *testing.T) {
	replayFolder(t, "../slurm/testdata/configs/", 98)
}

// These were recorded by the test of random settings. Many of them come out otherwise in Slurm 22.05.
func TestSitesThatKnowTheirVersionAllocateAsSlurm2411Did(t *testing.T) {
	replayFolder(t, "../slurm/testdata/mixed-24.11/", 95, captured("24.11-version.txt"))
}

// replayFolder makes a site of each folder that the cases name, together with any further files.
func replayFolder(t *testing.T, folder string, percentExact int, more ...file) {
	sites := map[string]*site.Site{}
	all, uncertain := 0, 0
	for line := range bytes.Lines(must(os.ReadFile(folder + "cases.jsonl"))) {
		var r recording
		must(0, json.Unmarshal(line, &r))
		if sites[r.Config] == nil {
			given := func(name string) file { return file{name, string(must(os.ReadFile(folder + r.Config + "/" + name)))} }
			sites[r.Config] = made(t, append(more, given("slurm.conf"), given("qos.txt"))...).Site
		}
		all++
		if !compare(t, sites[r.Config], r) {
			uncertain++
		}
	}
	if t.Logf("%d of %d cases are uncertain", uncertain, all); all < 500 || (all-uncertain)*100 < all*percentExact {
		t.Errorf("want at least 500 cases, and %d%% of them exact", percentExact)
	}
}

func TestASiteFromSlurmConfAllocatesAndBillsAsSlurmDid(t *testing.T) {
	for _, release := range []string{"22.05", "24.11"} {
		s := made(t, captured(release+"-qos.txt"), captured("gres.conf"), captured(release+"-slurm.conf")).Site
		// That recording counts the 4 tasks that may run at once, and not the 20 that are billed.
		throttled := func(r recording) bool { return r.ID == "array-1-20%4" }
		count := replay(t, s, "examples/sites/slurm-lab.yaml", throttled, "../slurm/testdata/allocation.jsonl", "../slurm/testdata/scripts.jsonl")
		if t.Log(count, "cases"); count < 400 {
			t.Errorf("only %d cases were found", count)
		}
	}
}

func TestASiteFromQmgrPlacesJobsAsPBSDid(t *testing.T) {
	s := made(t, captured("qmgr-print-nodes.txt"), captured("qmgr-print-server.txt"), captured("qstat-Qf.json")).Site
	same(t, []site.Server{{Name: "pbspl4"}}, s.Servers)
	s.Rates = []site.Rate{{Terms: []site.Term{{Resource: site.GPU, Price: must(job.ParseAmount("37.86")), Per: 4}}}}
	// A note marks a job that PBS ran, and that only the centre's own rules refuse.
	ownRule := func(r recording) bool {
		if r.Note != "" {
			check := estimate.Source(s, job.Source{Script: r.Script, Args: r.Args}, time.Time{})
			if r.Scheduler.Outcome == "runs" && !check.OK() {
				t.Errorf("%s ran, and the portal finds %v", r.ID, check.Findings)
			}
		}
		return r.Note != ""
	}
	count := replay(t, s, "cabeus", ownRule, "../pbs/testdata/placement.jsonl", "../pbs/testdata/scripts.jsonl")
	if t.Log(count, "cases"); count < 350 {
		t.Errorf("only %d cases were found", count)
	}
}
