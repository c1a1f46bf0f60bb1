package slurmhook

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// The clock is synctest's, so the waits are exact.
func TestALookupIsRenewedAndASlowOneIsNotWaitedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type answer struct {
			takes time.Duration
			value string
		}
		answers := make(chan answer, 4)
		for _, a := range []answer{{3 * time.Second, "first"}, {50 * time.Millisecond, "second"}, {5 * time.Second, "third"}} {
			answers <- a
		}
		l := newLookups(func(context.Context, string) (string, error) {
			a := <-answers
			time.Sleep(a.takes)
			return a.value, nil
		})
		for i, step := range []struct {
			after time.Duration
			want  answer
		}{
			{0, answer{time.Second, ""}},
			{0, answer{0, ""}},
			{5 * time.Second, answer{0, "first"}},
			{time.Minute, answer{50 * time.Millisecond, "second"}},
			{time.Minute, answer{200 * time.Millisecond, "second"}},
			{10 * time.Second, answer{0, "third"}},
		} {
			time.Sleep(step.after)
			began := time.Now()
			value, _ := l.get(t.Context(), "ada")
			if got := (answer{time.Since(began), value}); got != step.want {
				t.Errorf("step %d gave %v, want %v", i, got, step.want)
			}
		}
	})
}
