package estimate_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
)

func TestTheAdvisorSaysWhatEachChangeSaves(t *testing.T) {
	type advice struct {
		Kind         estimate.SuggestionKind
		Label, Saves string
	}
	for name, c := range map[string]struct {
		site, args string
		want       []advice
	}{
		"fewer cores free a vnode": {"cabeus", a100("gpu_normal", "8:00:00", "2:ncpus=24:ngpus=1", "scatter:excl"), []advice{
			{estimate.Trim, "Use 16 cores", "151.44"}, {estimate.Share, "Share the node", "151.44"}, {estimate.UseHeldGPUs, "Use all 4 GPUs", "0"},
		}},
		"less memory frees two, and a fourth idea is left out": {"cabeus", a100("gpu_normal", "1:00:00", "1:mem=300gb", "excl"), []advice{
			{estimate.Trim, "Use 128 GB", "18.93"}, {estimate.Share, "Share the node", "18.93"}, {estimate.UseHeldGPUs, "Use all 3 GPUs", "0"},
		}},
		"no rank loses its core": {"cabeus", a100("gpu_normal", "10:00:00", "1:ncpus=48:mpiprocs=32", "excl"), []advice{
			{estimate.Share, "Share the node", "189.3"}, {estimate.Trim, "Use 32 cores", "94.65"}, {estimate.UseHeldGPUs, "Use all 3 GPUs", "0"},
		}},
		"a short job fits a queue of higher priority": {"cabeus", a100("gpu_normal", "2:00:00", "1", "free"), []advice{
			{estimate.HigherPriority, "Use gpu_devel", "0"},
		}},
		"a longer one does not":              {"cabeus", a100("gpu_normal", "2:00:01", "1", "free"), nil},
		"fewer cores that save nothing":      {"cabeus", a100("gpu_normal", "8:00:00", "1:ncpus=24", "shared"), nil},
		"a job with an error gets no advice": {"cabeus", a100("gpu_devel", "8:00:00", "1", "exclhost"), nil},
		"an exclusive Slurm job with one GPU": {"cirrus", "-A p1 -p gpu-cascade --qos=gpu -t 60 --gres=gpu:1 --exclusive", []advice{
			{estimate.Share, "Share the node", "3"}, {estimate.UseHeldGPUs, "Use all 4 GPUs", "0"},
		}},
		"a site that shares no nodes":      {"aws-pcs", "-t 60 --exclusive --gres=gpu:4", nil},
		"the thread that rounding adds":    {"sciencecluster", "-t 60 -c 5", []advice{{estimate.FreeThread, "Use 6 CPUs a task", "0"}}},
		"idle threads that were asked for": {"sciencecluster", "-t 60 -c 4 --hint=nomultithread", nil},
		"lowprio for a short GPU job":      {"sciencecluster", "-t 60 -c 2 --gpus=1", []advice{{estimate.Preemptible, "Use lowprio", "0"}}},
		"but not for a long one":           {"sciencecluster", "-t 8:00:00 -c 2 --gpus=1", nil},
		"cores past one GPU's share": {"sciencecluster", "-t 10:00:00 -c 20 --gpus=A100:1", []advice{
			{estimate.Trim, "Use 12 CPUs", "80"},
		}},
		"a smaller job that would land on a slower GPU": {lab, "-p gpu -t 2:00:00 --gres=gpu:1 -c 32 --mem=8G", nil},
	} {
		t.Run(name, func(t *testing.T) {
			e := check(t, c.site, c.args)
			var got []advice
			for _, s := range e.Advise() {
				got = append(got, advice{s.Kind, s.Label, s.Saves.String()})
				after := estimate.Source(e.Site, e.Rewritten(*s.Request), monday)
				wantTotal(t, after.Estimate, e.Cost.Total.Sub(s.Saves).String())
				if !after.OK() || s.Gain == "" || s.GivesUp == "" {
					t.Errorf("%+v leads to:\n%s", s, describe(after.Estimate))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAdviceOnPriorityNamesOnlyNewDrawbacksAndAvoidsAnUndecidedPrice(t *testing.T) {
	s := load(t, scavenging)
	advice := func(args string) string {
		e := estimate.Source(s, source(args), monday)
		return strings.Join(job.Each(e.Advise(), func(s estimate.Suggestion) string { return s.Label + ": " + s.GivesUp }), " ")
	}
	undecided := []string{advice("-t 60"), advice("-t 10")}
	s.QoSNamed("high").UndecidedFactor = nil
	want := []string{"", "Use QoS debug: Room to grow: it ends jobs after 30 min.", "Use QoS high: Nothing."}
	if diff := cmp.Diff(want, append(undecided, advice("-t 60"))); diff != "" {
		t.Error(diff)
	}
}
