package statement_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/statement"
	"gpuportal/internal/table"
	"gpuportal/web/spend/spendtest"
)

func TestStretchesCoverEachDayOnce(t *testing.T) {
	periods := []allocation.Period{
		{ID: 1, Span: allocation.Span{First: 1, Last: 4}}, {ID: 2, Span: allocation.Span{First: 5, Last: 12}},
		{ID: 3, Span: allocation.Span{First: 20, Last: 25}}, {ID: 4, Span: allocation.Span{First: 40, Last: 50}},
	}
	want := []statement.Stretch{
		{Span: allocation.Span{First: 10, Last: 12}, Period: &periods[1]}, {Span: allocation.Span{First: 13, Last: 19}},
		{Span: allocation.Span{First: 20, Last: 25}, Period: &periods[2]}, {Span: allocation.Span{First: 26, Last: 30}},
	}
	if diff := cmp.Diff(want, statement.Stretches(allocation.Span{First: 10, Last: 30}, periods)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFileAddsUpThoughRunsArrive(t *testing.T) {
	p := spendtest.Start(t).Fill()
	st := spendtest.Must(p.Books.Statement(t.Context(), access.Operator(), p.Project, p.Current.Span))
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 10, User: "ann", End: "2027-03-01 01:00", Hours: 1}))

	var balances []string
	spendtest.Must(0, st.Table(t.Context()).Rows(func(row table.Row) error {
		balances = append(balances, row[6].String())
		return nil
	}))
	want := []string{"0", "1000", "905.35", "829.63", "640.33", "621.4", "603.06", "613.06", "603.595", "603.595"}
	if diff := cmp.Diff(want, balances); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
