package build_test

import (
	"net/http"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func withHookedSites(t *testing.T) *webtest.Portal {
	portal := webtest.Start(t)
	for _, id := range []string{"derecho", "casper", "gadi"} {
		s := spendtest.Must(sitefile.Load("../../examples/sites/" + id + ".yaml"))
		spendtest.Must(portal.Catalog.Publish(t.Context(), catalog.Publication{Site: s}))
	}
	return portal
}

func TestPagesFollowASitesHookRules(t *testing.T) {
	client := withHookedSites(t).As(nil)

	t.Run("a priority is chosen, priced and written", func(t *testing.T) {
		reply := client.Get("/sites/derecho/build?gpus=4").Want(http.StatusOK, "4 GPU-hours")
		if got, want := reply.Text("#factor-job_priority option"), "regular (price × 1) premium (price × 1.5) economy (price × 0.7)"; got != want {
			t.Errorf("the choices are %q, want %q", got, want)
		}
		premium := reply.Page.Find("#factor-job_priority option").Eq(1).AttrOr("value", "")
		reply = client.Get("/sites/derecho/build?gpus=4&factor="+premium).Want(http.StatusOK, "6 GPU-hours", "#PBS -l job_priority=premium")
		if got := value(reply, "#factor-job_priority [selected]"); got != premium {
			t.Errorf("%q is selected", got)
		}
		client.Get("/sites/derecho/build?queue=preempt").Want(http.StatusOK, "premium (changes no price in pgpu)")
		client.Get("/sites/derecho/build?factor=job_priority=urgent").Want(http.StatusOK, "No price yet", "is not one of the choices here")
	})

	t.Run("totals have no layout and no exclusive sharing", func(t *testing.T) {
		reply := client.Get("/sites/gadi/build?nodes=2&gpus=4").Want(http.StatusOK, "288 SU", "#PBS -l ncpus=96")
		if n := reply.Page.Find("#layout, #add-chunk, [name=share][value^=excl]").Length(); n > 0 {
			t.Errorf("%d controls ask for what the site refuses", n)
		}
	})

	t.Run("the queue page states the rules", func(*testing.T) {
		client.Get("/sites/derecho/queues").Want(http.StatusOK, "-l job_priority=premium multiplies the price by 1.5 in cpu and gpu.", "Rate without GPUs")
		client.Get("/sites/gadi/queues").Want(http.StatusOK, "A job gives its totals", "exactly their share of a node's cores")
	})
}

func TestPagesOfSitesWithHookRulesPassInspection(t *testing.T) {
	portal, tab := withHookedSites(t), browsertest.Open(t)
	for name, path := range map[string]string{
		"builder-derecho": "derecho/build?gpus=4&factor=job_priority=premium", "builder-gadi": "gadi/build?nodes=2&gpus=1",
		"builder-casper": "casper/build", "queues-derecho": "derecho/queues", "queues-gadi": "gadi/queues",
	} {
		tab.Go(portal.URL + "/sites/" + path)
		tab.Inspect(name)
	}
}
