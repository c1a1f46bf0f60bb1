package demo

import (
	"slices"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
)

func TestMonthsAreClosedButForTheLastWhichHasALateRun(t *testing.T) {
	t.Parallel()
	p := openDemo(t, founded).fill()
	store := p.collector().Books
	months := must(store.Months(t.Context(), access.Operator(), "cabeus"))
	states := job.Each(months, func(m books.MonthStatus) books.State { return m.State })
	if !slices.Equal(states[:5], []books.State{books.Running, books.Open, books.Closed, books.Closed, books.Closed}) {
		t.Errorf("the months are %v", states)
	}
	if late := p.count("booked_runs WHERE site_id = 'cabeus' AND project_code = 's1001' AND kind = 'late_run'"); late != 1 {
		t.Errorf("s1001 has %d late runs", late)
	}
	if wrong := must(store.Verify(t.Context())).Wrong; len(wrong) > 0 {
		t.Errorf("the closed months are wrong: %v", wrong)
	}
}
