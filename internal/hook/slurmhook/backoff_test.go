package slurmhook

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyProbesThatTimeOutInARowBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := backoff{stopped: t.Context().Done()}
		recovered := make(chan struct{})
		probe := func(ctx context.Context) error {
			select {
			case <-recovered:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		burst := func() {
			for range 100 {
				b.note(t.Context(), context.DeadlineExceeded, probe)
			}
		}
		want := func(on bool, after time.Duration, when string) {
			t.Helper()
			time.Sleep(after)
			synctest.Wait()
			if b.isOn() != on {
				t.Errorf("%s: backing off is %t", when, !on)
			}
		}
		burst()
		want(false, 2*time.Second, "after a burst and one probe")
		b.note(t.Context(), nil, probe)
		want(false, 2*time.Second, "with an answer between two probes")
		want(true, time.Second, "after two in a row")
		want(true, time.Hour, "while it hangs")
		close(recovered)
		want(false, 0, "once it answers")
		burst()
		want(false, time.Minute, "when only some jobs are slow")
	})
}
