package jobs

import (
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/usage"
)

func TestAPageSaysWhenItsIdleCostIsNotWhatCountsAsAvoidable(t *testing.T) {
	for want, run := range map[string]usage.Run{
		"A prepaid block covered":       {Prepaid: true},
		"The charge was refunded":       {Refunded: job.Whole(100)},
		"After the refund, 10 SBU of":   {Refunded: job.Whole(90)},
		"counts once, under timed-out ": {Facts: job.Run{EndState: job.TimedOut}},
	} {
		run.Charge = usage.Charge{Unit: "SBU", Amount: job.Whole(100), Unused: job.Whole(75)}
		if got := useOf(&runView{Detail: usage.Detail{Run: run}}).howItCounts(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
