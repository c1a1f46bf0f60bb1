package spend

import (
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
)

func TestWhatIsCommittedCountsOnceItIsKnown(t *testing.T) {
	d := &dashboard{
		today: 5, shown: allocation.Standing{Period: &allocation.Period{Span: allocation.Span{First: 1, Last: 10}}},
		balance: allocation.Balance{Awarded: job.Whole(100), Spent: job.Whole(30), Committed: job.Some(job.Whole(25))},
	}
	cards := d.cards()
	if committed, available := cards[1], cards[2]; committed.words != "" || committed.amount.String() != "25" ||
		available.title != "Available" || available.amount.String() != "45" {
		t.Errorf("got %+v and %+v", committed, available)
	}
}

func TestAShareIsRoundOnlyIfItIsExact(t *testing.T) {
	for part, want := range map[int64]string{0: "0%", 4: "under 1%", 615: "62%", 996: "over 99%", 1000: "100%", 1004: "over 100%", 1500: "150%"} {
		if got := job.Percent(job.Whole(part), job.Whole(1000)); got != want {
			t.Errorf("%d of 1,000 reads %q, want %q", part, got, want)
		}
	}
}
