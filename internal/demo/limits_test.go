package demo

import (
	"testing"

	"gpuportal/internal/account"
)

func TestTheDemoHasOneLimitThatHasDrifted(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded)
	p.ok(p.collector().Collect(t.Context()))
	s, _ := p.sites.Site("cabeus", p.now)
	c := must(p.collector().Drift.Compare(t.Context(), account.Operator(), s))
	if !c.Current() || len(c.Differences) != 1 || c.Differences[0].Path != "queues.np_gpu_wide@pbspl4.limits.max_walltime" {
		t.Errorf("the comparison is %+v", c)
	}
}
