package builder_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
)

func TestBlankFieldsSuitWhatThePartitionAllocates(t *testing.T) {
	for name, c := range map[string]struct {
		partition, fields string
		want              job.Resources
	}{
		"a quarter of the node":             {"", "gpus=1", job.Resources{CPUs: 16, GPUs: 1, Mem: 64 * job.GiB}},
		"no memory that would add CPUs":     {"MaxMemPerCPU=2048", "gpus=1", job.Resources{CPUs: 16, GPUs: 1, Mem: 32 * job.GiB}},
		"nor beside CPUs that were typed":   {"MaxMemPerCPU=8192", "gpus=1&cpus=2", job.Resources{CPUs: 2, GPUs: 1, Mem: 16 * job.GiB}},
		"no more CPUs than the queue gives": {"MaxCPUsPerNode=24", "gpus=4", job.Resources{CPUs: 24, GPUs: 4, Mem: 256 * job.GiB}},
		"it opens on all of a whole node":   {"Exclusive=NODE", "", job.Resources{CPUs: 64, GPUs: 4, Mem: 256 * job.GiB}},
	} {
		t.Run(name, func(t *testing.T) {
			conf := "SelectType=select/cons_tres\nNodeName=n[1-2] Sockets=2 CoresPerSocket=32 RealMemory=262144 Gres=gpu:a100:4\n" +
				"PartitionName=p Nodes=ALL Default=YES " + c.partition
			im, err := config.Site([]config.File{{Name: "slurm.conf", Content: strings.NewReader(conf)}})
			if err != nil {
				t.Fatal(err)
			}
			values, _ := url.ParseQuery(c.fields)
			if c.fields != "" {
				values.Set(string(builder.KeyVersion), builder.Version)
				values.Set(string(builder.KeyTime), "1h")
			}
			form, err := builder.Parse(im.Site, values)
			if err != nil {
				t.Fatal(err)
			}
			e := builder.Build(im.Site, form, time.Time{}).Estimate
			if !e.OK() {
				t.Fatal(e.Findings[0].Message)
			}
			if totals := e.Placement.Totals(); totals.Asked != c.want || totals.Assigned != c.want {
				t.Errorf("it asks for %+v and gets %+v, want %+v", totals.Asked, totals.Assigned, c.want)
			}
		})
	}
}
