package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const busyServer = `
create resource ngpus
set resource ngpus type = long
create resource gpu_type
set resource gpu_type type = string
create resource rack
set resource rack type = string
create resource Qlist
set resource Qlist type = string_array
create queue entry
set queue entry queue_type = Route
set queue entry route_destinations = short
set queue entry route_destinations += long
set queue entry enabled = True
set queue entry started = True
create queue long
set queue long queue_type = Execution
set queue long max_queued = [o:PBS_ALL=100]
set queue long max_queued += [u:PBS_GENERIC=20]
set queue long max_run_res.ngpus = "[u:PBS_GENERIC=8]"
set queue long resources_max.nodect = 4
set queue long resources_max.mem = 900gb
set queue long default_chunk.Qlist = slow
set queue long enabled = True
set queue long started = True
create queue short
set queue short queue_type = Execution
set queue short resources_max.walltime = 30:00
set queue short max_user_run = 2
set queue short enabled = True
set queue short started = True
create queue owned
set queue owned queue_type = Execution
set queue owned acl_user_enable = True
create queue R77
set queue R77 queue_type = Execution
set server default_queue = entry
set server resources_max.walltime = 72:00:00
set server max_run = [u:PBS_GENERIC=10]
set server max_array_size = 10000
set server node_group_enable = True
set server node_group_key = rack
`

func node(name string, attributes ...string) string {
	text := "create node " + name + "\n"
	for _, attribute := range attributes {
		if !strings.HasPrefix(attribute, "queue") {
			attribute = "resources_available." + attribute
		}
		text += "set node " + name + " " + attribute + "\n"
	}
	return text
}

func TestQmgrIsReadAsPBSMeansIt(t *testing.T) {
	var nodes strings.Builder
	for i := 1; i <= 6; i++ {
		nodes.WriteString(node(fmt.Sprint("g", i), "ncpus = 32", "ngpus = 4", fmt.Sprintf("mem = %dkb", 201326592+i), "gpu_type = L40S",
			fmt.Sprint("rack = r", i), "Qlist = fast", "Qlist += slow"))
	}
	nodes.WriteString(node("c1", "ncpus = 8", "mem = 16gb", "Qlist = fast") + node("own1", "ncpus = 8", "mem = 16gb", "queue = owned") + node("dead1"))
	nodes.WriteString(node("odd[0]", "ncpus = 8", "mem = 16gb") + node("odd[1]", "ncpus = 4", "mem = 16gb"))
	im := made(t, file{"server", busyServer}, file{"nodes", nodes.String()})
	s := im.Site
	same(t, site.Model{
		Name: "L40S", Hosts: []string{"g[1-6]"}, Nodes: 6, Cores: 32, Memory: 192 * job.GiB, GPUs: []job.GPUCount{{Type: "L40S", Count: 4}},
		Labels: []job.Label{{Name: "Qlist", Value: "fast"}, {Name: "Qlist", Value: "slow"}, {Name: "gpu_type", Value: "L40S"}},
	}, s.Models[0])
	same(t, &site.Model{Name: "odd", Hosts: []string{"odd"}, Nodes: 1, Cores: 12, Memory: 32 * job.GiB}, s.Model("odd"))
	untied := []string{"L40S", "c", "odd"}
	same(t, []site.Queue{
		{Name: "entry", Default: true, RoutesTo: []string{"short", "long"}, Limits: site.Limits{MaxWalltime: 72 * time.Hour}},
		{
			Name: "long", Models: untied, Defaults: site.QueueDefaults{Chunk: site.ResourceDefaults{Labels: []job.Label{{Name: "Qlist", Value: "slow"}}}},
			Limits: site.Limits{MaxWalltime: 72 * time.Hour, MaxChunks: 4, MaxMem: 900 * job.GiB, MaxJobsPerUser: 20, MaxRunningPerUser: 10, MaxGPUsPerUser: 8},
		},
		{Name: "short", Models: untied, Limits: site.Limits{MaxWalltime: 30 * time.Minute, MaxRunningPerUser: 2}},
		{Name: "owned", Models: []string{"own"}, Closed: true, Stopped: true, Hidden: true, Limits: site.Limits{MaxWalltime: 72 * time.Hour, MaxRunningPerUser: 10}},
	}, s.Queues)
	same(t, []string{"L40S"}, s.ModelNamesOf(s.Queue("long", "")))
	same(t, []string{"rack"}, s.Rules.OtherResources)
	same(t, []string{"vnodes on odd nodes", "max_queued in long", "acl_user_enable in owned", "node_group_key", "rack"}, job.Each(s.Doubts(), (*site.Unmodelled).Name))
	same(t, site.Assumed, s.Statuses.At("models.L40S.sharing"))
	mentions(t, im.Dropped, "no memory: dead1")
	mentions(t, im.Needed, "Rates", "The server's name", "The nodes' sharing", "print hook")
}
