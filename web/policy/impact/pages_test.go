package impact_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const siteID = spendtest.Site

// desk has spendtest's runs, and one more of s1001 that asked for 24 h and took 3.
type desk struct {
	*spendtest.Portal
	t      *testing.T
	admin  *account.Person
	drafts *policy.Store
}

func start(t *testing.T) *desk {
	p := spendtest.Start(t).Fill()
	log := spendtest.Log(spendtest.Run{ID: 10, User: "ann", End: "2027-02-25 12:00", Hours: 3})
	p.Import(siteID, strings.Replace(log, "Resource_List.walltime=03", "Resource_List.walltime=24", 1))
	return &desk{p, t, p.SiteAdmin("admin", siteID), p.Policy}
}

func must[T any](value T, err error) T { return spendtest.Must(value, err) }

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// edit sets gpu_normal's wall time, and the price of an hour on four A100s.
func (d *desk) edit(hours, price int64) policy.Draft {
	return must(d.drafts.Edit(d.t.Context(), d.admin, siteID, func(s *site.Site) error {
		s.Queue("gpu_normal", "").Limits.MaxWalltime, s.Rates[0].Terms[0].Price = time.Duration(hours)*time.Hour, job.Whole(price)
		return nil
	}))
}

func (d *desk) publishRate() {
	must(d.drafts.Publish(d.t.Context(), d.admin, siteID, d.edit(24, 40).ETag(), policy.Publication{Reason: "The agreed rate"}))
}

// reviewed reloads the review until its replay has ended.
func (d *desk) reviewed(c *webtest.Client) *webtest.Reply {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if reply := c.Get(link.Review(siteID)); reply.Page.Find("#impact progress").Length() == 0 {
			return reply
		}
	}
	d.t.Fatal("the replay does not end")
	return nil
}

func TestTheReviewShowsTheImpactAndItsRowsOpenTheirJobs(t *testing.T) {
	d := start(t)
	c := d.As(d.admin)
	c.Get(link.Impact(siteID)).Want(http.StatusOK, "it has no impact")
	first := d.edit(4, 40)
	review := d.reviewed(c).Want(http.StatusOK, "for the last 90 days (6 jobs)", "1 of the refused jobs finished within 4 h.")
	same(t, "Jobs refused 3 50% · 2 users", review.Text(".refused p"))
	// 34 A100-hours at 0.535 more, on 340.15 with the GH200's hour.
	same(t, "Charges in SBU +5.3% +18.19 SBU", review.Text(".charges p"))
	same(t, []string{"s1001 | 2 | 254.965 SBU | 268.34 SBU", "s2002 | 1 | 85.185 SBU | 90 SBU"}, spendtest.Rows(review, ".affected"))
	address := review.Page.Find("#refusing a").AttrOr("href", "")
	same(t, "9 10 5", c.Get(address).Text("#runs a"))
	for _, odd := range []string{"&project=%00", "&project=%ff", "&before=-1"} {
		c.Get(address+odd).Want(http.StatusOK, "There are none.")
	}

	d.edit(12, 40)
	same(t, link.Review(siteID), c.Get(address).Location())
	c.Header.Set("HX-Request", "true")
	c.Get(link.ImpactOf(siteID, first.ETag())).Want(http.StatusOK, "The draft has changed")
}

func TestOtherDaysCanBeChosenWithoutScripts(t *testing.T) {
	d := start(t)
	c := d.As(d.admin)
	d.edit(4, 40)
	choose := func(from, to string) *webtest.Reply {
		return c.Post(link.Impact(siteID), url.Values{"from": {from}, "to": {to}})
	}
	choose("2026-12-31", "2026-01-01").Want(http.StatusUnprocessableEntity, "is before the first")
	choose("yesterday", "").Want(http.StatusUnprocessableEntity, "is not a date")
	choose("2026-01-01", "2026-12-31").Follow()
	d.reviewed(c).Want(http.StatusOK, "from 1 Jan 2026 to 31 Dec 2026 (3 jobs)")
	choose("2020-01-01", "2020-12-31").Follow()
	d.reviewed(c).Want(http.StatusOK, "nothing to replay")

	must(d.drafts.Edit(t.Context(), d.admin, siteID, func(s *site.Site) error { s.Queues[0].Limits.MinNodes = 99; return nil }))
	d.reviewed(c).Want(http.StatusOK, "once the draft has no contradictions")
}

func TestARepricingChangesTheSpendAndStandsOnTheJob(t *testing.T) {
	d := start(t)
	d.publishRate()
	c, form := d.As(d.admin), url.Values{"from": {"2026-10-01"}, "to": {"2026-10-31"}, "revision": {"2"}}
	preview := c.Get(link.Reprice(siteID) + "?" + form.Encode())
	same(t, []string{"s1001 1 Oct 2026 to 30 Sep 2027 | takes 5.35 SBU | 1 | 94.65 | 100"}, spendtest.Rows(preview, "#preview"))
	c.Get(link.Reprice(siteID)+"?revision=2").Want(http.StatusUnprocessableEntity, "Give the first day and the last.")

	form.Set("reason", "<b>As agreed</b>")
	refused := c.Post(link.Reprice(siteID), form).Want(http.StatusUnprocessableEntity, "Nothing was posted")
	same(t, "<b>As agreed</b>", refused.Page.Find("#reason").AttrOr("value", ""))
	form.Set("mark", refused.Page.Find("[name=mark]").AttrOr("value", ""))
	for range 2 {
		same(t, 1, c.Post(link.Reprice(siteID), form).Follow().Page.Find("#past li").Length())
	}

	pi := d.Login("ann")
	// The spend of 425.335 rises by 5.35, and the award stays.
	pi.Get(link.Project(d.Project.ID)).Want(http.StatusOK, "430.685", "1,010")
	pi.Get(link.ProjectHistory(d.Project.ID)).Want(http.StatusOK, "Re-priced 1 job of 1 Oct 2026 to 31 Oct 2026 by revision 2", "<b>As agreed</b>")
	pi.Get(link.Run(d.RunID("3"))).Want(http.StatusOK, "Re-priced from 94.65 SBU to 100 SBU by revision 2", "<b>As agreed</b>")
	c.Get(link.ForSite(link.Changes, siteID)).Want(http.StatusOK, "Re-priced 1 job")
}
