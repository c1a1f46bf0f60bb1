package sheet_test

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
)

// asWorkbook saves a CSV file as a spreadsheet program would, with its numbers as numbers.
func asWorkbook(text string) []byte {
	book := excelize.NewFile()
	for i, record := range must(csv.NewReader(strings.NewReader(text)).ReadAll()) {
		for j, field := range record {
			place := must(excelize.CoordinatesToCellName(j+1, i+1))
			if number, err := strconv.ParseFloat(field, 64); err == nil {
				must(0, book.SetCellFloat("Sheet1", place, number, -1, 64))
			} else {
				must(0, book.SetCellStr("Sheet1", place, field))
			}
		}
	}
	return must(book.WriteToBuffer()).Bytes()
}

// wantRows reads a file as CSV and as a workbook. Each row is written as its code, people, awards and faults.
func wantRows(t *testing.T, at *site.Site, text string, options sheet.Options, want string) {
	t.Helper()
	for format, content := range map[string][]byte{"CSV": []byte(text), "XLSX": asWorkbook(text)} {
		var rows []string
		for _, row := range must(sheet.Read(content, at, options)).Rows {
			words := []string{row.Code}
			for _, n := range row.Members {
				words = append(words, n.User+n.Account)
			}
			words = append(append(words, row.Awards.String()), row.Faults...)
			rows = append(rows, strings.TrimSpace(strings.Join(words, " ")))
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("%s of %q:\ngot  %s\nwant %s", format, text, got, want)
		}
	}
}

const year = "2026-10-01,2027-09-30"

func TestTotalsAndRemarksAreNoProjects(t *testing.T) {
	const rows = "Project,Title,PI,Start,End,Award\ns1,,ab1," + year + ",100\ns2,,ab2," + year + ",20\n%s\ns3,,ab3," + year + ",3\n"
	for _, row := range []string{
		"Total,,,,,120", "Sub-total:,,,,,120", "Physics Total,,,,,120", "Total of 2 projects,,2,,,120", ",Subtotal,,,,120", "s2,Total,,,,120",
		"Zwischensumme,,,,,120", "Summe,,,,,", "合計,,,,,120", "Total,,," + year + ",120", "Total,,,,,119",
		"Toplam,,,,,120", ",,,,,120", "```,,,,,", "Figures are from the last call.,,,,,",
	} {
		wantRows(t, cabeus, fmt.Sprintf(rows, row)+"Grand total,,,,,123\n", sheet.Options{}, "s1 ab1 100 SBU; s2 ab2 20 SBU; s3 ab3 3 SBU")
	}
}

func TestAProjectIsNotTakenForATotal(t *testing.T) {
	const rows = "Project,Title,PI,Start,End,Award\ns1,,," + year + ",100\ns2,,," + year + ",20\n"
	for row, want := range map[string]string{
		"sum,,ab1," + year + ",120":         "sum ab1 120 SBU",
		"s3,Total energy,," + year + ",120": "s3 120 SBU",
		"flow,,," + year + ",120":           "flow 120 SBU",
		"s3,,,,,":                           "s3",
		"s3,,,,,120":                        "s3 120 SBU Start: a period needs its first and its last day End: a period needs its first and its last day",
	} {
		wantRows(t, cabeus, rows+row, sheet.Options{}, "s1 100 SBU; s2 20 SBU; "+want)
	}
}

func TestTheAwardComesFromTheRightColumn(t *testing.T) {
	const rivals = "Project,Start,End,Award,SBUs\np1," + year + ",7654321,500\n"
	wantRows(t, cabeus, rivals, sheet.Options{Award: "SBUs"}, "p1 500 SBU")
	wantRows(t, cabeus, rivals, sheet.Options{Award: sheet.NoAward}, "p1")
	wantRows(t, cabeus, "Project,Start,End,Grant\np1,"+year+",500\n", sheet.Options{Award: "Grant"}, "p1 500 SBU")
	wantRows(t, cabeus, "Project,Start,End,Grant (SBU)\np1,"+year+",500\np2,"+year+",TBD\n", sheet.Options{}, "p1 500 SBU; p2")
	wantRows(t, cirrus, "Project,Start,End,GPU hours,Award (CPU core-hours)\np1,"+year+",5,70\n", sheet.Options{}, "p1 70 CPU core-hours and 5 GPU-hours")
	wantRows(t, must(builtin.Load("aws-pcs")), "Project,Start,End,Award\np1,"+year+`,"$1,200.50"`, sheet.Options{}, "p1 1,200.50 USD")
}

func TestCommasDividePeopleOnlyInAList(t *testing.T) {
	for cells, want := range map[string]string{
		`p,"ab1, cd2"`:                        "p ab1 cd2",
		`p,"ann, bob, cy"` + "\nq,\"di, ed\"": "p ann bob cy; q di ed",
		`p,"Surname, Given <ab@example.org>; Other Person <cd@example.org>"`: "p ab@example.org cd@example.org",
	} {
		wantRows(t, cabeus, "Project,Members\n"+cells, sheet.Options{}, want)
	}
}

func TestYearFirstIsAChoice(t *testing.T) {
	rows := must(sheet.Read([]byte("Project,Start,End\np,26-10-01,27-09-30\n"), cabeus, sheet.Options{Dates: sheet.YearFirst})).Rows
	if got := rows[0].Span.String(); got != "1 Oct 2026 to 30 Sep 2027" {
		t.Errorf("got %s", got)
	}
}

func TestAColumnHeadedGrantIsTheReferenceUnlessItHoldsAmounts(t *testing.T) {
	for name, c := range map[string]struct{ headings, cells, chosen, want string }{
		"beside an award":         {"Grant,Award", "7654321,5", "", "7654321 5"},
		"alone, and no number":    {"Grant", "EP/X012345/1", "", "EP/X012345/1 0"},
		"alone, and not awarded":  {"Grant", "7654321", sheet.NoAward, "7654321 0"},
		"alone, and awarded":      {"Grant", "500", "Grant", " 500"},
		"a funder's money":        {"Grant,Award", "€90000,5", "", " 5"},
		"beside a plainer column": {"Grant,Grant no.,Award", "90000,007,5", "", "007 5"},
	} {
		text := "Project,Start,End," + c.headings + "\np1,2026-10-01,2027-09-30," + c.cells
		row := must(sheet.Read([]byte(text), cabeus, sheet.Options{Award: c.chosen})).Rows[0]
		if got := row.GrantReference + " " + row.Awards["SBU"].String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
