package usage_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func claim(jobs ...string) usage.Claim {
	return usage.Claim{RunFilter: usage.RunFilter{Filter: usage.Filter{Site: "cabeus"}}, Jobs: jobs}
}

func (f *fixture) refund(c usage.Claim, mark string) (usage.Refunding, error) {
	return f.Refund(f.t.Context(), account.Operator(), c, mark, "outage")
}

func TestARefundIsLimitedToTheChargeAndMadeOnce(t *testing.T) {
	f, ctx := open(t), t.Context()
	f.importText("cabeus", logOf(pbsJob{id: 1, status: 1}, pbsJob{id: 2}))
	part := func(text string, jobs ...string) usage.Claim {
		c := claim(jobs...)
		c.Amount = job.Some(amount(text))
		return c
	}
	for want, c := range map[string]usage.Claim{
		"was charged 9.465 SBU": part("9.466", "1"),
		"above zero":            part("-1", "1"),
		"is for one run":        part("1", "1", "2"),
		"has no job":            claim("1", "99"),
		"name the jobs":         claim(),
	} {
		_, err := f.refund(c, "")
		refused(t, want, err)
	}

	var made atomic.Int32
	var senders sync.WaitGroup
	for range 4 {
		senders.Go(func() {
			if _, err := f.refund(part("4", "1.pbspl4"), ""); err == nil {
				made.Add(1)
			} else {
				refused(t, "refunded only once", err)
			}
		})
	}
	senders.Wait()
	same(t, 1, made.Load())
	same(t, "1=5.465 2=9.465", f.drawn("cabeus"))
	total := must(f.Totals(ctx, access.Operator(), usage.Filter{Site: "cabeus"}, usage.ByMonth))[0]
	same(t, "2025-03 14.93 5.465", total.Key+" "+total.Amount.String()+" "+total.Failed.String())
	shown := must(f.Run(ctx, access.Operator(), f.all("cabeus")[0].ID)).Corrections
	same(t, "refund outage 5.465", string(shown[0].Kind)+" "+shown[0].Reason+" "+shown[0].To.Amount.String())
	f.verify()
}

func TestAnIDThatSeveralJobsHaveHadIsNotRefundedUnasked(t *testing.T) {
	f := open(t)
	f.importText("cabeus", logOf(pbsJob{id: 50}, pbsJob{id: 50, user: "bob", start: monday.Add(job.Day)}, pbsJob{id: 50, start: monday.Add(200 * job.Day)}))
	c := claim("50")
	_, err := f.refund(c, "")
	refused(t, "several jobs have had the id", err)
	c.User = job.Some("ann")
	_, err = f.refund(c, "")
	refused(t, "several jobs have had the id", err)
	c.EndedFrom, c.EndedTo = monday, monday.Add(2*job.Day)
	must(f.refund(c, ""))
	same(t, "50=0 50=9.465 50=9.465", f.drawn("cabeus"))
}

func TestOneActionRefundsTheJobsOfAnOutageAndCanBeTakenBack(t *testing.T) {
	f, ctx := open(t), t.Context()
	at := func(id, hour, status int) pbsJob {
		return pbsJob{id: id, start: monday.Add(time.Duration(hour) * time.Hour), status: status}
	}
	f.importText("cabeus", logOf(at(1, 0, 1), at(2, 1, 1), at(3, 2, 0), at(4, 3, 1), at(5, 4, 1)))
	outage := claim()
	outage.EndedFrom, outage.EndedTo, outage.EndState = monday.Add(2*time.Hour), monday.Add(4*time.Hour), job.Failed
	stale := must(f.PreviewRefund(ctx, access.Operator(), outage))
	f.importText("cabeus", logOf(at(6, 3, 1)))
	_, err := f.refund(outage, stale.Mark())
	same(t, true, errors.Is(err, usage.ErrRefundOutdated))

	must(f.refund(claim("2"), ""))
	preview := must(f.PreviewRefund(ctx, access.Operator(), outage))
	done := must(f.refund(outage, preview.Mark()))
	same(t, [2]int{2, 1}, [2]int{done.Runs, done.RefundedBefore})
	same(t, "1=9.465 2=0 3=9.465 4=0 6=0 5=9.465", f.drawn("cabeus"))

	must(f.UndoRefund(ctx, account.Operator(), "cabeus", done.Correction, "it was another day"))
	must(f.refund(claim("4"), ""))
	_, err = f.UndoRefund(ctx, account.Operator(), "cabeus", done.Correction, "again")
	refused(t, "still stands", err)
	same(t, "1=9.465 2=0 3=9.465 4=0 6=9.465 5=9.465", f.drawn("cabeus"))
	f.verify()
}
