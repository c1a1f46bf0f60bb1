package listing_test

import (
	"fmt"
	"testing"

	"gpuportal/internal/job"
)

func TestFreeGPUsAreDividedByTypeOnANodeWithSeveral(t *testing.T) {
	const node = `{"nodes":[{"name":"g01","state":["MIXED"],"cpus":64,"gres":%q,"gres_used":%q}]}`
	const mixed = "gpu:h100:2,gpu:h200:4"
	for _, c := range []struct {
		has, used string
		want      []job.GPUCount
	}{
		{mixed, "gpu:h100:2(IDX:0-1),gpu:h200:1(IDX:2)", []job.GPUCount{{Type: "h100"}, {Type: "h200", Count: 3}}},
		{mixed, "gpu:1", []job.GPUCount{{Type: "h100", Count: 1}, {Type: "h200", Count: 3}}},
		{"gpu:h100:4", "gpu:h100:1(IDX:0)", nil},
	} {
		same(t, c.want, read(t, fmt.Sprintf(node, c.has, c.used)).Nodes[0].Vnodes[0].FreeGPUs)
	}
}

func TestAVnodeThatPBSWouldPassOverIsNotFree(t *testing.T) {
	const vnode = `{"pbs_server": "pbs", "nodes": {"a": {%s, "resources_available": {"ncpus": 16}}}}`
	for attributes, want := range map[string]struct{ Down, Exclusive bool }{
		`"state": "free", "jobs": []`:    {},
		`"state": "busy"`:                {Down: true},
		`"state": "resv-exclusive"`:      {Exclusive: true},
		`"state": "provisioning"`:        {Exclusive: true},
		`"state": "free", "jobs": ["1"]`: {Exclusive: true},
		`"state": "free", "jobs": ["1"], "resources_assigned": {"ncpus": 1}`: {},
	} {
		v := read(t, fmt.Sprintf(vnode, attributes)).Nodes[0].Vnodes[0]
		if v.Down != want.Down || v.Exclusive != want.Exclusive {
			t.Errorf("%s gives %+v", attributes, v)
		}
	}
}
