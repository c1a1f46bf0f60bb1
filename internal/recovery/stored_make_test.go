package recovery_test

import (
	"flag"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"gpuportal/internal/account"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/builder"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/mail/mailtest"
	"gpuportal/internal/policy"
	"gpuportal/internal/policy/reprice"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

var storeAs = flag.String("store", "", "write a dump of today's schema to testdata/`NAME`.txtar")

// What pg_dump writes for psql and for people, and the settings that only some versions know.
var notStatements = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|SET \w+_timeout = 0;|SELECT pg_catalog.set_config.*|)\n`)

// TestStoreADump also runs without -store, so that the means of making the next dump keep up with the schema.
func TestStoreADump(t *testing.T) {
	t.Parallel()
	p := spendtest.Start(t).Fill()
	var stored txtar.Archive
	for _, s := range p.Catalog.Sites(p.Now()) {
		stored.Files = append(stored.Files, txtar.File{Name: s.ID, Data: siteFile(s)})
	}
	fillPeople(t, p)
	fillPolicy(t, p)
	fillProjects(t, p)
	fillCluster(t, p)
	fillBooks(t, p)
	url := p.DB.Pool.Config().ConnString()
	wantNoEmptyTable(t, url)
	if *storeAs == "" {
		return
	}
	dump := must(exec.Command("pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=1000", "--dbname="+url).Output())
	stored.Comment = notStatements.ReplaceAll(dump, nil)
	must(0, os.WriteFile("testdata/"+*storeAs+".txtar", txtar.Format(&stored), 0o644))
}

func siteFile(s *site.Site) []byte { return must(sitefile.Marshal(s)) }

func fillPeople(t *testing.T, p *spendtest.Portal) {
	ctx := t.Context()
	must(0, p.Accounts.Claim(ctx, false))
	admin := p.GivePassword(p.SiteAdmin("admin", siteID))
	p.As(admin)
	p.Token(admin, account.Estimate)
	must(0, p.Accounts.SetFinance(ctx, account.Operator(), p.Find("dan").ID, siteID, true, "test"))
	must(p.Accounts.NewLink(ctx, account.Operator(), p.Find("cat").ID))
	if _, err := p.Accounts.CheckPassword(ctx, "cat", "a wrong guess", netip.IPv6Loopback()); err == nil {
		t.Fatal("a wrong password was taken")
	}
	browser := p.As(admin)
	browser.Get(link.PersonalTokens).Form(`main form:has([name=days])`, "name", "unsent").SendAs(p.As(nil))
	browser.Get(link.Profile).Form(`.who form`).Send()
}

// fillPolicy publishes 20 SBU for a GH200 and re-prices its one run, withdraws 30, and leaves 40 in the draft.
func fillPolicy(t *testing.T, p *spendtest.Portal) {
	ctx, operator, drafts := t.Context(), account.Operator(), p.Policy
	p.Advance(time.Minute)
	draft := func(price int64) policy.Draft { return must(drafts.Edit(ctx, operator, siteID, priceGH200(price))) }
	published := must(drafts.Publish(ctx, operator, siteID, draft(20).ETag(), policy.Publication{Reason: "a new price"}))
	scheduled := must(drafts.Publish(ctx, operator, siteID, draft(30).ETag(), policy.Publication{Reason: "too soon", From: p.Now().Add(job.Day)}))
	must(0, drafts.Withdraw(ctx, operator, siteID, scheduled.Number, "put off", policy.Choice{}))
	must(p.DB.Pool.Exec(ctx, "INSERT INTO upgrade_offers VALUES ($1, $2, $2)", siteID, siteFile(must(builtin.Load(siteID)))))
	must(0, drafts.SetHidden(ctx, operator, "imperial", true))

	repricings, terms := p.Repricings, reprice.Selection{Site: siteID, Span: p.Current.Span, Revision: published.Number}
	must(0, repricings.Post(ctx, operator, terms, must(repricings.Preview(ctx, account.Operator(), terms)).ETag, "backdated"))

	must(p.Replays.Start(ctx, account.Operator(), draft(40), p.Current.Span))
	waitUntil(t, "the draft is replayed", func() (done bool) {
		must(0, p.DB.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM replayed_runs)").Scan(&done))
		return done
	})
}

var savedForm = builder.Form{
	Rows: []builder.Row{{Nodes: "2", GPUs: "4"}}, Time: "2 h", Queue: "gpu_normal", Command: `python train.py --note "naïve \ 'quoted'"`,
}

func fillProjects(t *testing.T, p *spendtest.Portal) {
	ctx, operator, pi := t.Context(), account.Operator(), p.Find("ann")
	must(p.Projects.SaveJob(ctx, pi, siteID, "nightly", savedForm, p.Project.ID))
	must(0, p.Projects.SetCap(ctx, operator, p.Project, "cat", "SBU", job.Some(job.Whole(50)), "test"))

	terms := allocation.Terms{Span: p.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(100)}}
	request := must(p.Projects.Apply(ctx, pi, allocation.Application{Kind: allocation.More, Project: p.Project, Terms: terms, Justification: "a larger model"}, ""))
	alerts := stores.New(p.DB, p.Catalog, p.Now, alert.Mail{Sender: mailtest.Start(t).Sender}).Alerts
	must(0, alerts.SetSettings(ctx, operator, p.Project, alert.Settings{Thresholds: []int{25}, ExpiryDays: 10}, "test"))
	must(0, alerts.Raise(ctx))
	must(0, p.Projects.Approve(ctx, operator, request, "", terms, "agreed"))

	cloud := p.AddProject("aws-pcs", "pilot")
	must(0, p.Projects.Rename(ctx, operator, cloud, "llm", cloud.Title, "a new code"))
	p.AddPeriod(cloud, "2027-01-01", "2027-12-31")
	block := allocation.Purchase{Offer: "u-p6e-gb200x72", Count: 1, Start: p.Now(), End: p.Now().Add(job.Day), Price: job.Whole(18000), Reason: "booked"}
	must(0, p.Projects.RecordBlock(ctx, operator, cloud, block))
	must(db.New(p.DB.Pool).FoundSampleSite(ctx, db.FoundSampleSiteParams{SiteID: siteID, FoundedAt: p.Now(), FilledTo: p.Now()}))
}

func fillCluster(t *testing.T, p *spendtest.Portal) {
	ctx := t.Context()
	waiting := job.Live{
		ID: "10", User: "ann", Group: "s1001", Queue: "gpu_normal", State: job.Queued, Walltime: job.Some(2 * time.Hour),
		Options: []string{"-l", "select=1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100"},
	}
	nodes := []job.Node{{Name: "cab01", Vnodes: []job.VnodeState{{Name: "cab01", Has: job.Resources{CPUs: 64, GPUs: 4}}}}}
	must(p.Cluster.Ingest(ctx, siteID, job.Snapshot{Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, Nodes: nodes, Jobs: []job.Live{waiting}}))
	nodes = []job.Node{{Name: "cgh01", Vnodes: []job.VnodeState{{Name: "cgh01", Has: job.Resources{CPUs: 72, GPUs: 1}}}}}
	must(p.Cluster.Ingest(ctx, siteID, job.Snapshot{Server: "pbs05a", Taken: p.Now(), Interval: time.Minute, Nodes: nodes}))
	must(p.Cluster.AddRuns(ctx, usage.Import{Site: siteID}, "pbspl4", nil, "20270301:0"))
	must(0, db.New(p.DB.Pool).SetAccuracyLevel(ctx, db.SetAccuracyLevelParams{SiteID: siteID, Percent: 97}))
	told := db.RememberIdleJobParams{SiteID: siteID, Server: "pbspl4", JobID: "9", StartedAt: p.Now(), UserName: "ann", ListedAt: p.Now()}
	must(db.New(p.DB.Pool).RememberIdleJob(ctx, told))
	s, _ := p.Catalog.Site(siteID, p.Now())
	limits := setting.Limits{Queues: []setting.Entry{{Name: "gpu_normal", Values: setting.Values{"limits.max_nodes": 4}}}}
	must(p.Drift.Record(ctx, s, "pbspl4", setting.LimitsReport{Taken: p.Now(), Limits: limits}))
	must(0, p.Drift.RecordAccounts(ctx, account.Operator(), s, []byte("s1001:x:2001:ann,cat\n")))
	must(0, p.Cluster.Claim(ctx, p.DB.Pool, s, cluster.Claim{Project: p.Project.ID, Server: "pbspl4", User: "cat", Unit: "SBU", Amount: job.Whole(10)}))
}
