package policy_test

import (
	"net/http"
	"net/url"
	"testing"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestANewModelIsPublishedOnceJobsCanRunOnItAndIsAnnouncedInWordsInChromium(t *testing.T) {
	d := start(t)
	d.edit(func(s *site.Site) {
		s.Models = append(s.Models, site.Model{Name: "rom_a100", Hosts: []string{"rom[0-9]*"}, Nodes: 30, Cores: 64, Memory: job.TiB, GPUs: []job.GPUCount{{Type: "A100", Count: 8}}})
	})
	const noLabel, noRate = "every chunk must give model= and it has no such label", "no rate applies to it"
	for _, page := range []string{link.Policy("cabeus"), link.EditPart("cabeus", "models", "rom_a100")} {
		d.browser.Get(page).Want(http.StatusOK, noLabel, noRate)
	}
	d.publish("New nodes", "").Want(http.StatusUnprocessableEntity, "Nothing was published, because of rom_a100 · labels", "2 contradictions")
	tab := d.openInChromium(link.Review("cabeus"))
	tab.Inspect("policy-review-unusable")

	d.edit(func(s *site.Site) {
		s.Model("rom_a100").Labels = []job.Label{{Name: "model", Value: "rom_a100"}}
		s.Rates = append(s.Rates, site.Rate{Model: "rom_a100", Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(25)}}})
		s.Rates[0].Terms = append(s.Rates[0].Terms, site.Term{Resource: site.CPU, Price: job.Whole(1)})
		s.Queues = append(s.Queues, site.Queue{Name: "staff", Projects: []string{"s1001"}, Limits: site.Limits{MaxNodes: 4}})
		s.Model("gh200").Hosts = []string{"grace[0-9]*"}
		revise.KeepStatuses(s, func() { s.Queue("gpu_long", "pbs05a").Name = "gpu_week" })
	})
	words := []string{
		"GPUs: 8 × A100", "In queues: gpu_normal, gpu_devel, np_gpu_wide and staff", "Rate: 25 SBU per GPU-hour",
		"9.465 SBU per GPU-hour, 1 SBU per CPU-hour", "Most nodes: 4", "Queue gpu_week · renamed",
	}
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, append(words, "6 changes", "s1001", "Prices: 25 SBU per GPU-hour", "all, which is mil_a100 and rom_a100")...)
	d.browser.Get(link.Policy("cabeus")).Want(http.StatusOK, "renamed")
	tab.Go(d.URL + link.Review("cabeus"))
	tab.Inspect("policy-review-new-parts")

	d.publish("New nodes", "2027-03-02T00:00").Follow()
	d.As(nil).Get(link.Queues("cabeus")).Want(http.StatusOK, append(words, "Node models: mil_a100 and rom_a100")...)
	for _, unwanted := range []string{"resource gpu", "retired", "s1001", "[0-9]", "Prices: 25"} {
		d.wantNone(link.Queues("cabeus"), "#coming", unwanted)
	}
	tab.Go(d.URL + link.Queues("cabeus"))
	tab.Expect("#coming tbody tr:has(.badge) td:last-child", "added")
	tab.Expect("main .stack > :first-child", "This site changes on 2 Mar 2027 00:00 PST. See what changes.")
	tab.Inspect("policy-coming")
	tab.Click("#coming-soon a")
	tab.Expect("#coming:target", "New nodes")
}

func TestAScheduledRevisionMustStillTakeJobsOnTopOfADraft(t *testing.T) {
	d := start(t)
	d.edit(func(s *site.Site) { s.Rules.RequiredResources = []string{"model", "aoe"} })
	d.publish("Later", "2027-03-02T00:00").Follow()
	d.edit(func(s *site.Site) { s.Model("gh200").Labels = s.Model("gh200").Labels[:1] })
	d.publish("Now", "").Want(http.StatusUnprocessableEntity, "would then contradict itself at gh200 · labels")
}

func TestAnUpgradesOfferIsOnTheAdminsPagesUntilItIsDiscardedInChromium(t *testing.T) {
	d := start(t)
	spendtest.Must(d.DB.Pool.Exec(t.Context(), "INSERT INTO projects (site_id, code, title) VALUES ('cabeus', 's1001', '')"))
	// A release that ships 37.86 follows one that shipped 30, which is in force.
	d.edit(func(s *site.Site) { s.Rates[0].Terms[0].Price = job.Whole(30) })
	d.publish("As an earlier release had it", "").Follow()
	earlier := d.browser.Get(link.Revision("cabeus", 2) + "/site.yaml").Body
	spendtest.Must(d.DB.Pool.Exec(t.Context(), "INSERT INTO upgrade_offers VALUES ('cabeus', $1, $1)", earlier))
	restart := func() { spendtest.Must(catalog.OpenWithClock(t.Context(), d.DB, d.Log, d.Now)) }
	restart()

	const news = "An upgrade of the portal offers changes to Cabeus"
	d.browser.Get(link.Sites).Want(http.StatusOK, "an upgrade offers changes")
	d.browser.Get(link.Changes).Want(http.StatusOK, "Offered a draft of Cabeus with 1 change from an upgrade")
	tab := d.openInChromium(link.Admin)
	tab.Expect("main .notice", news)
	tab.Inspect("policy-upgrade-news")
	tab.Follow("main .notice a")
	tab.Expect("#changes", "9.465 SBU per GPU-hour")
	tab.Inspect("policy-upgrade-review")

	d.browser.Post(link.Policy("cabeus")+"/discard", url.Values{"mark": {d.etag("cabeus")}}).Follow()
	restart()
	d.wantNone(link.Admin, "main", news)
	d.browser.Get(link.Review("cabeus")).Want(http.StatusOK, "Nothing to review")
}
