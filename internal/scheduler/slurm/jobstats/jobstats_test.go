package jobstats_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/jobstats"
)

func pack(summary string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(summary))
	w.Close()
	return "JS1:" + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// figures reads the comment of a run of an hour.
func figures(comment string, nodes int) (job.Use, error) {
	return jobstats.Figures(jobstats.Blob(comment), &job.Run{Elapsed: job.Some(time.Hour), Assigned: job.Allotment{Nodes: nodes}}, nil, false)
}

const twoNodes = `{"gpus": 3, "total_time": 3600, "nodes": {
	"b": {"cpus": 4, "total_time": 100.5, "used_memory": 700, "gpu_utilization": {"10": 0, "2": 98.6}, "gpu_used_memory": {"2": 5}},
	"a": {"cpus": 4, "total_time": 20, "used_memory": 300, "total_memory": 100, "gpu_total_memory": {"0": 80}}}}`

func TestASummaryGivesOnlyTheFiguresThatItHas(t *testing.T) {
	const gpus = "gpu_use=a:0::0::80,b:2:98.6:100:5:,b:10:0:100::"
	for name, c := range map[string]struct {
		summary string
		nodes   int
		want    job.Use
	}{
		"every node":             {twoNodes, 2, "js.cpu=120.5 js.cpus=8 js.mem=1000 js.node_mem=700 " + gpus},
		"two nodes of three":     {twoNodes, 3, "js.node_mem=700 " + gpus},
		"no key at all":          {`{}`, 1, ""},
		"gpus as a boolean":      {`{"gpus": true, "nodes": {"a": {"total_time": 5}}}`, 1, "js.cpu=5.0"},
		"a node with no figures": {`{"nodes": {"a": {"cpus": 1, "total_time": 5, "used_memory": 9}, "b": {}}}`, 2, "js.node_mem=9"},
		"values that cannot be":  {`{"nodes": {"a": {"total_time": -1, "used_memory": 1e30, "gpu_utilization": {"0": null, "1": 101, "x": 0}}}}`, 1, "gpu_use=a:0::0::,a:1::0::"},
	} {
		if got, err := figures("checked | "+pack(c.summary)+"\nby hand", c.nodes); got != c.want || err != nil {
			t.Errorf("%s gives %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestTheWordsForUnknownAreNoBlob(t *testing.T) {
	for _, comment := range []string{"", "JS1:Short", "JS1:None", "js1:short", "moved by hand"} {
		if blob := jobstats.Blob(comment); blob != "" {
			t.Errorf("%q holds the blob %q", comment, blob)
		}
	}
}

func list(n int, item string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(item, i)
	}
	return strings.Join(items, ",")
}

func refused() map[string]struct{ comment, why string } {
	whole := pack(twoNodes)
	return map[string]struct{ comment, why string }{
		"lower case":       {strings.ToLower(whole), "lower case"},
		"cut short":        {whole[:len(whole)-8], "damaged"},
		"no JSON":          {pack("PRIVATE"), "damaged"},
		"text for a value": {pack(`{"nodes": {"a": {"cpus": "PRIVATE"}}}`), "damaged"},
		"text for a node":  {pack(`{"nodes": {"PRIVATE note": {}}}`), "no host's name"},
		"another run's":    {pack(`{"total_time": 600}`), "another length of time"},
		"a long blob":      {whole[:20] + strings.Repeat("A", 64<<10), "over the portal's limits"},
		"a bomb":           {pack(strings.Repeat(" ", 20<<20)), "over the portal's limits"},
		"deep JSON":        {pack(`{"x": ` + strings.Repeat("[", 8) + strings.Repeat("]", 8) + "}"), "over the portal's limits"},
		"many values":      {pack(`{"x": [0` + strings.Repeat(",0", 200_000) + "]}"), "over the portal's limits"},
		"many nodes":       {pack(`{"nodes": {` + list(4097, `"n%d": {}`) + "}}"), "over the portal's limits"},
		"many GPUs":        {pack(`{"nodes": {` + list(2049, `"n%d": {"gpu_utilization": {`+list(8, `"%d": 0`)+"}}") + "}}"), "over the portal's limits"},
	}
}

func TestABadBlobGivesNoFigureAndNoneOfItsText(t *testing.T) {
	for name, c := range refused() {
		got, err := figures(c.comment, 1)
		if got != "" || err == nil || !strings.Contains(err.Error(), c.why) || strings.Contains(err.Error(), "PRIVATE") {
			t.Errorf("%s gives %.50q and %v", name, got, err)
		}
	}
}

func BenchmarkRefusal(b *testing.B) {
	for name, c := range refused() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = figures(c.comment, 1)
			}
		})
	}
}

// FuzzSummary takes its input both as a comment and as the JSON inside a blob.
func FuzzSummary(f *testing.F) {
	f.Add(twoNodes)
	f.Add(pack(twoNodes))
	f.Fuzz(func(t *testing.T, text string) {
		for _, comment := range []string{text, pack(text)} {
			use, err := figures(comment, 0)
			if err != nil && use != "" {
				t.Fatalf("%q came with %v", use, err)
			}
			for figure := range strings.FieldsSeq(string(use)) {
				if !strings.HasPrefix(figure, "js.") && (!strings.HasPrefix(figure, "gpu_use=") || use.GPUs() == nil) {
					t.Fatalf("%q is no figure that can be read back", figure)
				}
			}
			run := job.Run{Elapsed: job.Some(time.Hour), Use: use}
			spent, used := run.GPUTime(), run.Used()
			if spent.Idle+spent.Busy > spent.Measured || min(spent.Idle, spent.Busy) < 0 || used.CPUTime.Value < 0 || used.Memory.Value < used.NodeMemory.Value {
				t.Fatalf("%q gives %+v and %+v", use, spent, used)
			}
		}
	})
}

func TestASummaryIsHeldAgainstTheRunsHosts(t *testing.T) {
	blob := jobstats.Blob(pack(`{"nodes": {"G1.example.org": {"gpu_utilization": {"0": 0}}}}`))
	for _, c := range []struct {
		host      string
		restarted bool
		want      job.Use
	}{
		{"g1", true, "gpu_use=g1:0:0:100::"},
		{"g2", false, "gpu_use=node1:0:0:100::"},
		{"g2", true, ""},
	} {
		got, err := jobstats.Figures(blob, &job.Run{}, []string{c.host}, c.restarted)
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v gives %q and %v", c, got, err)
		}
	}
}
