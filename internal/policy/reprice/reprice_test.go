package reprice_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// fixture has spendtest's runs, and a revision 2 in which an hour of one A100 costs 10 in place of 9.465.
type fixture struct {
	*spendtest.Portal
	store *reprice.Store
	t     *testing.T
}

func open(t *testing.T) *fixture {
	p := spendtest.Start(t).Fill()
	f := &fixture{p, p.Repricings, t}
	f.publish(time.Time{}, func(s *site.Site) { s.Rates[0].Terms[0].Price = job.Whole(40) })
	return f
}

func must[T any](value T, err error) T { return spendtest.Must(value, err) }

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func (f *fixture) publish(from time.Time, change func(*site.Site)) {
	ctx, drafts := f.t.Context(), f.Policy
	d := must(drafts.Edit(ctx, account.Operator(), spendtest.Site, func(s *site.Site) error { change(s); return nil }))
	must(drafts.Publish(ctx, account.Operator(), spendtest.Site, d.ETag(), policy.Publication{Reason: "test", From: from}))
}

func selection(first, last string, revision int) reprice.Selection {
	return reprice.Selection{Site: spendtest.Site, Span: allocation.Span{First: spendtest.Day(first), Last: spendtest.Day(last)}, Revision: revision}
}

var always = selection("2025-01-01", "2027-03-01", 2)

func (f *fixture) preview(selection reprice.Selection) reprice.Preview {
	return must(f.store.Preview(f.t.Context(), account.Operator(), selection))
}

func (f *fixture) post(selection reprice.Selection) {
	must(0, f.store.Post(f.t.Context(), account.Operator(), selection, f.preview(selection).ETag, "wrong rate"))
}

// wantLeft checks what s1001 has left of last year's award and this year's, which begin at 62.14 and 613.06.
func (f *fixture) wantLeft(past, current string) {
	f.t.Helper()
	left := func(period allocation.Period) string {
		return must(f.Projects.Standing(f.t.Context(), access.Operator(), f.Project, period.Last)).In("SBU").Left().String()
	}
	same(f.t, [2]string{past, current}, [2]string{left(f.Past), left(f.Current)})
	same(f.t, nil, must(f.Ledger.Verify(f.t.Context())).Wrong)
}

// postAsPreviewed checks that a preview, and then its correction, both give a count of jobs and a change.
func (f *fixture) postAsPreviewed(selection reprice.Selection, want string) {
	f.t.Helper()
	ctx, p := f.t.Context(), f.preview(selection)
	same(f.t, want, fmt.Sprint(p.Changed, " by ", p.Change().Exact()))
	f.post(selection)
	latest := must(f.Ledger.Corrections(ctx, access.Operator(), spendtest.Site))[0]
	total := must(f.Ledger.TotalsOf(ctx, access.Operator(), spendtest.Site, latest))[0]
	same(f.t, want, fmt.Sprint(total.Runs, " by ", total.Change.Exact()))
}

func lines(p reprice.Preview) (lines []string) {
	for _, l := range p.Lines {
		lines = append(lines, fmt.Sprintf("%s %s: %d, %s to %s %s", l.Project.Code, l.Period.First, l.Runs, l.Charged, l.Repriced, l.Unit))
	}
	return lines
}

func TestARepricingChangesWhatEachAwardSpent(t *testing.T) {
	f := open(t)
	p := f.preview(always)
	// 4 GPU-hours last year, and 10 + 8 + 20 + 2 in this. The GH200's rate is the same, and three runs have no award.
	same(t, []string{"s1001 2025-10-01: 1, 37.86 to 40 SBU", "s1001 2026-10-01: 4, 378.6 to 400 SBU"}, lines(p))
	same(t, [3]int{9, 8, 3}, [3]int{p.Runs, p.Changed, p.Unfunded})
	f.wantLeft("62.14", "613.06")

	f.post(always)
	f.wantLeft("60", "591.66")
	b := must(f.Projects.Standing(t.Context(), access.Operator(), f.Project, f.Current.Last)).In("SBU")
	same(t, "1010 418.34", b.Awarded.String()+" "+b.Spent.String())
	same(t, 0, f.preview(always).Changed)
	event := must(audit.Read(t.Context(), f.DB.Pool, audit.Filter{})).Events[0]
	same(t, "Re-priced 8 jobs of 1 Jan 2025 to 1 Mar 2027 by revision 2, wrong rate", event.Summary+", "+event.Reason)
}

func TestOverlappingRepricingsBuildOnEachOtherAndCanBeUndone(t *testing.T) {
	f := open(t)
	f.post(selection("2027-02-01", "2027-02-28", 2)) // 22 GPU-hours at 0.535 more.
	f.wantLeft("62.14", "601.29")
	f.post(always)
	f.wantLeft("60", "591.66")
	back := selection("2025-01-01", "2027-03-01", 1)
	for range 2 {
		f.post(back)
		f.wantLeft("62.14", "613.06")
		f.post(always)
		f.wantLeft("60", "591.66")
	}
}

func TestARefundNeverExceedsTheNewChargeAndAWholeOneStaysWhole(t *testing.T) {
	f, ctx := open(t), t.Context()
	refund := func(jobID string, amount job.Optional[job.Amount]) {
		claim := usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: spendtest.Site}}, Jobs: []string{jobID}, Amount: amount}
		must(f.Ledger.Refund(ctx, account.Operator(), claim, "", "outage"))
	}
	// Job 2 is all of last year's 4 GPU-hours, and job 3 is 10 of this year's 40.
	refund("2", job.Optional[job.Amount]{})
	refund("3", job.Some(job.Whole(50)))
	// The other 40 GPU-hours, and 11 in no award, cost 0.535 more each.
	f.postAsPreviewed(always, "7 by 27.285 SBU")
	f.wantLeft("100", "641.66")
	f.publish(time.Time{}, func(s *site.Site) { s.Rates[0].Terms[0].Price = job.Whole(4) })
	f.post(selection("2025-01-01", "2027-03-01", 3))
	f.wantLeft("100", "961.66")
}

func TestAChargeMovesToAnotherUnitOrStaysIfItHasNoPrice(t *testing.T) {
	f := open(t)
	// Only a closed queue may be left with no rate.
	f.publish(time.Time{}, func(s *site.Site) {
		s.Rates[0].Queue, s.Rates[0].Unit = "gpu_normal", "USD"
		s.Queue("gpu_devel", "").Closed, s.Queue("np_gpu_wide", "").Closed = true, true
	})
	february := selection("2027-02-01", "2027-02-27", 3)
	p := f.preview(february)
	same(t, []string{"s1001 2026-10-01: 1, 189.3 to 0 SBU", "s1001 2026-10-01: 1, 0 to 200 USD"}, lines(p))
	same(t, 1, p.Unpriceable)
	f.post(february)
	f.wantLeft("62.14", "802.36")
}

func TestAPostThatIsKilledLeavesNothingAndOneSentManyTimesCountsOnce(t *testing.T) {
	f, ctx := open(t), t.Context()
	etag := f.preview(always).ETag

	// The lock stops it at its last write, after every run.
	lock := must(f.DB.Pool.Begin(ctx))
	must(lock.Exec(ctx, "LOCK repricings IN SHARE MODE"))
	life, kill := context.WithCancel(ctx)
	killed := make(chan error)
	go func() { killed <- f.store.Post(life, account.Operator(), always, etag, "wrong rate") }()
	for waits := false; !waits; time.Sleep(5 * time.Millisecond) {
		must(0, lock.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'repricings'::regclass AND NOT granted)").Scan(&waits))
	}
	kill()
	same(t, true, errors.Is(<-killed, context.Canceled))
	must(0, lock.Rollback(ctx))
	f.wantLeft("62.14", "613.06")

	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() { same(t, nil, f.store.Post(ctx, account.Operator(), always, etag, "wrong rate")) })
	}
	senders.Wait()
	f.wantLeft("60", "591.66")
	same(t, 1, len(must(f.Ledger.Run(ctx, access.Operator(), f.RunID("3"))).Corrections))
}

func TestWhatWasNotPreviewedIsNotPosted(t *testing.T) {
	f := open(t)
	stale := f.preview(always).ETag
	f.AddPeriod(must(f.Projects.ByCode(t.Context(), access.Operator(), spendtest.Site, "s2002")), "2027-01-01", "2027-12-31")
	f.publish(f.Now().Add(time.Hour), func(s *site.Site) { s.Rates[0].Terms[0].Price = job.Whole(50) })
	etag, unchanged := f.preview(always).ETag, selection("2025-01-01", "2027-03-01", 1)
	for want, c := range map[string]struct {
		who          *account.Person
		selection    reprice.Selection
		etag, reason string
	}{
		"changed since your preview": {account.Operator(), always, stale, "test"},
		"give a reason":              {account.Operator(), always, etag, " "},
		"has been in force":          {account.Operator(), selection("2025-01-01", "2027-03-01", 3), etag, "test"},
		"nothing to correct":         {account.Operator(), unchanged, f.preview(unchanged).ETag, "test"},
		"not found":                  {f.SiteAdmin("other", "imperial"), always, etag, "test"},
	} {
		if err := f.store.Post(t.Context(), c.who, c.selection, c.etag, c.reason); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f.wantLeft("62.14", "613.06")
}

func TestARunInAPrepaidBlockDrawsNothingAtAnyPrice(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.post(selection("2026-10-01", "2026-10-31", 2))
	// Cabeus sells no blocks, so this one is free. It holds the runs of October and November, which cost 94.65 and 75.72.
	must(0, f.DB.InTx(ctx, func(tx pgx.Tx) error {
		must(tx.Exec(ctx, `INSERT INTO blocks (project_id, period_id, offer, count, model, gpus, starts_at, usable_until, ends_at, unit, price, made_at)
			VALUES ($1, $2, 'test', 1, 'mil_a100', 4, '2026-10-03', '2026-12-01', '2026-12-01', 'SBU', 1, now())`, f.Project.ID, f.Current.ID))
		return usage.SettleBlocks(ctx, tx, spendtest.Site, f.Project.Code)
	}))
	f.postAsPreviewed(selection("2026-10-01", "2026-11-30", 2), "1 by 0 SBU")
	f.wantLeft("62.14", "783.43")
}

func TestRunsOfAQueueThatWasRenamedSinceArePricedAsItsOwn(t *testing.T) {
	f := open(t)
	f.publish(time.Time{}, func(s *site.Site) { s.Queues[1].Name, s.Queues[1].Billing.Factor = "gpu_debug", new(job.Whole(2)) })
	// The 2 GPU-hours in gpu_devel cost twice 10 each.
	same(t, []string{"s1001 2026-10-01: 1, 18.93 to 40 SBU"}, lines(f.preview(selection("2027-02-20", "2027-02-20", 3))))
}
