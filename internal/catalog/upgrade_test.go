package catalog_test

import (
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/usage"
)

// centre runs Cabeus, whose A100s are shipped at 37.86 and whose GH200s at 18.34.
type centre struct {
	t      *testing.T
	sites  *catalog.Catalog
	drafts *policy.Store
}

func centreWithAProject(t *testing.T) centre {
	database := pgtest.Open(t)
	sites := open(t, database)
	must(database.Pool.Exec(t.Context(), "INSERT INTO projects (site_id, code, title) VALUES ('cabeus', 's1001', '')"))
	return centre{t, sites, policy.New(database, sites, time.Now)}
}

func setPrices(s *site.Site, a100, gh200 string) {
	s.Rates[0].Terms[0].Price, s.Rates[1].Terms[0].Price = must(job.ParseAmount(a100)), must(job.ParseAmount(gh200))
}

func (c centre) upgrade(a100, gh200 string) {
	shipped := cabeusNamed(c.t, "Cabeus")
	setPrices(shipped, a100, gh200)
	must(0, catalog.Install(c.sites, c.t.Context(), shipped))
}

func (c centre) draft() policy.Draft {
	return must(c.drafts.Draft(c.t.Context(), account.Operator(), "cabeus"))
}

func (c centre) edit(a100, gh200 string) {
	must(c.drafts.Edit(c.t.Context(), account.Operator(), "cabeus", func(s *site.Site) error { setPrices(s, a100, gh200); return nil }))
}

func (c centre) publish() {
	must(c.drafts.Publish(c.t.Context(), account.Operator(), "cabeus", c.draft().ETag(), policy.Publication{Reason: "a test"}))
}

func (c centre) discard() {
	must(0, c.drafts.Discard(c.t.Context(), account.Operator(), "cabeus", c.draft().ETag()))
}

// want takes both prices in force and both in the draft, which are empty where there is none.
func (c centre) want(inForce, drafted string, upgrade policy.Upgrade) {
	c.t.Helper()
	prices := func(s *site.Site) string {
		return s.Rates[0].Terms[0].Price.String() + " " + s.Rates[1].Terms[0].Price.String()
	}
	d, inDraft := c.draft(), ""
	if d.Version != 0 {
		inDraft = prices(d.Site)
	}
	if prices(d.Base.Site) != inForce || inDraft != drafted || d.Upgrade != upgrade {
		c.t.Errorf("%q is in force and %q in the draft, with %+v; want %q, %q and %+v", prices(d.Base.Site), inDraft, d.Upgrade, inForce, drafted, upgrade)
	}
}

var offer = policy.Upgrade{FromUpgrade: true}

func TestAnUpgradeOffersEachChangeToASiteInUseOnce(t *testing.T) {
	c := centreWithAProject(t)
	c.upgrade("40", "18.34")
	c.want("37.86 18.34", "40 18.34", offer)
	c.discard()
	c.upgrade("40", "18.34")
	c.want("37.86 18.34", "", policy.Upgrade{})

	c.upgrade("40", "20")
	c.want("37.86 18.34", "37.86 20", offer)
	c.publish()
	c.upgrade("42", "21")
	c.want("37.86 20", "42 21", offer)
}

func TestAnUpgradeWaitsForAnOpenDraftAndLeavesAnAdminsFigures(t *testing.T) {
	c := centreWithAProject(t)
	c.edit("50", "18.34")
	mark := c.draft().ETag()
	c.upgrade("40", "20")
	c.want("37.86 18.34", "50 18.34", policy.Upgrade{UpgradeWaits: true})
	if c.draft().ETag() != mark {
		t.Error("the admin's draft has a new mark")
	}
	c.publish()
	c.want("50 18.34", "50 20", offer)
}

func TestRunsAloneKeepAnUpgradeFromChangingASite(t *testing.T) {
	database := pgtest.Open(t)
	sites := open(t, database)
	c, start := centre{t, sites, policy.New(database, sites, time.Now)}, time.Now().Add(-job.Day).Truncate(time.Second)
	run := job.Run{Server: "pbspl4", ID: "1", User: "user001", Queue: "gpu_normal", Start: start, End: start.Add(time.Hour), EndState: job.Completed}
	report := must(usage.New(database, sites, time.Now).ImportRuns(t.Context(), usage.Import{Site: "cabeus"}, []job.Run{run}, nil))
	if report.Imported != 1 {
		t.Fatalf("the run was not imported: %+v", report)
	}
	c.upgrade("40", "18.34")
	c.want("37.86 18.34", "40 18.34", offer)
}

func TestAnUpgradesPriceReachesAModelThatAnAdminRenamed(t *testing.T) {
	c := centreWithAProject(t)
	must(c.drafts.Edit(t.Context(), account.Operator(), "cabeus", func(s *site.Site) error {
		s.Models[0].Name = "milan"
		revise.Follow(s.Mentions(site.ToModel), "mil_a100", "milan")
		return nil
	}))
	c.publish()
	c.upgrade("40", "18.34")
	c.want("37.86 18.34", "40 18.34", offer)
	if changes := c.draft().Changes(); len(changes) != 1 || changes[0].Path != "rates.milan.terms.#1.price" {
		t.Errorf("the upgrade offers %v", changes)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
