package estimate_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

func TestEachSharingHasItsPrice(t *testing.T) {
	const hour = "1:00:00"
	for _, c := range []struct {
		site, args string
		want       []string
	}{
		{"cabeus", a100("gpu_normal", hour, "1:ncpus=16:ngpus=1:mem=60GB", "free"), []string{"9.465", "9.465", "37.86"}},
		{"cabeus", a100("gpu_normal", hour, "1:ncpus=16:ngpus=4:mem=60GB", "excl"), []string{"37.86", "37.86", "37.86"}},
		{"cabeus", a100("gpu_normal", hour, "1:ncpus=24:ngpus=1:mem=60GB", "exclhost"), []string{"9.465", "18.93", "37.86"}},
		{"cabeus", a100("gpu_normal", hour, "1:ncpus=4:ngpus=1:mem=300GB", "shared"), []string{"9.465", "28.395", "37.86"}},
		{"cabeus", a100("gpu_normal", hour, "2:ncpus=36:ngpus=2:mem=240GB", "scatter"), []string{"37.86", "56.79", "75.72"}},
		{"cabeus", "-q gpu_long -l walltime=100:00:00 -l select=2:model=gh200", []string{"3668", "3668", "3668"}},
		{"imperial", "-l walltime=3:00:00 -l select=1:ngpus=2:gpu_type=RTX6000", []string{"6", "24", "24"}},
		{"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 2:00:00 --gres=gpu:1", []string{"2", "8"}},
		{"sciencecluster", "-t 60 -c 5", []string{"6", "64"}},
		{"sciencecluster", "-t 60 -c 4 --hint=nomultithread", []string{"8", "64"}},
	} {
		e := check(t, c.site, c.args)
		var got []string
		for _, v := range e.Variants() {
			got = append(got, v.Cost.Total.String())
			if v.Chosen && !v.Cost.Total.Equal(e.Cost.Total) {
				t.Errorf("%s: %s is marked as chosen", c.args, v.Title)
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", c.args, diff)
		}
	}
}

func TestAnUltraServerCostsItsListedPrice(t *testing.T) {
	wantTotal(t, check(t, "aws-pcs", "-N 18 --exclusive --gres=gpu:4 -t 60").Estimate, "761.904")
}

func TestAnArrayIsRoundedOnceForEachTask(t *testing.T) {
	// One second of one GPU is 0.00262916…, which is charged as 0.002629.
	e := check(t, "cabeus", a100("gpu_normal", "0:00:01", "1", "free")+" -J 1-1000").Estimate
	wantTotal(t, e, "2.629")
	wantText(t, e.Arithmetic()[0], "1 GPU held × 9.465 SBU per GPU-hour × 1 s × 1,000 jobs")
}

func TestAnOpenChargingRuleGivesTheOtherFigure(t *testing.T) {
	for place, other := range map[string]string{"shared": "18.93 SBU", "excl": "37.86 SBU"} {
		args := a100("gpu_normal", "1:00:00", "1:ncpus=24:ngpus=1", place)
		e := check(t, "cabeus", args).Estimate
		wantText(t, finding(t, e, estimate.CodeOpenChargingRule).Message, other)

		confirmed := load(t, "cabeus")
		confirmed.Statuses = nil
		if e := estimate.Source(confirmed, source(args), monday); e.Has(estimate.CodeOpenChargingRule) {
			t.Errorf("%s: a confirmed rule is called open", place)
		}
	}
	if e := check(t, "cabeus", a100("gpu_normal", "1:00:00", "1:ngpus=4", "excl")); e.Has(estimate.CodeOpenChargingRule) {
		t.Error("a price that both rules agree on is called open")
	}
}

func TestAJobThatMayLandOnDearerNodesGetsARange(t *testing.T) {
	s := load(t, "imperial")
	s.Rates = append(s.Rates, site.Rate{Model: "rome", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(3)}}})
	c := estimate.Source(s, source("-l walltime=2:00:00 -l select=1:ngpus=1:gpu_type=RTX6000"), monday)
	wantTotal(t, c.Estimate, "2")
	wantText(t, finding(t, c.Estimate, estimate.CodePriceRange).Message, "from 2 to 6 GPU-hours")
	if cost := c.Report(false, nil).Cost; cost.TotalMin.String() != "2" || cost.TotalMax.String() != "6" {
		t.Errorf("the report's range is %s to %s, want 2 to 6", cost.TotalMin, cost.TotalMax)
	}
}

func TestAPlacedJobWithNoRateOrTimeLimitHasAWarningAndNoCost(t *testing.T) {
	unpriced := load(t, "imperial")
	unpriced.Rates = nil
	for code, c := range map[job.Code]estimate.Check{
		estimate.CodeNoRate:      estimate.Source(unpriced, source(imperialHead), monday),
		estimate.CodeNoTimeLimit: check(t, "aws-pcs", "--exclusive --gres=gpu:4"),
	} {
		if f := finding(t, c.Estimate, code); f.Severity != job.Warning || !c.OK() || c.Placement == nil || c.Cost != nil {
			t.Errorf("%s: severity %s, ok %v, placement %v, cost %v", code, f.Severity, c.OK(), c.Placement, c.Cost)
		}
	}
}

func TestNotesSayWhatAPriceRestsOn(t *testing.T) {
	for _, c := range []struct {
		site, args string
		code       job.Code
		says       string
	}{
		{"imperial", "-l select=1:ngpus=1:gpu_type=RTX6000", estimate.CodeDefaultWalltime, "72 h"},
		{"imperial", "-l select=1:ngpus=2:gpu_type=RTX6000", estimate.CodeSiteNotice, "written to use them"},
		{"cabeus", a100("gpu_normal", "1:00:00", "1:mem=501gb", "free"), estimate.CodeSiteNotice, "500 GB"},
		{"cabeus", "-q gpu_wide -l select=40:model=gh200", estimate.CodeUnknownLimit, "gpu_wide@pbs05a"},
		{"sciencecluster", "-t 60 --gpus=H100:1", estimate.CodeAssumedHardware, "GPU count"},
		{"sciencecluster", "-t 60 -N 2", estimate.CodeSiteNotice, "Supercomputer"},
		{"aws-pcs", "-t 60 --exclusive", estimate.CodeUnconfirmedRate, "reported"},
	} {
		wantText(t, finding(t, check(t, c.site, c.args).Estimate, c.code).Message, c.says)
	}
	if e := check(t, "cabeus", a100("gpu_normal", "1:00:00", "1:ncpus=64:ngpus=4:mem=500gb", "excl")); len(e.Findings) > 0 {
		t.Errorf("a plain full-node job has findings:\n%s", describe(e.Estimate))
	}
}

func TestIdleGPUsAreTracedToTheirCause(t *testing.T) {
	for cause, args := range map[string]string{
		"2 GPUs and use 1. Your 24 cores reach into 2 vnodes":         a100("gpu_normal", "1:00:00", "1:ncpus=24", "excl"),
		"3 GPUs and use 1. Your 300 GB of memory reach into 3 vnodes": a100("gpu_normal", "1:00:00", "1:mem=300gb", "excl"),
		"4 GPUs and use 1. An exclusive job holds whole nodes":        a100("gpu_normal", "1:00:00", "1", "exclhost"),
	} {
		wantText(t, finding(t, check(t, "cabeus", args).Estimate, estimate.CodeIdleGPUs).Message, cause)
	}
}

func TestThePriceNamesTheResourceThatDrivesIt(t *testing.T) {
	for _, c := range []struct{ site, args, says string }{
		{"cabeus", a100("gpu_normal", "1:00:00", "1:ncpus=24", "shared"), "counts GPUs alone"},
		{"cabeus", a100("gpu_normal", "1:00:00", "1:ncpus=24", "excl"), "driven up by its cores"},
		{"examples/sites/gadi.yaml", "-q gpuvolta -l walltime=5:00:00 -l ncpus=12,ngpus=1,mem=380gb", "goes by memory"},
		{lab, "-p gpu -t 60 --gres=gpu:a100:1 -c 8", "largest part of the price is for GPUs"},
	} {
		e := check(t, c.site, c.args)
		wantText(t, e.Driver(), c.says)
	}
}

func TestLikelyCostsAndBudgetsFollowFromThePrice(t *testing.T) {
	e := check(t, "cabeus", a100("gpu_normal", "8:00:00", "1:ngpus=4", "free")+" -J 1-2")
	jobs, _ := e.JobsFor(job.Whole(1000))
	got := []string{e.CostFor(30 * time.Minute).String(), e.CostFor(9 * time.Hour).String(), jobs.String(), e.GPUHours().String()}
	if diff := cmp.Diff([]string{"37.86", "605.76", "3", "64"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnUndecidedUsageFactorGivesTheOtherFigure(t *testing.T) {
	s := load(t, scavenging)
	high := estimate.Source(s, source("-c 3 -t 60 --qos=high"), monday)
	wantTotal(t, high.Estimate, "3")
	wantText(t, finding(t, high.Estimate, estimate.CodeOpenChargingRule).Message, "It would cost 6 SU", "UsageFactor of 2")
	if faults(high.Estimate) != nil {
		t.Error(describe(high.Estimate))
	}
	s.QoSNamed("high").Billing.Factor = s.QoSNamed("high").UndecidedFactor
	for _, args := range []string{"-c 3 -t 60 --qos=high", "-c 6 -t 60"} {
		decided := estimate.Source(s, source(args), monday)
		wantTotal(t, decided.Estimate, "6")
		if decided.Has(estimate.CodeOpenChargingRule) {
			t.Errorf("%s: %s", args, describe(decided.Estimate))
		}
	}
}
