package books_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/books"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/usage"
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
		"Days on which no run ended: 2 Feb 2027, 4 Feb 2027 to 9 Feb 2027, 11 Feb 2027 to 19 Feb 2027, 21 Feb 2027 to 27 Feb 2027.",
		"Runs with no price: 1.",
		"Projects with runs outside every award period: s2002.",
	}, p.checklist(spendtest.Site, "2027-02"))
	before := p.checklist(spendtest.Site, "2027-02")
	p.close("2027-02")
	p.AddProject(spendtest.Site, "stray")
	same(t, before, p.checklist(spendtest.Site, "2027-02"))
	same(t, []string{"No usage has been imported."}, p.checklist("cirrus", "2027-02"))
}

func TestTheChecklistSaysWhereTheLedgerEndsAndWhatElseWouldClose(t *testing.T) {
	p := start(t)
	p.close("2026-12")
	list := must(p.Books.Checklist(t.Context(), access.Operator(), spendtest.Site, month("2027-03")))
	same(t, "January 2027 to February 2027 are still open, and are closed first, each with statements of its own.", list.AlsoCloses())
	same(t, books.Item{Check: books.LedgerEndsEarly, Count: 31, Text: "The ledger does not reach the month's end: its latest run ended 28 Feb 2027 14:00 PST."}, list.Items[0])
}

func TestTheChecklistHasFlaggedAndHeldRunsAssumedRatesAndUnfinishedImports(t *testing.T) {
	p, ctx := start(t), t.Context()
	count := func(siteID string, check books.Check) int {
		list := must(p.Books.Checklist(ctx, access.Operator(), siteID, month("2027-02")))
		return job.Sum(job.Where(list.Items, func(i *books.Item) bool { return i.Check == check }), func(i *books.Item) int { return i.Count })
	}
	p.Import("cirrus", spendtest.Sacct("ec01",
		"1|ann|gpu-cascade|gpu|cascade1|billing=2,cpu=20,gres/gpu=2,node=1", "2|ann|gpu-cascade|gpu|cascade1|billing=7,cpu=20,gres/gpu=2,node=1"))
	same(t, 1, count("cirrus", books.Flagged))

	log := spendtest.Log(spendtest.Run{ID: 20, User: "ann", End: "2027-02-03 12:00", Hours: 1})
	assumed := must(builtin.Load(spendtest.Site))
	assumed.ID = "new"
	assumed.SetStatus(site.Path("rates."+assumed.Rates[0].Key()), site.Assumed)
	must(p.Catalog.Publish(ctx, catalog.Publication{Site: assumed, By: "test", Reason: "test"}))
	p.Import("new", log)
	same(t, 1, count("new", books.AssumedRate))

	into := usage.Import{Site: spendtest.Site}
	must(p.Ledger.ImportFile(ctx, into, "other", strings.NewReader(strings.ReplaceAll(log, "pbspl4", "elsewhere"))))
	same(t, 1, count(spendtest.Site, books.Held))

	// It fails after its first transactions.
	log = strings.Repeat(log, 30_000)
	_, err := p.Ledger.ImportFile(ctx, into, "february", io.MultiReader(strings.NewReader(log), iotest.ErrReader(errors.New("the disk failed"))))
	refused(t, "the disk failed", err)
	same(t, 1, count(spendtest.Site, books.UnfinishedImport))
	must(p.Ledger.ImportFile(ctx, into, "february", strings.NewReader(log)))
	same(t, 0, count(spendtest.Site, books.UnfinishedImport))
}

func TestAMonthBeforeASitesFirstRunAndEntryIsRefusedUnlessItHasNothing(t *testing.T) {
	p := start(t)
	_, err := p.Books.Close(t.Context(), account.Operator(), spendtest.Site, month("2025-08"))
	refused(t, "August 2025 has nothing to close, since the first run or award entry at Cabeus is of 10 Sep 2025", err)
	same(t, 1, len(must(p.Books.Close(t.Context(), account.Operator(), "cirrus", month("2025-08")))))
}
