package sheet_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/xuri/excelize/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/job"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

var cabeus, cirrus = must(builtin.Load("cabeus")), must(builtin.Load("cirrus"))

func wantTheRow(t *testing.T, content []byte) {
	t.Helper()
	want := []allocation.Row{{
		Code: "0042", Awards: allocation.Amounts{"SBU": must(job.ParseAmount("1234.125"))},
		Span: allocation.Span{First: must(usage.ParseDay("2026-10-01")), Last: must(usage.ParseDay("2027-09-30"))},
	}}
	got, err := sheet.Read(content, cabeus, sheet.Options{})
	if diff := cmp.Diff(want, got.Rows, cmpopts.IgnoreFields(allocation.Row{}, "Line")); diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAFileAsPeopleSaveItGivesTheCleanFilesRow(t *testing.T) {
	for name, text := range map[string]string{
		"clean":                  "Project,Start,End,Award\n0042,2026-10-01,2027-09-30,1234.125\n",
		"German":                 "\ufeffProject;Start;End;Award\r\n0042;01.10.2026;30.09.2027;1.234,125\r\n",
		"American":               "Project,Start,End,Award\r0042,10/1/2026,9/30/2027,\"1,234.125\"",
		"French, with tabs":      "Project\tStart\tEnd\tAward\n0042\t01/10/2026\t30/09/2027\t1\u202f234,125\n",
		"short years, American":  "Project,Start,End,Award\n0042,10/1/26,9/30/27,1234.125\n",
		"short years, British":   "Project,Start,End,Award\n0042,01/10/26,30/09/27,1234.125\n",
		"German headings":        "Projekt;Beginn;Ende;Betrag\n0042;01.10.26;30.09.27;1.234,125 SBU\n",
		"the unit as a heading":  "Project,Grant,Start,End,SBUs awarded\n0042,\"90,000\",2026-10-01,2027-09-30,1234.125\n",
		"a funder's money":       "Project,Funding (USD),Start,End,Award\n0042,\"$90,000\",2026-10-01,2027-09-30,1234.125\n",
		"months in words":        "Project,Start,End,Award\n0042,\"October 1st, 2026\",30-Sep-27,1'234.125\n",
		"midnight":               "Project,Start,End,Award\n0042,2026-10-01 00:00:00,2027-09-30T23:59:59,+1234.1250\n",
		"a title and empty rows": "Projects\n\n,,,\nProject,Start,End,Award\n,,,\n0042,2026-10-01,2027-09-30,1234.125\nTotal,,,1234.125\n",
		"other headings":         " AWARD (sbu) ,end_date,Notes,Start Date,GID,Site\n1234.125,2027-09-30,hello,2026-10-01, 0042 ,Cabeus\n",
	} {
		t.Run(name, func(t *testing.T) { wantTheRow(t, []byte(text)) })
	}
}

func TestWhatIsAmbiguousSaysWhyUntilSomethingSettlesIt(t *testing.T) {
	const head, row = "Project;Start;End;Award\n", "p;01/02/2027;03/04/2027;1,500\n"
	read := func(text string, options sheet.Options) string {
		r := must(sheet.Read([]byte(head+text), cabeus, options)).Rows[0]
		if len(r.Faults) > 0 {
			return strings.Join(r.Faults, "\n")
		}
		return fmt.Sprint(r.Span.First, " ", r.Awards["SBU"])
	}
	const amount = "Award: “1,500” could mean 1500 or 1.5; under Decimal mark, choose Point for 1500 or Comma for 1.5"
	const unsettled = "Start: “01/02/2027” could mean 2027-02-01 or 2027-01-02; say which comes first in this file's dates\n" +
		"End: “03/04/2027” could mean 2027-04-03 or 2027-03-04; say which comes first in this file's dates\n" +
		amount
	const british, american = "q;13/01/2027;14/01/2027;2,5\n", "r;01/13/2027;01/14/2027;2.5\n"
	for name, c := range map[string]struct{ got, want string }{
		"alone":                       {read(row, sheet.Options{}), unsettled},
		"other rows disagree":         {read(row+british+american, sheet.Options{}), unsettled},
		"another row, one way":        {read(row+british, sheet.Options{}), amount},
		"a decimal that is chosen":    {read(row+british, sheet.Options{Decimals: sheet.Comma}), "2027-02-01 1.5"},
		"a decimal that a row denies": {read(row+american, sheet.Options{Decimals: sheet.Comma}), "Award: “1,500” could mean 1500 or 1.5; rewrite it in the file, since “2.5” in row 3 is not written in the way that you chose"},
		"another row, the other":      {read(row+american, sheet.Options{}), "2027-01-02 1500"},
		"an option":                   {read(row, sheet.Options{Dates: sheet.DayFirst, Decimals: sheet.Point}), "2027-02-01 1500"},
		"the wrong option":            {read("q;13/01/2027;2027-02-01;2", sheet.Options{Dates: sheet.MonthFirst}), "Start: “13/01/2027” is not written in the way that you chose"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, c.got, c.want)
		}
	}
}

func TestANoteNamesTheCellThatSettledOthers(t *testing.T) {
	const text = "Project;Start;End;Award\np;01/10/2026;03/04/2027;40,000\nq;2026-10-01;30/09/2027;12.5\n"
	want := []string{
		"“40,000” in row 2 is read as 40000, to agree with “12.5” in row 3.",
		"“01/10/2026” in row 2 is read as 2026-10-01, to agree with “30/09/2027” in row 3. That also settles 1 other date.",
	}
	if diff := cmp.Diff(want, must(sheet.Read([]byte(text), cabeus, sheet.Options{})).Notes); diff != "" {
		t.Error(diff)
	}
	chosen := must(sheet.Read([]byte(text), cabeus, sheet.Options{Dates: sheet.DayFirst, Decimals: sheet.Point}))
	if len(chosen.Notes) > 0 {
		t.Errorf("what was chosen has the notes %q", chosen.Notes)
	}
}

func TestAFaultNamesItsCause(t *testing.T) {
	const head = "Project,Start,End,Unit,Award,Site\n"
	for text, want := range map[string]string{
		head + "p,2026-10-01,2027-09-30,GPU-hours,50,000,":     "more cells than the header",
		head + "p,2026-10-01,2027-09-30,,5":                    "say whether the amount is in GPU-hours or CPU core-hours",
		head + "p,2026-10-01,2027-09-30,SBU,5":                 "not in “SBU”",
		head + "p,26-10-01,2027-09-30":                         "could mean 2001-10-26 or 2026-10-01",
		head + "p,10/1/26,9/3/27":                              "could mean 2026-01-10 or 2026-10-01",
		head + "p,2026-10-01,2027-09-30,GPU-hours,$500":        "not in “$”",
		head + "p,2026-10-01,2027-09-30,GPU-hours,#N/A":        "not a number",
		head + "p,TBD,TBD,GPU-hours,5":                         "needs its first and its last day",
		head + "TBD,2026-10-01,2027-09-30":                     "needs its project's code",
		head + "Total,2026-10-01,2027-09-30,GPU-hours,5":       "a heading or a total",
		head + "Physics\np1,2026-10-01,2027-09-30":             "a heading or a total",
		"Project,PI\np,\"surname, given\"":                     "one person's name or two user names",
		"Project,Members\np,\"Surname, Given, Other, Person\"": "a person's own name",
		"Project,Grant\np,7654321":                             "“Grant” could hold the award, or something else",
		"Project,Award,Hours\np":                               "could be under “Award” or “Hours”",
		"Project,Award,GPU-hours\np":                           "could be under “Award” or “GPU-hours”",
		head + "p,2026-10-01,2027-02-30":                       "End: “2027-02-30” is not a date",
		head + "p,1970-01-01,1970-01-01":                       "this century",
		head + "p,2026-10-01,2027-09-30,gpu hour,5E+04":        "may have lost digits",
		head + "p,,,,,cabeus":                                  "you are loading into Cirrus",
		head + ",2026-10-01,2027-09-30":                        "needs its project's code",
		head + "p,\"2026":                                      "line 2 has a quotation mark",
		head + "Z\xfcrich":                                     "line 2 is not UTF-8",
		head:                                                   "no rows",
		head + strings.Repeat("p\n", sheet.MaxRows+1):          "more than 5,000 rows",
		"Project,Members\np," + strings.Repeat("a;", 10_001):   "more than 10,000 members",
		strings.Repeat("x", int(sheet.MaxSize)+1):              "larger than 1 MB",
		"Project,Award,Award\np":                               "mean the same",
		"a,b\n1,2":                                             "no header",
		"PK\x03\x04 broken":                                    "not an .xlsx workbook",
		"\xd0\xcf\x11\xe0 old":                                 "old .xls",
	} {
		read, err := sheet.Read([]byte(text), cirrus, sheet.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(read.Rows[0].Faults)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.80q: got %s, want %q", text, got, want)
		}
	}
}

func TestColumnsThatAreNotReadAreNamed(t *testing.T) {
	notes := must(sheet.Read([]byte("Project,Remaining,Grant,SBUs\np,5,$900\n"), cabeus, sheet.Options{})).Notes
	if diff := cmp.Diff([]string{"These columns are not read: “Remaining” and “Grant”. The award is taken from “SBUs”."}, notes); diff != "" {
		t.Error(diff)
	}
}

func TestAWorkbookIsReadByValueWhateverItsFormats(t *testing.T) {
	var template bytes.Buffer
	ok(t, sheet.WriteXLSXTemplate(&template))
	book := must(excelize.OpenReader(&template))
	format := func(place, code string) error {
		return book.SetCellStyle("Sheet1", place, place, must(book.NewStyle(&excelize.Style{CustomNumFmt: &code})))
	}
	row := []any{42, "", "", "", "", time.Date(2026, 10, 1, 0, 0, 0, 0, time.UTC), "30 Sep 2027", "SBU", 1234.1250000000002}
	ok(t, book.SetSheetRow("Sheet1", "A2", &row), format("A2", "0000"), format("F2", "mm/dd/yy"), format("I2", "#,##0"))
	must(book.NewSheet("Notes"))
	ok(t, book.SetCellStr("Notes", "A1", "Project"))
	content := func() []byte { return must(book.WriteToBuffer()).Bytes() }
	wantTheRow(t, content())

	wantFault := func(want string) {
		t.Helper()
		if _, err := sheet.Read(content(), cabeus, sheet.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ok(t, book.SetCellFormula("Sheet1", "J2", "1+1"))
	wantFault("formula in J2 has no saved result")
	ok(t, book.SetCellStr("Notes", "B1", "Award"))
	wantFault("load one at a time")
}
