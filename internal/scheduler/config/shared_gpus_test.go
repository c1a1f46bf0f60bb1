package config_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// sharing makes a site of shared-gpus.conf, with each text in it replaced by the next.
func sharing(t *testing.T, replacements ...string) *site.Site {
	conf := captured("shared-gpus.conf")
	return made(t, file{conf.name, strings.NewReplacer(replacements...).Replace(conf.text)}).Site
}

func anHourOf(s *site.Site, args string) *estimate.Check {
	c := estimate.Source(s, job.Source{Args: strings.Fields("-t 60 " + args)}, time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC))
	return &c
}

// outcome reads "refused", or the price, any range and the GPU-hours.
func outcome(c *estimate.Check) string {
	text := "refused"
	if c.OK() {
		text = c.Cost.Total.String()
		if c.Cost.Varies() {
			text += " (" + c.Cost.Min.String() + " to " + c.Cost.Max.String() + ")"
		}
		text += " for " + c.GPUHours().String()
	}
	if c.Has(job.CodeUncertain) {
		text += ", uncertain"
	}
	return text
}

// The prices of shares, and which jobs never ran, were recorded on Slurm 22.05.8, as was the order in which it gives out
// untyped GPUs. The prices of MIG slices, the ranges and the GPU-hours are arithmetic.
func TestSharesAreGivenAndBilledAsSlurmDid(t *testing.T) {
	s := sharing(t)
	for args, want := range map[string]string{
		"--gres=shard":                      "11 for 0.25",
		"--gres=shard:4":                    "41 for 1",
		"--gres=shard:5":                    "refused",
		"--gres=shard:17":                   "refused",
		"--gres=shard:0":                    "1 for 0",
		"--gres=shard:a100:2":               "21 for 0.5",
		"--gres=shard:2,gpu:1":              "refused",
		"--gres=shard:2 --gpus=1":           "refused",
		"--gres=shard:2,gpu:0":              "21 for 0.5",
		"--gres=shard:2,mps:10":             "refused",
		"--gres=shard:2,shard:3":            "31 for 0.75",
		"--gres=shard:2 --exclusive":        "refused",
		"--gres=gpu:1 --exclusive":          "432 for 4",
		"--gres=shard:2 -N2":                "42 for 1",
		"--gres=shard:2 -n 40":              "80 for 1",
		"--gres=shard:2 --mem-per-gpu=2G":   "refused",
		"--gres=shard:2 --cpus-per-gpu=2":   "refused",
		"--gres=shard:2 --ntasks-per-gpu=2": "refused",
		"--gres=shard:2 --gpu-freq=high":    "refused",
		"-p d --gres=shard:2":               "21 for 0.5",
		"-p mig --gres=shard:2":             "refused",
		"-p t --gres=shard:2":               "2021 for 0.5",
		"-p t --gres=shard:v100:2":          "refused",
		"-p m --gres=mps:50 -N2":            "102 for 1",
		"-p m --gres=mps:v100:50":           "51 for 0.5",
		"-p m --gres=mps:150":               "refused",
		"-p m --gres=mps:50 --exclusive":    "refused",
		"-p x --gres=shard:v100:2":          "21 for 0.5",
		"-p x --gres=shard:6":               "refused",
		"-p mig --gres=gpu:1g.10gb:7":       "71 for 1",
		"-p mig --gres=gpu:1":               "11 (11 to 71) for 0.142857",
		"-p mig --gres=gpu:8":               "141 (141 to 261) for 2",
		"-p mixed --gres=gpu:3":             "171 (31 to 171) for 2.428571",
		"-p mixed --gres=gpu:1 --exclusive": "302 for 3.857143",
	} {
		if got := outcome(anHourOf(s, args)); got != want {
			t.Errorf("%s: %s, want %s", args, got, want)
		}
	}
}

// These follow the source of Slurm 23.11 and later.
func TestSharesForEachTaskAndOverSeveralGPUs(t *testing.T) {
	single, spanning := sharing(t), sharing(t, "CR_Core_Memory", "CR_Core_Memory,MULTIPLE_SHARING_GRES_PJ")
	for args, want := range map[string][2]string{
		"-N1 --gres=shard:12":                             {"refused", "121 for 3"},
		"-N1 --gres=shard:17":                             {"refused", "refused"},
		"-N1 -n2 --tres-per-task=cpu=2,gres/shard=2":      {"44 for 1", "44 for 1"},
		"-N1 -n4 --tres-per-task=gres/shard:a100=3":       {"refused", "124 for 3"},
		"-N1 -n5 --tres-per-task=gres/shard=3":            {"refused", "refused"},
		"-N1 --gres=shard:2 --exclusive":                  {"refused", "192 for 4, uncertain"},
		"-N1 -n1 --tres-per-task=gres/shard=1,gres/gpu=1": {"refused", "refused"},
	} {
		same(t, want, [2]string{outcome(anHourOf(single, args)), outcome(anHourOf(spanning, args))})
	}
}

func TestSharesThatASiteDoesNotDescribeAreUncertain(t *testing.T) {
	s := sharing(t, ",shard:16", "", ",shard:a100:16", "", ",shard:12", "", ",mps:200", "")
	same(t, "1 for 0, uncertain", outcome(anHourOf(s, "--gres=shard:2")))
}

func TestATypedWeightOnUntypedSharesIsUncertain(t *testing.T) {
	s := sharing(t, "shard:a100:16", "shard:16")
	same(t, "2021 for 0.5, uncertain", outcome(anHourOf(s, "-p t --gres=shard:2")))
	same(t, "21 for 0.5", outcome(anHourOf(s, "-p s --gres=shard:2")))
}

func TestFixesOfSharesRewriteOnlyWhatIsAtFault(t *testing.T) {
	s := sharing(t)
	for before, after := range map[string]string{
		"--gres=shards=2":                       "--gres=shard:2",
		"--gres=shard:A100:2":                   "--gres=shard:a100:2",
		"--gres=shard:2 --cpus-per-gpu=2":       "--gres=shard:2",
		"--gres=shard:2 --exclusive":            "--gres=shard:2",
		"--tres-per-task=gres/shard:A100=2 -n1": "--tres-per-task=gres/shard:a100=2 -n1",
		"--gres=shard:6":                        "--gres=shard:6", // Only its user can give up shards.
	} {
		fixed, _ := anHourOf(s, before).Fixed()
		same(t, "-t 60 "+after, strings.Join(fixed.Source.Args, " "))
	}
}

func TestSharesAreWrittenBackIntoSlurmConf(t *testing.T) {
	want := sharing(t)
	a, _ := config.Commands(nil, want)
	lines, _ := job.First(a.Steps, func(step setting.Step) bool { return step.Action == setting.AddLines })
	got := made(t, file{"slurm.conf", strings.Join(lines.Lines, "\n")}).Site
	pools := func(m site.Model) []site.SharePool { return m.SharePools() }
	same(t, job.Each(want.Models, pools), job.Each(got.Models, pools))
	same(t, want.Rates, got.Rates)
}

func TestAMIGSliceKnowsItsPartOfACard(t *testing.T) {
	type part struct {
		Slices, PerCard int
		Status          site.Status
	}
	for gres, want := range map[string]part{
		"gpu:nvidia_h100_80gb_hbm3_2g.20gb:3": {2, 7, site.Documented},
		"gpu:1g.10gb:7,gpu:a100:3":            {1, 7, site.Documented},
		"gpu:3g.20gb:2":                       {3, 7, site.Documented},
		"gpu:a30_2g.12gb:2":                   {2, 4, site.Documented},
		"gpu:1g.6gb:4":                        {1, 4, site.Assumed},
		"gpu:1g.10gb+me:1":                    {1, 7, site.Assumed},
		"gpu:a100_80gb:1":                     {1, 1, site.Documented},
		"gpu:v100-16g:1":                      {1, 1, site.Documented},
	} {
		s := made(t, file{"slurm.conf", "NodeName=n1 CPUs=8 RealMemory=8000 Gres=" + gres + "\nPartitionName=p Nodes=n1\n"}).Site
		got := part{Status: s.Statuses.Of("gpu_types", s.GPUTypes[0].Name, "slices_per_card")}
		got.Slices, got.PerCard = s.GPUTypes[0].Fraction()
		if got != want {
			t.Errorf("%s: %v, want %v", gres, got, want)
		}
	}
}

func TestARunIsChargedForItsSharesAndCanBeAskedForAgain(t *testing.T) {
	s := sharing(t)
	for _, c := range []struct {
		queue, hosts  string
		shares        job.GPUShares
		amount, cards string
		again         job.GPUShares
	}{
		{"s", "s1", job.GPUShares{Kind: job.Shard, Count: 3}, "32", "0.75", job.GPUShares{Kind: job.Shard, Count: 3}},
		{"t", "t1", job.GPUShares{Kind: job.Shard, Type: "a100", Count: 1}, "1012", "0.25", job.GPUShares{Kind: job.Shard, Type: "a100", Count: 1}},
		{"m", "m[1-2]", job.GPUShares{Kind: job.MPS, Count: 60}, "62", "0.6", job.GPUShares{Kind: job.MPS, Count: 30}},
		{"x", "x1", job.GPUShares{Kind: job.Shard, Count: 2}, "22", "0.5", job.GPUShares{Kind: job.Shard, Count: 2}},
	} {
		given := job.Allotment{Nodes: 1 + strings.Count(c.hosts, "["), Resources: job.Resources{CPUs: 2, Mem: job.GiB}, Shares: []job.GPUShares{c.shares}}
		run := job.Run{ID: "1", Queue: c.queue, NodeList: c.hosts, Elapsed: job.Some(time.Hour), Asked: given, Assigned: given}
		charged, _ := usage.Price(s, &run)
		same(t, [2]string{c.amount, c.cards}, [2]string{charged.Amount.String(), charged.HeldCards().String()})
		request, _ := scheduler.For(s).RequestOf(&run)
		same(t, c.again, request.Slurm.Shares)
	}
}
