package usage_test

import (
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage"
)

// sharedGPUs charges 8 for a GPU, 1 for a shard and 8 for 100 MPS shares. A card is 3 shards, 100 MPS shares or 7 slices.
func sharedGPUs() *site.Site {
	s := must(sitefile.Load("../catalog/testdata/every-shared-gpu-field.yaml"))
	s.Models[0].Shards[0].Count, s.GPUTypes[2].SlicesPerCard = 12, 7
	for i := range s.Models {
		s.Models[i].Hosts = []string{s.Models[i].Name + "*"}
	}
	return s
}

func (f *fixture) gpuHoursByModel(siteID string) map[string]string {
	hours := map[string]string{}
	for _, total := range must(f.Totals(f.t.Context(), access.Operator(), usage.Filter{Site: siteID}, usage.ByModel)) {
		hours[total.Key] = total.GPUHours().String()
	}
	return hours
}

func TestSlicesAndSharesAddUpToWholeCards(t *testing.T) {
	f := open(t)
	f.publish(sharedGPUs())
	var rows strings.Builder
	for i := range 21 {
		rows.WriteString(sacctHour(100+i, "gpu||sliced1|cpu=1,gres/gpu=1,gres/gpu:small=1,mem=1G,node=1|"))
		rows.WriteString(sacctHour(200+i, "gpu||sharded1|cpu=1,gres/shard:a100=1,gres/shard=1,mem=1G,node=1|"))
	}
	rows.WriteString(sacctHour(1, "gpu||mps[1-2]|cpu=2,gres/mps=50,mem=2G,node=2|cpu=2,gres/mps=50,mem=2G,node=2"))
	same(t, usage.Charged{{"SU", amount("193")}}, f.importText("shared-gpus", sacctHeader+rows.String()).Charged)
	same(t, map[string]string{"sliced": "3", "sharded": "7", "mps": "0.5"}, f.gpuHoursByModel("shared-gpus"))
	same(t, 43, f.importText("shared-gpus", sacctHeader+rows.String()).Duplicates)
	same(t, nil, f.problems)
	f.verify()
}

func TestARunThatWasStoredWithoutItsSharesGainsThemFromItsRecord(t *testing.T) {
	f := open(t)
	f.publish(sharedGPUs())
	f.importText("shared-gpus", sacctHeader+sacctHour(1, "gpu||sharded1|cpu=1,mem=1G,node=1|"))
	f.importText("shared-gpus", sacctHeader+sacctHour(1, "gpu||sharded1|cpu=1,gres/shard=2,mem=1G,node=1|"))
	run := f.all("shared-gpus")[0]
	same(t, []job.GPUShares{{Kind: job.Shard, Count: 2}}, run.Facts.Assigned.Shares)
	same(t, amount("2"), run.Amount)
	same(t, map[string]string{"sharded": "0.666667"}, f.gpuHoursByModel("shared-gpus"))
	f.verify()
}

func TestSharesAreReadFromSacctsJSON(t *testing.T) {
	f := open(t)
	f.publish(sharedGPUs())
	f.importText("shared-gpus", `{"jobs":[{"job_id":4,"user":"ann","partition":"gpu","nodes":"sharded1","state":{"current":"COMPLETED"},
		"time":{"start":1741017600,"end":1741021200,"elapsed":3600},"tres":{"allocated":[{"type":"cpu","name":null,"count":1},
		{"type":"node","name":null,"count":1},{"type":"gres","name":"shard","count":3},{"type":"gres","name":"shard:a100","count":3}]}}]}`)
	same(t, amount("3"), f.all("shared-gpus")[0].Amount)
	same(t, map[string]string{"sharded": "1"}, f.gpuHoursByModel("shared-gpus"))
}

func TestTheIdlePartOfAnExclusiveRunLeavesOutTheSliceThatItAskedFor(t *testing.T) {
	s := sharedGPUs()
	s.Models[2].GPUs = []job.GPUCount{{Type: "a100", Count: 1}, {Type: "small", Count: 7}}
	s.Rates[0].Terms = []site.Term{{Resource: site.GPU, GPUType: "a100", Price: amount("7")}, {Resource: site.GPU, GPUType: "small", Price: amount("1")}}
	run := factsOf(sacctHeader + sacctHour(1, "gpu||sliced1|cpu=32,gres/gpu=8,mem=1G,node=1|cpu=1,gres/gpu=1,gres/gpu:small=1,mem=1G,node=1"))[0]
	charged, _ := usage.Price(s, &run)
	same(t, []job.Amount{amount("14"), amount("13"), amount("2")}, []job.Amount{charged.Amount, charged.Idle, charged.HeldCards()})
}
