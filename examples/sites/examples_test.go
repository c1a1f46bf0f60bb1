package sites_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site/sitefile"
)

func TestEachExampleGivesItsCentresFigures(t *testing.T) {
	for name, c := range map[string]struct{ site, args, total string }{
		// The centres' own worked examples. NCI rounds 5 × 144 × 380 / 382 to 716.23.
		"CPUs decide":             {"gadi", "-q gpuvolta -l walltime=5:00:00 -l ncpus=12,ngpus=1,mem=90gb", "180"},
		"memory decides":          {"gadi", "-q gpuvolta -l walltime=5:00:00 -l ncpus=12,ngpus=1,mem=380gb", "716.230366"},
		"two GCDs are one GPU":    {"lumi", "-p small-g -t 24:00:00 --gpus=2", "24"},
		"memory of two GCDs":      {"lumi", "-p small-g -t 24:00:00 --gpus=1 --mem=128G", "24"},
		"whole nodes":             {"lumi", "-p standard-g -t 24:00:00 -N4 --gpus-per-node=8", "384"},
		"three nodes":             {"perlmutter", "-q regular -t 35 -N3 --gpus-per-node=4", "1.75"},
		"half a node, shared":     {"perlmutter", "-q shared -t 10:00:00 --gpus=2", "5"},
		"cores reach a next pack": {"setonix", "-t 60 --gres=gpu:1 -c14", "128"},
		"an exclusive node":       {"setonix", "-t 60 -N1 --exclusive", "512"},
		"the largest share":       {"kestrel", "-t 60 --gpus=2 -c32 --mem=270000", "75"},

		// Worked from the rules, for the parts that those examples leave untried.
		"a ninth core is a second share":  {"lumi", "-p small-g -t 24:00:00 --gpus=1 -c9", "24"},
		"one GCD pays for its node":       {"lumi", "-p standard-g -t 24:00:00 --gpus=1", "96"},
		"one GPU pays for its node":       {"perlmutter", "-q regular -t 60 --gpus=1", "1"},
		"preempt bills two hours or more": {"perlmutter", "-q preempt -t 30 -N1 --gpus-per-node=4", "0.5"},
		"preempt pays a quarter":          {"perlmutter", "-q preempt -t 8:00:00 -N1 --gpus-per-node=4", "2"},
		"one full pack":                   {"setonix", "-t 60 --gres=gpu:1 -c8", "64"},
	} {
		t.Run(c.site+"/"+name, func(t *testing.T) {
			s, err := sitefile.Load(c.site + ".yaml")
			if err != nil {
				t.Fatal(err)
			}
			got := estimate.Source(s, job.Source{Args: strings.Fields(c.args)}, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
			if !got.OK() || got.Cost == nil {
				t.Fatalf("no price: %+v", got.Findings)
			}
			if total := got.Cost.Total.String(); total != c.total {
				t.Errorf("costs %s, want %s", total, c.total)
			}
		})
	}
}
