package collector_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/collector"
	"gpuportal/internal/policy/drift"
	"gpuportal/internal/site"
)

func (r *rig) drift() drift.Comparison {
	s, _ := r.Catalog.Site(r.config.Portal.Site, r.Now())
	return must(r.Drift.Compare(r.t.Context(), account.Operator(), s))
}

func TestLimitsReachThePortalAndTheirFailureSpoilsNothing(t *testing.T) {
	r := pbsRig(t)
	r.replay("qmgr", capture("config", "qmgr-print-server.txt")+"set server managers = secret@host\n")
	r.collect()
	same(t, []string{"-c print server pbspl4"}, r.calls("qmgr"))
	same(t, false, r.sent.has("secret"))
	var paths []site.Path
	for _, d := range r.drift().Differences {
		paths = append(paths, d.Path)
	}
	// The recorded server had no limits on nodes or jobs, and no queue for wide jobs.
	same(t, []site.Path{
		"queues.gpu_normal@pbspl4.limits.max_nodes", "queues.gpu_devel@pbspl4.limits.max_nodes",
		"queues.gpu_devel@pbspl4.limits.max_jobs_per_user", "queues.np_gpu_wide@pbspl4",
	}, paths)

	r.standIn("qmgr", "echo Unauthorized Request >&2; exit 1")
	r.collect()
	same(t, "", r.feed("pbspl4").Failure)
	same(t, true, strings.Contains(r.drift().Readings[0].Failure, "Unauthorized Request"))
	same(t, 4, len(r.drift().Differences))
}

func TestAWatchingCollectorReadsLimitsOnlyEveryFewMinutes(t *testing.T) {
	r := pbsRig(t)
	r.config.Interval, r.config.NoAccounting, r.config.Accounting = time.Second, true, nil
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { _ = collector.Watch(ctx, r.config) })
	defer watching.Wait()
	defer stop()
	r.await("the limits", func() bool { return r.drift().Known() })
	r.Advance(4 * time.Minute)
	r.await("a later snapshot", func() bool { return r.feed("pbspl4").Reported.Equal(r.Now()) })
	r.Advance(time.Minute)
	r.await("later limits", func() bool { return r.drift().Readings[0].Age == 0 })
	same(t, 2, len(r.calls("qmgr")))
}
