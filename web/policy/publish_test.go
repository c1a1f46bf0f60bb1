package policy_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
)

func TestADraftIsUnseenUntilItIsPublishedAndCanBeRolledBack(t *testing.T) {
	d := start(t)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "Nothing to review")
	d.setWalltime("gpu_normal", 16)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "1 change", "24 h", "16 h")
	d.wantHours(24, 2)

	d.publish("Faster turnover", "").Follow().Want(http.StatusOK, "Revision 2 is published", "Faster turnover", "24 h", "16 h")
	d.wantHours(16, 2)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "Nothing to review")

	d.setWalltime("gpu_devel", 1)
	d.browser.Post(link.Revision("cabeus", 1)+"/restore", url.Values{"reason": {"Too short"}}).Follow().Want(http.StatusOK, "Revision 3 is published")
	d.wantHours(24, 2)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "1 change", "gpu_devel")
	d.browser.Get(link.Revision("cabeus", 3)+"?against=1").Want(http.StatusOK, "They say the same")
	d.browser.Get(link.Revisions("cabeus")).Want(http.StatusOK, "Faster turnover", "Too short", "admin")
	d.browser.Get(link.Changes).Want(http.StatusOK, "Published revision 2 of Cabeus with 1 change", "Too short")
}

func TestAnEditThatIsUndoneLeavesNoDraft(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.setWalltime("gpu_normal", 24)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "Nothing to review")
}

func TestAScheduledRevisionComesIntoForceOnTopOfLaterEdits(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.publish("Faster turnover", "2027-03-02T00:00").Follow().Want(http.StatusOK, "scheduled for 2 Mar 2027 00:00 PST")
	d.As(nil).Get(link.Queues("cabeus")).Want(http.StatusOK, "From 2 Mar 2027 00:00 PST", "Faster turnover", "16 h")

	d.setWalltime("gpu_normal", 12)
	const clash = "also changes gpu_normal on pbspl4 · longest wall time"
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "cannot be published, because that revision "+clash)
	d.publish("Clashes", "").Want(http.StatusUnprocessableEntity, "revision 2, scheduled for 2 Mar 2027 00:00 PST, "+clash)
	d.setWalltime("gpu_normal", 24)
	d.setWalltime("gpu_devel", 1)
	d.publish("Also later", "2027-03-03T00:00").Want(http.StatusUnprocessableEntity, "one scheduled revision at a time")
	d.publish("Now", "").Follow()
	d.wantHours(24, 1)
	d.browser.Get(link.Revision("cabeus", 2)).Want(http.StatusNotFound, "gets a new number", "See the revisions")
	if got := d.browser.Get(link.Revisions("cabeus")).Page.Find("main .items p").First().Text(); !strings.Contains(got, "Revision 4 ") {
		t.Errorf("the history begins %q", got)
	}

	d.edit(func(s *site.Site) { s.Centre = "Edited meanwhile" })
	d.Advance(job.Day)
	d.wantHours(16, 1)
	d.browser = d.As(d.admin)
	d.publish("Afterwards", "").Follow()
	d.wantHours(16, 1)
}

func TestWithdrawingPutsTheChangesBackInTheDraft(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.publish("Later", "2027-03-02T00:00").Follow()
	d.setWalltime("gpu_devel", 1)
	d.browser.Post(link.Revision("cabeus", 2)+"/withdraw", nil).Follow().Want(http.StatusOK, "2 changes", "16 h", "1 h")
	d.Advance(job.Day)
	d.wantHours(24, 2)
}

func TestADraftSaysWhatItOverridesOfALaterRevision(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	d.publish("First", "").Follow()
	d.setWalltime("gpu_normal", 12)
	if _, err := d.drafts.RollBack(t.Context(), d.admin, "cabeus", 1, policy.Publication{Reason: "Back"}); err != nil {
		t.Fatal(err)
	}
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "revision 3 changed", "to 24 h. The draft would make it 12 h.")
}

func TestADraftThatDropsAUnitSaysThatAwardsStayBehind(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 12)
	if text := d.browser.Get(link.Review("cabeus")).Want(http.StatusOK).Text("main"); strings.Contains(text, "no longer counts") {
		t.Errorf("a draft that keeps its unit says: %s", text)
	}
	d.edit(func(s *site.Site) { s.Unit, s.Awards.NeedsAward = "credits", nil })
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "no longer counts in SBU", "granted an award in credits")
}

func TestBadTermsAreRefusedAndKeepWhatWasTyped(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	for want, typed := range map[string][2]string{
		"Give a reason":          {" ", ""},
		"up to 500 characters":   {strings.Repeat("é", 501), ""},
		"cannot be shown":        {"a\x1bb", ""},
		"has passed":             {"Why", "2027-02-01T00:00"},
		"over two years away":    {"Why", "2207-03-01T00:00"},
		"skip that time":         {"Why", "2027-03-14T02:30"},
		"is not a date and time": {"Why", "soon"},
	} {
		reply := d.publish(typed[0], typed[1]).Want(http.StatusUnprocessableEntity, want)
		if got := reply.Page.Find("#reason").AttrOr("value", ""); got != typed[0] {
			t.Errorf("%s: the reason is now %q", want, got)
		}
	}
	d.edit(func(s *site.Site) { s.Queue("gpu_normal", "").Limits.MinNodes = 999 })
	d.publish("Why", "").Want(http.StatusUnprocessableEntity, "Nothing was published", "contradiction")
	d.wantHours(24, 2)
}

func TestAnAdminPublishesOrDiscardsOnlyWhatTheySaw(t *testing.T) {
	d := start(t)
	d.setWalltime("gpu_normal", 16)
	seen := url.Values{"mark": {d.etag("cabeus")}, "reason": {"Why"}}
	d.setWalltime("gpu_devel", 1)
	for _, action := range []string{"/publish", "/discard"} {
		d.browser.Post(link.Policy("cabeus")+action, seen).Want(http.StatusUnprocessableEntity, "has changed since you looked")
	}

	etag := d.etag("cabeus")
	var clicks sync.WaitGroup
	for range 4 {
		clicks.Go(func() {
			_, _ = d.drafts.Publish(t.Context(), d.admin, "cabeus", etag, policy.Publication{Reason: "Why"})
		})
	}
	clicks.Wait()
	if n := len(d.Catalog.History("cabeus")); n != 2 {
		t.Errorf("four clicks left %d revisions", n)
	}
	d.wantHours(16, 1)
}

func TestARetiredPartTakesItsStatusesAlong(t *testing.T) {
	d := start(t)
	_, err := d.drafts.Edit(t.Context(), d.admin, "cabeus", func(s *site.Site) error {
		s.Queues = slices.DeleteFunc(s.Queues, func(q site.Queue) bool { return q.Key() == "gpu_wide@pbs05a" })
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	d.publish("Unused", "").Follow().Want(http.StatusOK, "Revision 2 is published", "retired")
}
