package table_test

import (
	"bytes"
	"errors"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTextStaysTextAndAmountsKeepEveryDigit(t *testing.T) {
	rows := []table.Row{
		{table.Text(" =1+1"), table.Amount(must(job.ParseAmount("-98765432109.000001"))), table.Day(365)},
		{table.Text("007"), table.Count(-3)},
		{table.Text("a,\nb"), table.AmountIf(job.Whole(4), false), table.Day(0)},
	}
	list := table.Table{Name: "List", Columns: []string{"name", "@amount", "day"}, Rows: table.Given(rows)}

	var file bytes.Buffer
	must(0, list.Write(&file, table.CSV))
	same(t, "name,'@amount,day\n' =1+1,-98765432109.000001,1971-01-01\n007,-3,\n\"a,\nb\",,\n", file.String())

	file.Reset()
	must(0, list.Write(&file, table.XLSX))
	book := must(excelize.OpenReader(&file))
	defer book.Close()
	same(t, [][]string{{"name", "@amount", "day"}, {" =1+1", "-98765432109.000001", "1971-01-01"}, {"007", "-3"}, {"a,\nb"}}, must(book.GetRows("List")))
	same(t, "", must(book.GetCellFormula("List", "A2")))
	same(t, excelize.CellTypeUnset, must(book.GetCellType("List", "B3")))
	same(t, 21, must(book.GetColWidth("List", "B")))
}

func TestRowsThatASheetCannotHoldGoOnToTheNext(t *testing.T) {
	var numbers []int
	want := [][]string{{"n"}, {"n"}, {"n"}}
	for n := range 310 {
		numbers = append(numbers, n)
		want[n/150] = append(want[n/150], strconv.Itoa(n))
	}
	list := table.Table{Name: "List", Columns: []string{"n"}, Rows: table.Each(numbers, func(n int) table.Row { return table.Row{table.Count(n)} })}
	var file bytes.Buffer
	must(0, table.WriteShortSheets(list, &file, 151))
	book := must(excelize.OpenReader(&file))
	defer book.Close()
	same(t, []string{"List", "List 2", "List 3"}, book.GetSheetList())
	same(t, want, job.Each(book.GetSheetList(), func(sheet string) []string { return must(book.GetCols(sheet))[0] }))
}

func TestAReadThatFailsAtOnceWritesNothing(t *testing.T) {
	failure := errors.New("no database")
	read := func(int) ([]int, int, error) { return nil, 0, failure }
	list := table.Table{Name: "List", Columns: []string{"n"}, Rows: table.Paged(read, func(n int) table.Row { return table.Row{table.Count(n)} })}
	for _, format := range []table.Format{table.CSV, table.XLSX} {
		var file bytes.Buffer
		same(t, true, errors.Is(list.Write(&file, format), failure))
		same(t, "", file.String())
	}
}
