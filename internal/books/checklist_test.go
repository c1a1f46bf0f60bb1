package books_test

import (
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/web/spend/spendtest"
)

func (p portal) checklist(siteID, text string) []string {
	list := must(p.Books.Checklist(p.t.Context(), access.Operator(), siteID, month(text)))
	return job.Each(list.Items, func(item books.Item) string { return item.Text })
}

func TestTheChecklistHasWhatIsUnmatchedOrMissingInTheMonthsToClose(t *testing.T) {
	p := start(t)
	p.close("2027-01")
	must(0, p.Projects.SetReferences(t.Context(), account.Operator(), p.Project, "CC1", "", "test"))
	p.add(spendtest.Run{ID: 20, User: "zed", End: "2027-02-01 12:00", Hours: 1, Group: "stray"},
		spendtest.Run{ID: 21, User: "ann", End: "2027-02-03 12:00", Hours: 1},
		spendtest.Run{ID: 22, User: "zed", End: "2027-03-01 01:00", Hours: 1, Group: "later"})
	p.Import(spendtest.Site, "02/28/2027 09:00:00;E;23.pbspl4;user=ann group=s1001 queue=gpu_normal start=1803830400 end=1803834000 Exit_status=0\n")
	same(t, []string{
		`Codes that have runs and no project: “stray”.`,
		"Projects that have charges and no cost centre: s2002.",
		"Days on which no run ended: 2 Feb 2027, 4 Feb 2027, 5 Feb 2027, 6 Feb 2027 and 19 more.",
		"Runs with no price: 1.",
		"Projects with runs outside every award period: s2002.",
	}, p.checklist(spendtest.Site, "2027-02"))
	same(t, 0, len(p.checklist(spendtest.Site, "2027-01")))
	same(t, []string{"No usage has been imported."}, p.checklist("cirrus", "2027-02"))
}

func TestTheChecklistSaysWhereTheLedgerEndsAndWhatElseWouldClose(t *testing.T) {
	p := start(t)
	p.close("2026-12")
	list := must(p.Books.Checklist(t.Context(), access.Operator(), spendtest.Site, month("2027-03")))
	same(t, "January 2027 to February 2027 are still open, and are closed first, each with statements of its own.", list.AlsoCloses())
	same(t, books.Item{Check: books.LedgerEndsEarly, Count: 31, Text: "The ledger does not reach the month's end: its latest run ended 28 Feb 2027 14:00 PST."}, list.Items[0])
}
