package api_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/spend/spendtest"
)

func TestABurstBetweenTwoSnapshotsCannotOverspend(t *testing.T) {
	// 6 × 94.65 fits in 613.06. Where only exhausted projects are refused, the seventh still finds something available.
	for refusal, want := range map[site.Refusal]int64{site.RefuseUncovered: 6, site.RefuseExhausted: 7, site.RefuseNothing: 40} {
		p := start(t)
		p.SetAwards(spendtest.Site, site.Awards{Refuse: refusal})
		p.list()
		var accepted atomic.Int64
		var burst sync.WaitGroup
		for _, s := range job.Each(make([]int, 40), func(int) script { return p.hookFor("cat") }) {
			burst.Go(func() {
				if !s.submit(qsub("s1001", 1, 10)).Refused {
					accepted.Add(1)
				}
			})
		}
		burst.Wait()
		same(t, accepted.Load(), want)
	}
}

func TestJobsThatShouldNotRunClaimOnlyAgainstEachOther(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	cat := p.hookFor("cat")
	// The queue allows 24 hours, and 30 cost 283.95.
	for _, refused := range []bool{false, false, true} {
		wantAnswer(t, cat.submit(qsub("s1001", 1, 30)), refused)
	}
	wantAnswer(t, cat.submit(qsub("s1001", 1, 24)), false, "613.06 left")
}

func TestABurstCannotPassTheMembersCap(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	spendtest.Must(0, p.Projects.SetCap(t.Context(), account.Operator(), p.Project, "cat", "SBU", job.Some(job.Whole(250)), "test"))
	p.list(p.Now().Add(-time.Hour))
	wantAnswer(t, p.hookFor("ann").submit(qsub("s1001", 1, 10)), false)
	wantAnswer(t, p.hookFor("cat").submit(qsub("s1001", 1, 10)), false)
	wantAnswer(t, p.hookFor("cat").submit(qsub("s1001", 1, 10)), true, "You have spent 18.93, your other jobs may cost 189.3, and this job may cost 94.65.")
}

func TestAClaimCountsUntilASnapshotAnswersForIt(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	cat, first := p.hookFor("cat"), p.Now()
	cat.judge(hook.Submission{Args: qsub("s1001", 1, 10), Trial: true})
	cat.submit(qsub("s1001", 1, 30))
	same(t, p.available(), "613.06")

	cat.submit(qsub("s1001", 1, 10))
	cat.submit(qsub("s1001", 1, 10))
	same(t, p.available(), "423.76")
	for range 2 {
		// One job is listed, and the other may be on its way. The listed one answers for one claim, however often it is seen.
		p.Advance(time.Second)
		p.list(first)
		same(t, p.available(), "423.76")
	}
	p.Advance(time.Minute)
	p.list(first)
	same(t, p.available(), "518.41")

	// With the collector gone, a claim is all that is known, and it lapses.
	p.Advance(10 * time.Minute)
	cat.submit(qsub("s1001", 1, 1))
	p.as("cat").get("/api/v1/balances").Want(http.StatusOK, `"available":"603.595"`, "allows for 9.465 SBU of running and waiting jobs")
	p.Advance(61 * time.Minute)
	same(t, p.available(), "613.06")
}

func TestAListedJobStillCountsWhileAnotherServerIsSilent(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	p.hookFor("cat").submit(qsub("s1001", 1, 10))
	p.Advance(time.Minute)
	p.listAt("pbspl4", p.Now().Add(-time.Minute))
	same(t, p.available(), "518.41")
}

func TestAChangeIsJudgedByWhatItAdds(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered, ExemptQueues: []string{"gpu_devel"}})
	p.list(p.Now().Add(-time.Hour))
	alter := func(before, after []string) hook.Answer {
		return p.hookFor("cat").judge(hook.Submission{JobID: "100", Before: before, Args: after})
	}
	wantAnswer(t, alter(qsub("s1001", 1, 10), qsub("s1001", 7, 10)), true, "518.41 SBU available and this change may add 567.9")
	wantAnswer(t, alter(qsub("s1001", 1, 10), qsub("s1001", 6, 10)), false)
	same(t, p.available(), "45.16")
	wantAnswer(t, alter(qsub("s2002", 1, 10), qsub("s1001", 1, 10)), true, "this job may cost 94.65")
	wantAnswer(t, alter(qsub("s1001", 1, 10), qsub("s2002", 1, 10)), true, "not one of your projects")

	p.Post(p.Project, p.Current, allocation.Correction, "-613.06", "SBU")
	wantAnswer(t, alter(qsub("s1001", 6, 10), qsub("s1001", 2, 10)), false)
	wantAnswer(t, alter(qsub("s1001", 1, 1, "-q", "gpu_devel"), qsub("s1001", 1, 1)), true, "has spent")
}

func TestARefusalSaysWhenJobsThatWereJustSubmittedAreItsCause(t *testing.T) {
	p := start(t)
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	cat := p.hookFor("cat")
	cat.submit(qsub("s1001", 4, 10))
	wantAnswer(t, cat.submit(qsub("s1001", 4, 10)), true, "Jobs that were just submitted count for 378.6: if one was rejected")
	same(t, strings.Contains(cat.submit(qsub("s1001", 8, 10)).Message, "just submitted"), false)
}

// A job reaches the queue up to 3 seconds after its hook has passed it, and one in five never does.
func TestHoweverSnapshotsFallTheQueueHoldsWhatTheBalanceCoversAndNoMore(t *testing.T) {
	for seed := range uint64(4) {
		random, p := rand.New(rand.NewPCG(seed, 16)), start(t)
		p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
		cat := p.hookFor("cat")
		var queued []time.Time
		for range 60 {
			if random.IntN(3) == 0 {
				p.list(slices.DeleteFunc(slices.Clone(queued), p.Now().Before)...)
			} else if !cat.submit(qsub("s1001", 1, 10)).Refused && random.IntN(5) > 0 {
				queued = append(queued, p.Now().Add(time.Duration(random.IntN(4))*time.Second))
				slices.SortFunc(queued, time.Time.Compare)
			}
			p.Advance(time.Duration(random.IntN(4)) * time.Second)
		}
		// 6 × 94.65 fits in 613.06, and 7 do not.
		same(t, len(queued), 6)
	}
}
