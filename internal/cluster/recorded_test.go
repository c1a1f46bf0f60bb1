package cluster_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/pbs/acctlog"
)

// recording is where OpenPBS 23.06 put a job on twelve partly taken hosts. ExecVnode is empty if it had no room.
type recording struct {
	ID        string
	Args      []string
	ExecVnode string `json:"exec_vnode"`
	PerHour   string `json:"per_hour"`
	Vnodes    []recordedVnode
}

type recordedVnode struct {
	Name, State           string
	Jobs, CPUs, GPUs, KiB int
}

// pbsnodes lists the recorded vnodes, and the others as empty.
func (r recording) pbsnodes() []byte {
	var entries []string
	for i := range 48 {
		host := fmt.Sprintf("cab%02d", i/4+1)
		v := recordedVnode{Name: fmt.Sprintf("%s[%d]", host, i%4), State: "free"}
		if taken, found := job.First(r.Vnodes, func(other recordedVnode) bool { return other.Name == v.Name }); found {
			v = taken
		}
		entries = append(entries, fmt.Sprintf(`%q: {"state": %q, "jobs": [%s], "resources_assigned": {"ncpus": %d, "ngpus": %d, "mem": "%dkb"},
			"resources_available": {"host": %q, "ncpus": 16, "ngpus": 1, "mem": "128gb", "model": "mil_a100"}}`,
			v.Name, v.State, strings.Join(slices.Repeat([]string{`"1.pbspl4"`}, v.Jobs), ","), v.CPUs, v.GPUs, v.KiB, host))
	}
	return fmt.Appendf(nil, `{"pbs_version": "23.06.06", "pbs_server": "pbspl4", "nodes": {%s}}`, strings.Join(entries, ","))
}

func TestAJobLandsWhereOpenPBSPutIt(t *testing.T) {
	cases := json.NewDecoder(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/busy.jsonl.gz"))))))
	sc, count := pbsScene(), 0
	for ; cases.More(); count++ {
		var r recording
		must(0, cases.Decode(&r))
		sc.Nodes = must(listing.Read(r.pbsnodes())).Nodes
		want, got := map[string]job.Resources{}, map[string]job.Resources{}
		vnodes, _ := acctlog.AppendVnodes(nil, "", r.ExecVnode) // An empty one has none.
		for _, v := range vnodes {
			want[v.Name] = want[v.Name].Add(v.Resources)
		}
		// A job with whole hosts is also listed on the vnodes that give it nothing.
		maps.DeleteFunc(want, func(_ string, has job.Resources) bool { return has.IsZero() })
		if landing := sc.view().Start(sc.submission(strings.Join(r.Args, " "))).Landing; landing != nil {
			got = assignedByVnode(landing.Placement)
			same(t, must(job.ParseAmount(r.PerHour)).String(), landing.Cost.PerHour().String())
		}
		if !maps.Equal(want, got) {
			t.Errorf("%s: got %v, want %v", r.ID, got, want)
		}
	}
	same(t, 648, count)
}

func assignedByVnode(p *job.Placement) map[string]job.Resources {
	all := map[string]job.Resources{}
	for _, g := range p.Groups {
		for _, host := range g.Hosts {
			for i, v := range g.Vnodes {
				if !v.Assigned.IsZero() {
					all[fmt.Sprintf("%s[%d]", host, i)] = v.Assigned
				}
			}
		}
	}
	return all
}
