package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

const selection = "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"

// limited makes a site of limits.conf and its QoS, with each text in them replaced by the next.
func limited(t *testing.T, replacements ...string) *site.Site {
	conf, qos, replacer := captured("limits.conf"), captured("limits-qos.txt"), strings.NewReplacer(replacements...)
	return made(t, file{conf.name, replacer.Replace(conf.text)}, file{qos.name, replacer.Replace(qos.text)}).Site
}

// fate reads "never", or the job's partition, time and billing.
func fate(e *estimate.Estimate) string {
	text := "never"
	if e.OK() {
		text = fmt.Sprintf("%s, %s at %s", e.Destination.Queue.Name, job.FormatDuration(e.Walltime.Value), e.Cost.PerHour())
	}
	if e.Has(job.CodeUncertain) {
		text += ", uncertain"
	}
	return text
}

func wantFates(t *testing.T, s *site.Site, fates map[string]string) {
	t.Helper()
	for args, want := range fates {
		c := submitted(s, args)
		if got := fate(&c.Estimate); got != want {
			t.Errorf("%s: %s, want %s\n%v", args, got, want, c.Findings)
		}
	}
}

// The fates in the next three tests were recorded on Slurm 22.05.8.
func TestALimitCountsWhatSlurmCounts(t *testing.T) {
	wantFates(t, limited(t), map[string]string{
		"-q gpu1 --exclusive":               "never",
		"-q typed --gres=gpu:2":             "main, 24 h at 2",
		"-q typed --gres=gpu:a100:2":        "never",
		"-q typed --gres=gpu:1 --exclusive": "never",
		"-q mingpu --exclusive":             "main, 24 h at 64",
		"-q mingpudeny --exclusive":         "never",
		"-q cpu5 -c5":                       "never",
		"-q mincpu -c5":                     "main, 24 h at 6",
		"-q mincpudeny -c5":                 "never",
		"-q minmemdeny -c1":                 "never",
		"-q mem -c5":                        "never",
		"-q mem --mem=0":                    "never",
		"-q billing -c5":                    "main, 24 h at 6",
		"-q billing --exclusive":            "never",
		"-q pernode -N2 -n8":                "main, 24 h at 8",
		"-q pernode -n8":                    "never",
		"-q minutes -c2 -t60":               "main, 1 h at 2",
		"-q minutes -c1 -t61":               "never",
		"-q minutes -c2":                    "never",
		"-p fraction -c50":                  "fraction, 24 h at 28",
		"-p suffix -c2":                     "suffix, 24 h at 500",
	})
}

func TestLimitsShapeAJobsTimeAndNodes(t *testing.T) {
	wantFates(t, limited(t), map[string]string{
		"-q long":                 "never",
		"-q lifts -t 3-0":         "main, 72 h at 2",
		"-q lifts":                "main, 24 h at 2",
		"-q node2 -N1-4":          "main, 24 h at 4",
		"-p wide":                 "wide, 24 h at 4",
		"-p wide -c4":             "wide, 24 h at 8",
		"-p wide -N1":             "never",
		"-p wide -N1-3":           "never",
		"-p wide -N2-4":           "never",
		"-p wide -q lifts -N4":    "wide, 24 h at 8",
		"-p wide -q lifts -n 256": "never",
	})
	wantFates(t, limited(t, "associations,limits,qos", "associations"), map[string]string{
		"-q long":                  "main, 24 h at 2",
		"-q nosuch":                "main, 24 h at 2",
		"-q lifts -t 3-0":          "main, 72 h at 2",
		"-q gpu1deny --gres=gpu:2": "main, 24 h at 2",
	})
}

func TestAListRunsInTheFirstPartitionThatAllowsTheJob(t *testing.T) {
	const inMain = "main, 24 h at 2"
	wantFates(t, limited(t), map[string]string{
		"-p main,brief":               inMain,
		"-p brief,main":               "brief, 30 min at 2",
		"-p main,upper":               "upper, 10 min at 2",
		"-p brief,upper":              "upper, 30 min at 2",
		"-p main,favoured":            inMain + ", uncertain",
		"-p small,main --gres=gpu:1":  inMain,
		"-p down,main":                inMain,
		"-p drained,main":             inMain,
		"-p capped,main --gres=gpu:2": inMain,
		"-p main,strict --gres=gpu:2": "never",
		"-p main,root":                "never",
		"-p main,small -N3 -t10":      "never",
		"-p main,small -t100":         "never",
		"-p picky,main":               "never",
		"-p denying,main -A physics":  "never",
		"-p wide,main":                "never",
		"-p main,wide":                "never",
	})
	eitherWay := map[string]string{
		"-p main,small -N3 -t10":     "main, 10 min at 6",
		"-p main,small -t100":        "main, 1 h 40 min at 2",
		"-p picky,main":              inMain,
		"-p picky":                   "never",
		"-p denying,main -A physics": inMain,
		"-p denying -A physics":      "never",
	}
	one, none := limited(t, "Limits=ALL", "Limits=ANY"), limited(t, "EnforcePartLimits=ALL", "")
	wantFates(t, one, eitherWay)
	wantFates(t, none, eitherWay)
	wantFates(t, one, map[string]string{"-p main,root": "never"})
	wantFates(t, none, map[string]string{"-p main,root": inMain, "-p root,main": "never", "-p wide,main": inMain, "-p main,strict --gres=gpu:2": "never"})
}

func TestEachLimitComesFromTheFirstQoSThatSetsIt(t *testing.T) {
	wantFates(t, limited(t), map[string]string{
		"-p capped -q gpu4 --gres=gpu:2":     "never",
		"-p capped -q over --gres=gpu:2":     "capped, 24 h at 2",
		"-p capped -q nogpu --gres=gpu:1":    "capped, 24 h at 2",
		"-p capped -q cpu5 --gres=gpu:1 -c6": "never",
		"-q nogpu --gres=gpu:1":              "never",
		"-q few --array=1-3":                 "main, 24 h at 2",
		"-q few --array=1-4":                 "never",
		"-q minutesdeny -c4":                 "main, 24 h at 4, uncertain",
	})
}

func TestASiteThatDoesNotFollowSlurmsOrderKeepsBothLimits(t *testing.T) {
	s := limited(t)
	s.Rules.LimitsShapeJobs, s.Rules.EnforcePartLimits = false, ""
	wantFates(t, s, map[string]string{
		"-p main,picky":       "main, 24 h at 2, uncertain",
		"-p main,small -t100": "never",
		"-q long":             "main, 24 h at 2",
		"-p wide":             "never",
		"-q node2 -N1-4":      "never",
		"-p main,brief":       "main, 24 h at 2, uncertain",
	})
}

func TestAPartitionWhoseQoSAllowsNoJobsRefusesAListOnlyIfThatIsCheckedAtSubmission(t *testing.T) {
	for heading, want := range map[string]string{"MaxSubmitPA": "never", "GrpJobs": "main, 24 h at 2"} {
		s := limited(t, "MaxSubmitPA", heading, "gpu1||1.000000|gres/gpu=1|||||", "gpu1||1.000000|||||0|")
		wantFates(t, s, map[string]string{"-p capped": "never", "-p capped,main": want})
	}
}

func TestAListIsCheckedAtSubmissionByTheWeightsOfItsFirstPartition(t *testing.T) {
	s := limited(t, "gpu1deny|DenyOnLimit|1.000000|gres/gpu=1", "gpu1deny|DenyOnLimit|1.000000|billing=100")
	wantFates(t, s, map[string]string{"-p strict,suffix --gres=gpu:1": "strict, 24 h at 2", "-p suffix,strict --gres=gpu:1": "never"})
}

func TestALimitOnBillingCountsATypedWeightOnlyForAJobThatNamesTheType(t *testing.T) {
	wantFates(t, limited(t, `"CPU=1"`, `"CPU=1,GRES/gpu:a100=9"`), map[string]string{
		"-q billing --gres=gpu:1": "main, 24 h at 11", "-q billing --gres=gpu:a100:1": "never",
	})
}

func TestTheOtherPartitionsOfAListWidenThePrice(t *testing.T) {
	cost := submitted(limited(t), "-p main,fraction,suffix -c10 -t60").Cost
	// 10 × 0.58 is cut to 5, and 10,000 MB at 0.25 is 2,500.
	same(t, []string{"10", "5", "2500"}, []string{cost.Total.String(), cost.Min.String(), cost.Max.String()})
}

func TestAClosedPartitionHandsItsJobsToItsAlternate(t *testing.T) {
	wantFates(t, limited(t, "State=DRAIN", "State=DRAIN Alternate=brief"), map[string]string{"-p drained": "brief, 30 min at 2"})
	wantFates(t, limited(t, "State=DRAIN", "State=DRAIN Alternate=drained"), map[string]string{"-p drained": "never"})
}

func TestNoOneIsSentUnaskedToAPartitionThatIsNotOpenToAll(t *testing.T) {
	for restriction, named := range map[string]string{
		"State=DOWN": "never", "State=DRAIN": "never", "State=INACTIVE": "never", "RootOnly=YES": "never", "ReqResv=YES": "never",
		"Hidden=YES": "admin, 1 h at 1", "AllowGroups=wheel": "admin, 1 h at 1", "DenyAccounts=p1": "admin, 1 h at 1", "AllowAccounts=p1": "admin, 1 h at 1",
	} {
		t.Run(restriction, func(t *testing.T) {
			s := made(t, file{"slurm.conf", selection + `DefMemPerCPU=1000
NodeName=new1 CPUs=8 RealMemory=64000 Gres=gpu:h100:4
NodeName=old[1-2] CPUs=8 RealMemory=64000 Gres=gpu:a100:4
PartitionName=admin Nodes=ALL PriorityJobFactor=9 ` + restriction + `
PartitionName=work Nodes=old[1-2] MaxTime=5:00:00`}).Site
			wantFates(t, s, map[string]string{"-p admin -t 60": named})

			forms := []builder.Form{must(builder.Parse(s, nil))}
			for _, starter := range builder.Starters() {
				forms = append(forms, starter.Begin(s, builder.Form{}, time.Time{}))
			}
			for _, form := range forms {
				j := builder.Build(s, form, time.Time{})
				same(t, "work true", fmt.Sprint(j.Destination.Queue.Name, " ", j.Estimate.OK()))
			}
			for _, args := range []string{"-p work -t 600", "-p work -t 60", "-t 60", "-p work -t 60 --gres=gpu:h100:1", "-p work -t 60 -N3"} {
				c := submitted(s, args)
				offered := job.Each(c.Advise(), func(s estimate.Suggestion) string { return s.Request.Queue })
				for _, f := range c.Findings {
					offered = append(offered, job.Each(f.Offered(), func(fix *estimate.Fix) string { return fix.Request.Queue })...)
				}
				if slices.Contains(offered, "admin") {
					t.Errorf("%s is sent to admin", args)
				}
			}
		})
	}
}

func TestAJobThatNamesAReservationMayUseAPartitionForThem(t *testing.T) {
	wantFates(t, limited(t, "RootOnly", "ReqResv"), map[string]string{"-p root": "never", "-p root --reservation=course": "root, 24 h at 2, uncertain"})
}

func TestTheBuilderMeetsADestinationsLimits(t *testing.T) {
	s := limited(t)
	for _, name := range []string{"nogpu", "mingpu", "mincpu", "mem"} {
		j := builder.Build(s, builder.In(s, site.Destination{Queue: s.Queue("main", ""), QoS: s.QoSNamed(name)}), time.Time{})
		if !j.Estimate.OK() {
			t.Errorf("QoS %s: %v", name, j.Estimate.Findings)
		}
	}
}

func TestWhatIsNotKnownOfAQoSMakesOnlyItsOwnJobsUncertain(t *testing.T) {
	const runs = ", 24 h at 2"
	for _, replacement := range [][2]string{
		{"gpu1||", "gpu1|Novel|"}, {"gpu1||", "gpu1|Relative|"}, {"gpu1||1.000000|gres/gpu=1|||||", "gpu1||1||||||license/x=1"},
		{"gpu1||1.000000", "gpu1|UsageFactorSafe|2"},
	} {
		wantFates(t, limited(t, replacement[:]...), map[string]string{
			"-q gpu1": "main" + runs + ", uncertain", "-p capped": "capped" + runs + ", uncertain", "-q gpu4": "main" + runs,
		})
	}
	wantFates(t, limited(t, "MaxSubmitPA", "MaxNovel"), map[string]string{"-q few": "main" + runs + ", uncertain", "-c1": "main" + runs})
	wantFates(t, limited(t, "MaxTRESMins", "GrpTRESMins"), map[string]string{"-q minutes": "main" + runs + ", uncertain"})
	wantFates(t, limited(t, "MaxSubmitPA", "GrpJobs"), map[string]string{"-q few --array=1-9": "main" + runs})
}

func TestWeightsAreReadAsSlurmReadsThem(t *testing.T) {
	// The job holds 1 node, 4 CPUs, 8 GB and 2 GPUs.
	for weights, want := range map[string]string{
		`"cpu=1,MEM=0.25GB,gres/GPU:a100=16"`:                            "38",
		`"CPU=1e1,Mem=.5gibibytes"`:                                      "44",
		`"CPU=0x10,Mem=1024T"`:                                           "72",
		`"CPU=+2.,CPU=3,Billing=9"`:                                      "12",
		`"CPU=512K,Mem=1048576P"`:                                        "10",
		`"CPU=1,Mem=1G,Node=9,GRES/gpu=3" ` + "\nPriorityFlags=MAX_TRES": "9",
		`"CPU=1,Mem=1G,Node=9,GRES/gpu=3,GRES/gpu:A100=1"` + "\nPriorityFlags=MAX_TRES_GRES": "17",
		`""`: "4",
	} {
		s := made(t, file{"slurm.conf", selection + "NodeName=n1 CPUs=8 RealMemory=64000 Gres=gpu:A100:4\nPartitionName=p Nodes=ALL Default=YES TRESBillingWeights=" + weights}).Site
		wantFates(t, s, map[string]string{"-t 60 -c4 --mem=8G --gres=gpu:A100:2": "p, 1 h at " + want})
	}
}

func TestAWeightOnAnotherGRESMakesExclusiveJobsUncertain(t *testing.T) {
	wantFates(t, limited(t, `"CPU=1"`, `"CPU=1,GRES/nvme=2"`), map[string]string{"-c1": "main, 24 h at 2", "--exclusive": "main, 24 h at 64, uncertain"})
}

func TestUsageFactorIsInThePriceOnlyIfTheAdminChooses(t *testing.T) {
	for choice, want := range map[setting.FactorChoice]string{"": "2, asked, noted", setting.IgnoreFactors: "2", setting.ApplyFactors: "1"} {
		im := must(config.SiteWith([]config.File{
			{Name: "slurm.conf", Content: strings.NewReader(captured("limits.conf").text)},
			{Name: "qos", Content: strings.NewReader(captured("limits-qos.txt").text)},
		}, choice))
		c := submitted(im.Site, "-q long -t 60")
		got := c.Cost.Total.String()
		if strings.Contains(strings.Join(im.Needed, " "), "UsageFactor of QoS long") {
			got += ", asked"
		}
		if c.Has(estimate.CodeOpenChargingRule) {
			got += ", noted"
		}
		same(t, want, got)
	}
}

func TestCommandsSetAQoSsFlagsAndOtherLimits(t *testing.T) {
	a := revised(t, limited(t), func(s *site.Site) {
		typed := s.QoSNamed("typed")
		typed.TRESLimits = []site.TRESLimit{{Limit: "MaxTRESPA", Resource: site.Memory, Amount: 2048}}
		typed.Limits.NoGPUs, typed.Overrides.MaxNodes = true, true
		s.QoSNamed("gpu1deny").DenyOnLimit = false
		brief := s.Queue("brief", "")
		brief.PartitionQoS, brief.Groups, brief.Stopped = "typed", []string{"staff"}, true
		s.Queue("capped", "").PartitionQoS = ""
		s.Rules.EnforcePartLimits = site.AnyPartition
	})
	var lines []string
	for _, step := range a.Steps {
		lines = append(lines, step.Lines...)
	}
	same(t, []string{
		"EnforcePartLimits=ANY", "PartitionName=brief State=DOWN AllowGroups=staff QOS=typed", "PartitionName=capped QOS", "scontrol reconfigure",
		"sacctmgr -i modify qos gpu1deny set Flags-=DenyOnLimit",
		"sacctmgr -i modify qos typed set MaxTRESPerJob=gres/gpu=0,gres/gpu:a100=-1 MaxTRESPerAccount=mem=2048 Flags+=PartitionMaxNodes",
	}, lines)
	same(t, nil, a.Unmade)
}

func TestAQoSThatAnotherPreemptsIsMarkedSo(t *testing.T) {
	qos := file{"qos.txt", "Name|Priority|Preempt\nnormal|0|low\nlow|0|\n"}
	for kind, want := range map[string][]bool{"preempt/qos": {false, true}, "preempt/none": {false, false}} {
		s := made(t, file{"slurm.conf", captured("limits.conf").text + "PreemptType=" + kind + "\n"}, qos).Site
		same(t, want, job.Each(s.QoS, func(q site.QoS) bool { return q.Preemptible }))
	}
}
