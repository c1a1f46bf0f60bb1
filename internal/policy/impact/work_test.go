package impact_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/impact"
)

var reason = policy.Publication{Reason: "test"}

func TestAResultIsOnlyEverThatOfTheDraftAsItStands(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	f.add(run{asked: 20 * h, ran: h}, run{asked: 12 * h, ran: h})
	earlier := f.replay(f.edit(allow(16)))
	same(t, 1, earlier.Result.Refused)

	d := f.edit(allow(8))
	if _, err := f.Jobs(ctx, account.Operator(), d, impact.Filter{Replay: earlier.ID()}); !errors.Is(err, impact.ErrOutdated) {
		t.Errorf("the earlier draft's jobs give %v", err)
	}
	same(t, nil, must(f.Of(ctx, account.Operator(), d)).Result)

	// It is edited again before any server takes the replay up.
	latest := f.edit(allow(22))
	must(0, f.Work(ctx))
	same(t, nil, must(f.Of(ctx, account.Operator(), d)).Result)
	same(t, 0, f.replay(latest).Result.Refused)
	same(t, 0, f.count("SELECT count(*) FROM replayed_runs"))
}

func (f *fixture) count(query string) (n int) {
	must(0, f.database.Pool.QueryRow(f.t.Context(), query).Scan(&n))
	return n
}

func TestChosenDaysOutlastAnEditAndNoResultOutlastsADay(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: 20 * h, ran: h, daysAgo: 200})
	must(f.Start(t.Context(), account.Operator(), f.edit(allow(16)), allocation.Span{First: day("2024-01-01"), Last: day("2024-12-31")}))
	d := f.edit(allow(8))
	same(t, 1, f.replay(d).Result.Refused)
	f.now = f.now.Add(24 * h)
	same(t, allocation.Span{First: day("2025-03-05"), Last: day("2025-06-02")}, f.replay(d).Span)
}

func TestAnAwardMadeSinceAReplayStartsAnother(t *testing.T) {
	f := open(t, "cabeus")
	f.add(run{asked: h, ran: h})
	d := f.edit(charge("100"))
	before := f.replay(d)
	f.now = f.now.Add(time.Minute)
	same(t, before.ID(), f.replay(d).ID())
	f.award("s1001", "2025-01-01", "2025-12-31", "50")
	same(t, nil, must(f.Of(t.Context(), account.Operator(), d)).Result)
	after := f.replay(d)
	same(t, true, after.Result != nil && after.ID() != before.ID())
}

// stall starts a server on a replay, which stops with every run weighed and written, before the saved jobs.
func (f *fixture) stall(ctx context.Context, d policy.Draft) (release func() error) {
	lock, ended := must(f.database.Pool.Begin(f.t.Context())), make(chan error)
	must(lock.Exec(f.t.Context(), "LOCK saved_jobs"))
	must(f.Of(ctx, account.Operator(), d))
	go func() { ended <- f.Work(ctx) }()
	for f.count("SELECT count(*) FROM pg_locks WHERE relation = 'saved_jobs'::regclass AND NOT granted") == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return func() error { must(0, lock.Rollback(f.t.Context())); return <-ended }
}

func TestAReplayWhoseServerDiedIsTakenUpAgain(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	f.add(slices.Repeat([]run{{asked: 20 * h, ran: h}}, 120)...)
	d := f.edit(allow(16))
	life, kill := context.WithCancel(ctx)
	release := f.stall(life, d)
	kill()
	same(t, true, errors.Is(release(), context.Canceled))

	r := f.replay(d)
	if r.Result != nil || r.Failed || r.Done != 120 || r.Total != 120 {
		t.Fatalf("while its server may still live, the replay is %+v", r)
	}
	must(f.database.Pool.Exec(ctx, "UPDATE replays SET heard_at = heard_at - interval '31 seconds'"))
	same(t, 120, f.replay(d).Result.Refused)
	ids := f.ids(d, impact.Filter{})
	same(t, [3]string{"120", "70", "1"}, [3]string{ids[0], ids[50], ids[len(ids)-1]})
	same(t, [2]int{120, 120}, [2]int{len(ids), f.count("SELECT count(*) FROM replayed_runs")})
}

func TestASlowServerCannotWriteOverALaterReplay(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	f.add(run{asked: 20 * h, ran: h})
	release := f.stall(ctx, f.edit(allow(16)))
	d := f.edit(allow(22))
	must(f.Of(ctx, account.Operator(), d))
	must(0, release())
	same(t, 0, must(f.Of(ctx, account.Operator(), d)).Result.Refused)
}

func TestAReplayThatFailsSaysSoAndCanBeTriedAgain(t *testing.T) {
	f, ctx := open(t, "cabeus"), t.Context()
	d := f.edit(allow(16))
	asked := must(f.Of(ctx, account.Operator(), d))
	must(f.database.Pool.Exec(ctx, "ALTER TABLE saved_jobs RENAME TO away"))
	if err := f.Work(ctx); err == nil || !must(f.Of(ctx, account.Operator(), d)).Failed {
		t.Errorf("the replay has not failed: %v", err)
	}
	must(f.database.Pool.Exec(ctx, "ALTER TABLE away RENAME TO saved_jobs"))
	must(f.Start(ctx, account.Operator(), d, asked.Span))
	same(t, true, f.replay(d).Result.None())
}
