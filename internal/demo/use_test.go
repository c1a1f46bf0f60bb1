package demo

import (
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func TestEachSiteShowsWhatItsSourceCanMeasure(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded).fill()
	type shown struct{ cpu, memory, means, idle, unmeasured, peaks bool }
	measured := shown{cpu: true, memory: true, means: true, idle: true, unmeasured: true}
	for id, want := range map[string]shown{
		"cabeus": measured, "imperial": measured, "sciencecluster": measured,
		"cirrus": {cpu: true, memory: true, unmeasured: true, peaks: true}, "aws-pcs": {unmeasured: true},
	} {
		var got shown
		for run, err := range p.ledger.Walk(t.Context(), access.Operator(), usage.Filter{Site: id}) {
			p.ok(err)
			used, gpus := run.Facts.Used(), run.GPUTime
			got.cpu = got.cpu || used.CPUTime.Set
			got.memory = got.memory || used.Memory.Set && !used.MemoryIsPartial
			got.means = got.means || gpus.Busy > 0
			got.idle = got.idle || gpus.Idle > 0
			got.unmeasured = got.unmeasured || run.Facts.Assigned.GPUs > 0 && gpus.Measured == 0
			got.peaks = got.peaks || used.PeakGPUPercent.Set
			if run.Facts.CPUPercent().Value > 100 || used.Memory.Value > run.Facts.Assigned.Mem {
				t.Fatalf("%s of %s used more than it had: %s", run.Facts.ID, id, run.Facts.Use)
			}
		}
		if got != want {
			t.Errorf("%s shows %+v, want %+v", id, got, want)
		}
	}
	if sums := must(p.ledger.Totals(t.Context(), access.Operator(), usage.Filter{Site: "cabeus", Project: job.Some("s1001")}, usage.Overall))[0]; sums.UnusedGPUs.Sign() <= 0 {
		t.Error("s1001 spent nothing on idle GPUs")
	}
}

func TestTheDemosUserOftenRunsAJobWhoseGPUIsIdle(t *testing.T) {
	t.Parallel()
	s, _ := open(t, founded).sites.Site(cabeus.site, founded)
	w, hours := workloadOf(s, cabeus, founded), 0
	for hour := range 48 {
		isIdle := func(l *job.Live) bool {
			return l.User == account.DemoUser && len(l.GPUUse) == 1 && l.GPUUse[0].IdleFor > 10*time.Minute
		}
		if job.Find(w.snapshot("pbspl4", founded.Add(time.Duration(hour)*time.Hour)).Jobs, isIdle) != nil {
			hours++
		}
	}
	if hours < 24 {
		t.Errorf("that is so in %d hours of 48", hours)
	}
}
