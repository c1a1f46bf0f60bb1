package usage_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func cases(name string) [][]string {
	var rows [][]string
	for line := range strings.Lines(string(must(os.ReadFile("testdata/" + name)))) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows[1:]
}

// The cases are what a real OpenPBS gave each request, with the price that its estimate must have.
func TestTheEstimateIsTheBillOnPBS(t *testing.T) {
	f, rows, logs := open(t), cases("exec_vnode.tsv"), map[string]string{}
	for i, c := range rows {
		logs[c[1]] += pbsJob{id: i, queue: c[2], selected: c[3], place: c[4], vnodes: c[5]}.String()
	}
	checked := 0
	for siteID, log := range logs {
		must(f.ImportFile(t.Context(), usage.Import{Site: siteID, OwnServers: []string{"pbspl4"}}, "test", strings.NewReader(log)))
		for _, run := range f.all(siteID) {
			c := rows[must(strconv.Atoi(run.Facts.ID))]
			// Imperial counts a GPU-hour for each GPU held.
			price := strings.Replace(c[7], "-", c[6], 1)
			if checked++; !run.Amount.Equal(amount(price)) || strconv.Itoa(run.HeldGPUs.Value) != c[6] {
				t.Errorf("%s is charged %s for %d GPUs, want %s for %s. %s", c[0], run.Amount, run.HeldGPUs.Value, price, c[6], run.Reason)
			}
		}
	}
	same(t, 270, checked)
}

func TestTheEstimateIsTheBillOnSlurm(t *testing.T) {
	f, rows, table := open(t), cases("alloc_tres.tsv"), sacctHeader
	for i, c := range rows {
		table += sacctHour(i, c[1]+"|normal||"+c[2]+"|")
	}
	report := f.importText("slurm-lab", table)
	same(t, 509, report.Imported)
	same(t, 0, report.Flagged)
	for _, run := range f.all("slurm-lab") {
		if c := rows[must(strconv.Atoi(run.Facts.ID))]; !run.Priced() || !run.Amount.Equal(amount(c[3])) {
			t.Errorf("%s is charged %s, want %s. %s", c[0], run.Amount, c[3], run.Reason)
		}
	}
}

func factsOf(content string) []job.Run {
	var runs []job.Run
	err := must(accounting.Open(strings.NewReader(content))).Read(time.UTC, func(e *record.Entry) error {
		if e.Kind == record.Finished {
			runs = append(runs, e.Run)
		}
		return nil
	})
	return must(runs, err)
}

func TestARunIsChargedForWhatItHeldOrNotAtAll(t *testing.T) {
	slurm := func(rest string) string { return sacctHeader + sacctHour(1, rest) }
	priced := func(model string, gpus int, unit, charged, idle string) usage.Charge {
		return usage.Charge{Model: model, HeldGPUs: job.Some(gpus), Unit: unit, Amount: amount(charged), Idle: amount(idle)}
	}
	ratePerModel := func(s *site.Site) {
		s.Rates = []site.Rate{
			{Model: "l4", Terms: []site.Term{{Resource: site.CPU, Price: job.Whole(1)}}},
			{Model: "a100", Terms: []site.Term{{Resource: site.CPU, Price: job.Whole(2)}}},
		}
	}
	const lab, hours = "slurm-lab", "billing-hours"
	for name, c := range map[string]struct {
		site   string
		change func(*site.Site)
		record string
		want   usage.Charge
	}{
		"exclhost pays for three GPUs that it did not ask for": {
			"cabeus", nil, pbsJob{place: "scatter:exclhost"}.String(), priced("mil_a100", 4, "SBU", "37.86", "28.395"),
		},
		"a node that makes a job exclusive is held whole": {
			"cabeus", nil, pbsJob{vnodes: "(cab01[0]:ngpus=1)+(cab01[1])+(cab02[0]:ngpus=1)"}.String(), priced("mil_a100", 5, "SBU", "47.325", "28.395"),
		},
		"a node recorded as one vnode still has four under excl": {
			"cabeus", nil, pbsJob{place: "excl", vnodes: "(cab01:ncpus=48:ngpus=1)"}.String(), priced("mil_a100", 3, "SBU", "28.395", "18.93"),
		},
		"an unlisted host takes its model from the request": {
			"cabeus", nil, pbsJob{vnodes: "(r9n1[0]:ngpus=1)"}.String(), priced("mil_a100", 1, "SBU", "9.465", "0"),
		},
		"a reservation's queue has the model's rate": {
			"cabeus", nil, pbsJob{queue: "R123"}.String(), priced("mil_a100", 1, "SBU", "9.465", "0"),
		},
		"an unknown model has no price": {
			"cabeus", nil, pbsJob{vnodes: "(r9n1:ngpus=1)", selected: "1:model=b200"}.String(), usage.Charge{Cause: usage.NoModel},
		},
		"more GPUs than the model has": {
			"cabeus", nil, pbsJob{vnodes: "(cab01:ngpus=8)"}.String(), usage.Charge{Model: "mil_a100", Cause: usage.NoModel},
		},
		"two models of one price need no choice": {
			"imperial", nil, pbsJob{queue: "gpu72", vnodes: "(cx3-1:ngpus=2)", selected: "1:ngpus=2:gpu_type=RTX6000"}.String(), priced("", 2, "GPU-hours", "2", "0"),
		},
		"a waived node failure is free": {
			"cabeus", func(s *site.Site) { s.Charging.WaiveNodeFailure = true }, pbsJob{status: -14}.String(), priced("mil_a100", 1, "SBU", "0", "0"),
		},
		"an exclusive Slurm job pays 40 for each idle A100": {
			lab, nil, slurm("gpu|normal|a100-3|billing=239,cpu=64,gres/gpu:a100=4,mem=62.50G,node=1|cpu=1,gres/gpu=1,node=1"), priced("a100", 4, hours, "239", "120"),
		},
		"GPUs without a type take it from their host": {
			lab, nil, slurm("gpu|normal|l4-1|cpu=2,gres/gpu=1,node=1|"), priced("l4", 1, hours, "12", "0"),
		},
		"GPUs without a type or a host could be either": {
			lab, nil, slurm("gpu|normal||cpu=2,gres/gpu=1,node=1|"), usage.Charge{Cause: usage.NoModel},
		},
		"a slice is not the whole GPU": {
			lab, nil, slurm("gpu|normal|a100-1|cpu=2,gres/gpu:1g.10gb=1,gres/gpu=1,node=1|"), usage.Charge{Model: "a100", Cause: usage.NoModel},
		},
		"two models under one rate": {
			lab, nil, slurm("gpu|normal|a100-1,l4-2|cpu=4,gres/gpu:a100=1,gres/gpu:l4=1,mem=4G,node=2|"), priced("a100+l4", 2, hours, "55", "0"),
		},
		"two models under two rates, divided who knows how": {
			lab, ratePerModel, slurm("gpu|normal|a100-1,l4-2|cpu=20,node=2|"), usage.Charge{Cause: usage.NoModel},
		},
		"two whole nodes under two rates": {
			lab, ratePerModel, slurm("gpu|normal|a100-1,l4-2|cpu=80,node=2|"), priced("a100+l4", 0, hours, "144", "0"),
		},
		"a model without a rate":                    {lab, ratePerModel, slurm("smt|normal|smt1|cpu=2,node=1|"), usage.Charge{Model: "smt", Cause: usage.NoRate}},
		"an unknown queue, where rates go by queue": {lab, nil, slurm("new|normal|smt1|cpu=2,node=1|"), usage.Charge{Cause: usage.NoRate}},
		"no QoS, where one has a factor": {
			lab, func(s *site.Site) { s.QoS[3].Billing.Factor = new(amount("0.5")) }, slurm("smt||smt1|cpu=2,node=1|"), usage.Charge{Cause: usage.Incomplete},
		},
		"a factor changes the charge and not Slurm's billing": {
			lab, func(s *site.Site) { s.QoS[3].Billing.Factor = new(amount("0.5")) }, slurm("smt|lowprio|smt1|billing=6,cpu=6,node=1|"), priced("smt", 0, hours, "3", "0"),
		},
		"a queue that bills whole nodes": {
			lab, func(s *site.Site) { s.Queues[2].Billing.WholeNodes = true }, slurm("prorata|normal|v100-[1-2]|cpu=2,gres/gpu=2,node=2|"), priced("v100", 8, hours, "8", "6"),
		},
		"unrecorded GPUs are unknown, not zero": {
			lab, func(s *site.Site) { s.Charging.GPUsNotRecorded = true }, slurm("gpu|normal|l4-1|cpu=2,node=1|"), usage.Charge{Model: "l4", Cause: usage.GPUsUnknown},
		},
		"unrecorded GPUs do not matter to a rate for CPUs": {
			"sciencecluster", func(s *site.Site) { s.Charging.GPUsNotRecorded = true }, slurm("standard|normal|l4-1|cpu=2,node=1|"),
			usage.Charge{Model: "l4", Unit: "CPU-hours", Amount: amount("2")},
		},
		"billing that disagrees is flagged, and the portal's rate stands": {
			lab, nil, slurm("smt|normal|smt1|billing=6,cpu=6,mem=10G,node=1|"),
			usage.Charge{Model: "smt", HeldGPUs: job.Some(0), Unit: hours, Amount: amount("8"), ExpectedBilling: job.Some(8)},
		},
		"billing that only counts CPUs is no price to disagree with": {
			"cirrus", nil, slurm("gpu-cascade|gpu|cascade1|billing=20,cpu=20,gres/gpu=2,node=1|"), priced("cascade", 2, "GPU-hours", "2", "0"),
		},
		"a record without resources": {lab, nil, slurm("smt|normal|smt1||"), usage.Charge{Cause: usage.Incomplete}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := usage.Price(siteFile(c.site, c.change), &factsOf(c.record)[0])
			same(t, c.want.Priced(), got.Reason == "")
			got.Reason = ""
			same(t, c.want, got)
		})
	}
}
