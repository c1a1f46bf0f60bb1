package spend_test

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/allocation"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func csvRows(reply *webtest.Reply) [][]string {
	return spendtest.Must(csv.NewReader(strings.NewReader(reply.Want(http.StatusOK).Body)).ReadAll())
}

func workbook(t *testing.T, reply *webtest.Reply) *excelize.File {
	book := spendtest.Must(excelize.OpenReader(strings.NewReader(reply.Want(http.StatusOK).Body)))
	t.Cleanup(func() { _ = book.Close() })
	return book
}

// amounts keeps the columns from the date to the balance.
func amounts(rows [][]string) []string {
	var lines []string
	for _, row := range rows[1:] {
		lines = append(lines, strings.Join(row[1:7], ","))
	}
	return lines
}

func TestStatementsAddUp(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ann := p.Login("ann")
	for name, c := range map[string]struct {
		query string
		want  []string
	}{
		"the current period closes at the dashboard's balance": {"", []string{
			"2026-10-01,balance brought forward,SBU,,,0",
			"2026-10-01,grant,SBU,1000,,1000",
			"2026-10-05,run,SBU,,94.65,905.35",
			"2026-11-10,run,SBU,,75.72,829.63",
			"2027-02-10,run,SBU,,189.3,640.33",
			"2027-02-20,run,SBU,,18.93,621.4",
			"2027-02-28,run,SBU,,18.34,603.06",
			"2027-03-01,correction,SBU,10,,613.06",
			"2027-03-01,closing balance,SBU,,,613.06",
		}},
		"a month opens with what came before, and leaves out what came after": {"?from=2026-11-01&to=2026-11-30", []string{
			"2026-11-01,balance brought forward,SBU,,,905.35",
			"2026-11-10,run,SBU,,75.72,829.63",
			"2026-11-30,closing balance,SBU,,,829.63",
		}},
		"each period has its own balance, and unfunded days have none": {"?from=2025-01-01&to=2026-10-04", []string{
			"2025-09-10,run,SBU,,18.93,",
			"2025-10-01,balance brought forward,SBU,,,0",
			"2025-10-01,grant,SBU,100,,100",
			"2026-09-30,run,SBU,,37.86,62.14",
			"2026-09-30,closing balance,SBU,,,62.14",
			"2026-10-01,balance brought forward,SBU,,,0",
			"2026-10-01,grant,SBU,1000,,1000",
			"2026-10-04,closing balance,SBU,,,1000",
		}},
		"days with nothing give only the titles": {"?from=2020-01-01&to=2020-01-31", nil},
	} {
		t.Run(name, func(t *testing.T) {
			address := link.Statement(p.Project.ID)
			same(t, c.want, amounts(csvRows(ann.Get(address+".csv"+c.query))))
			same(t, c.want, amounts(spendtest.Must(workbook(t, ann.Get(address+".xlsx"+c.query)).GetRows("Statement"))))
		})
	}

	same(t, []string{
		"Brought forward to 1 Feb 2027 | 829.63",
		"correction, 1 Mar 2027 @agreed | 10",
		"1 job of ann GPU-hours held: 20 | -189.3",
		"1 job of cat GPU-hours held: 2 | -18.93",
		"1 job of eve GPU-hours held: 1 | -18.34",
		"Charged 226.57 SBU for 3 jobs in all | -226.57",
		"Closing balance on 1 Mar 2027 | 613.06",
	}, spendtest.Rows(ann.Get(link.Statement(p.Project.ID)+"?from=2027-02-01"), ".statement"))
	ann.Get(link.Statement(p.Project.ID)+".csv?from=2027-02-01&to=2027-01-01").Want(http.StatusBadRequest, "1 Jan 2027, is before the first")
	ann.Get(link.Statement(p.Project.ID)+"?from=yesterday").Want(http.StatusBadRequest, "is not a date")
}

func TestTextInAStatementStaysText(t *testing.T) {
	p := spendtest.Start(t).Fill()
	names := []string{"=SUM(A1)", "+1", "-2+3", "@cmd"}
	for i, name := range names {
		p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20 + i, User: "ann", End: "2026-12-01 12:00", Hours: 1, Name: name}))
	}
	const day = "?from=2026-12-01&to=2026-12-01"
	ann, address := p.Login("ann"), link.Statement(p.Project.ID)
	rows, book := csvRows(ann.Get(address+".csv"+day)), workbook(t, ann.Get(address+".xlsx"+day))
	for i, name := range names {
		cell := spendtest.Must(excelize.CoordinatesToCellName(9, i+3))
		same(t, "'"+name, rows[i+2][8])
		same(t, name, spendtest.Must(book.GetCellValue("Statement", cell)))
		same(t, excelize.CellTypeInlineString, spendtest.Must(book.GetCellType("Statement", cell)))
		same(t, "", spendtest.Must(book.GetCellFormula("Statement", cell)))
	}
	same(t, "'@agreed", csvRows(ann.Get(address + ".csv"))[2][17])
}

func TestAStatementKeepsEveryDigit(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.Post(p.Project, p.Current, allocation.Grant, "98765432109.000001", "SBU")
	p.Post(p.Project, p.Current, allocation.Correction, "-0.000002", "SBU")
	ann, address := p.Login("ann"), link.Statement(p.Project.ID)
	want := []string{
		"2027-03-01,balance brought forward,SBU,,,603.06",
		"2027-03-01,correction,SBU,10,,613.06",
		"2027-03-01,grant,SBU,98765432109.000001,,98765432722.060001",
		"2027-03-01,correction,SBU,-0.000002,,98765432722.059999",
		"2027-03-01,closing balance,SBU,,,98765432722.059999",
	}
	same(t, want, amounts(csvRows(ann.Get(address+".csv?from=2027-03-01"))))
	book := workbook(t, ann.Get(address+".xlsx?from=2027-03-01"))
	same(t, "98765432722.059999", spendtest.Must(book.GetCellValue("Statement", "G6", excelize.Options{RawCellValue: true})))
	same(t, "-0.000002", spendtest.Must(book.GetCellValue("Statement", "E5", excelize.Options{RawCellValue: true})))
	same(t, excelize.CellTypeUnset, spendtest.Must(book.GetCellType("Statement", "E5")))
}
