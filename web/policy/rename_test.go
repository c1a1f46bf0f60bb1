package policy_test

import (
	"net/http"
	"net/url"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// rename makes gpu_devel on pbspl4 gpu_debug, and mil_a100 milan.
func rename(s *site.Site) {
	revise.KeepStatuses(s, func() {
		s.Queues[1].Name, s.Models[0].Name = "gpu_debug", "milan"
		revise.Follow(s.Mentions(site.ToModel), "mil_a100", "milan")
	})
}

func fourNodesAtFifty(s *site.Site) {
	s.Queues[1].Limits.MaxNodes, s.Rates[0].Terms[0].Price = 4, job.Whole(50)
}

func (d *desk) wantRenamedWithFourNodesAtFifty() {
	d.t.Helper()
	s, _ := d.Catalog.Site("cabeus", d.Now())
	q, rate := s.Queue("gpu_debug", "pbspl4"), s.Rate("", "milan")
	if len(s.Queues) != 7 || len(s.Rates) != 2 || q == nil || q.Limits.MaxNodes != 4 || rate == nil || !rate.Terms[0].Price.Equal(job.Whole(50)) {
		d.t.Errorf("the queues are %v, and the rates %v", s.Queues, s.Rates)
	}
}

func TestAWithdrawnRenameTakesTheDraftsEditsInChromium(t *testing.T) {
	d := start(t)
	d.edit(rename)
	d.publish("New names", "2027-03-02T00:00").Follow()
	d.edit(fourNodesAtFifty)
	tab := d.openInChromium(link.Revision("cabeus", 2))
	tab.Follow("main .danger")
	tab.Expect(".flash", "its changes are back in the draft")
	tab.Expect("#changes h2", "4 changes")
	tab.Inspect("policy-review-renamed")

	tab.Resize(browsertest.Narrow)
	const splitWords = `[...document.querySelectorAll('.changes td')].filter(cell => {
		const text = document.createRange()
		text.selectNodeContents(cell)
		return !cell.innerText.includes(' ') && new Set([...text.getClientRects()].map(box => box.top)).size > 1
	}).length`
	if split := browsertest.Evaluate[int](tab, splitWords); split > 0 {
		t.Errorf("%d names are split over two lines", split)
	}
	d.publish("Both", "").Follow()
	d.wantRenamedWithFourNodesAtFifty()
}

func TestAScheduledRenameTakesWhatIsPublishedBeforeIt(t *testing.T) {
	d := start(t)
	d.edit(rename)
	d.publish("New names", "2027-03-02T00:00").Follow()
	d.edit(fourNodesAtFifty)
	d.publish("Now", "").Follow()
	d.Advance(job.Day)
	d.wantRenamedWithFourNodesAtFifty()
}

func TestRollingBackARenameKeepsTheDraftAndShowsOnlyWhatWasNotSeen(t *testing.T) {
	d := start(t)
	d.edit(rename)
	d.publish("New names", "").Follow()
	d.edit(fourNodesAtFifty)
	d.publish("More", "").Follow()
	d.setWalltime("gpu_debug", 1)
	rollBack := func(base string) url.Values { return url.Values{"reason": {"Back"}, "base": {base}} }
	stopped := d.browser.Post(link.Revision("cabeus", 1)+"/restore", rollBack("2"))
	stopped.Want(http.StatusConflict, "revision 3 by admin")
	if got := stopped.Text("#clash tbody th"); got != "gpu_devel on pbspl4 · most nodes Rate for mil_a100 · price an hour" {
		t.Errorf("the clash is over %q", got)
	}
	d.browser.Post(link.Revision("cabeus", 1)+"/restore", rollBack("3")).Follow()
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "1 change", "gpu_devel on pbspl4 · longest wall time")
}

func TestTwoNamesForOneQueueAreShownAsSuch(t *testing.T) {
	d := start(t)
	d.edit(rename)
	d.publish("New names", "2027-03-02T00:00").Follow()
	d.edit(func(s *site.Site) { s.Queues[1].Name = "gpu_test" })
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "that revision also changes gpu_test · name")
	d.browser.Post(link.Revision("cabeus", 2)+"/withdraw", nil).Want(http.StatusConflict, "Queue gpu_debug · renamed", "gpu_test")
	d.Advance(job.Day)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "revision 2 changed gpu_test · name to gpu_debug. The draft would make it gpu_test.")
}

func TestSavedJobsAndLinksFollowRenames(t *testing.T) {
	d := start(t)
	form := builder.Form{Hardware: "mil_a100", Queue: "gpu_devel", Time: "1 h", Rows: []builder.Row{{GPUs: "4"}}}
	spendtest.Must(d.Projects.SaveJob(t.Context(), d.admin, "cabeus", "test", form, 0))
	address := link.Job("cabeus", form)
	d.edit(rename)
	d.browser.Get(link.DraftJob("cabeus", form)).Want(http.StatusOK, "-q gpu_debug@pbspl4", "Today this job would run, for 37.86 SBU")
	d.publish("New names", "2027-03-02T00:00").Follow()
	const want = "On 2 Mar 2027 00:00 PST, gpu_devel becomes gpu_debug. A script that is submitted from then on must use the new name."
	if got := d.browser.Get(address).Text("#coming"); got != want {
		t.Errorf("the builder says %q", got)
	}

	d.Advance(job.Day)
	d.edit(func(s *site.Site) { s.Queues[1].Name = "gpu_test" })
	d.publish("Another", "").Follow()
	d.browser.Get(address).Want(http.StatusOK, "-q gpu_test@pbspl4", "37.86 SBU")
	d.browser.Get(link.SavedJobs("cabeus")).Want(http.StatusOK, "gpu_test", "37.86 SBU")
	form.Hardware, form.Rows = "gh200", nil
	d.browser.Get(link.Job("cabeus", form)).Want(http.StatusOK, "-q gpu_devel@pbs05a")
}
