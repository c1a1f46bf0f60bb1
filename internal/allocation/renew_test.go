package allocation_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
	"gpuportal/internal/stores"
)

func everyProject(allocation.Project) bool { return true }

func usualTerms() allocation.RenewalTerms {
	return allocation.RenewalTerms{Site: "cabeus", EndsBy: thisYear.Last, Span: nextYear, GrantPercent: amount("100"), Carry: true}
}

// previewed checks each line's code, grant, carry-over and reason for being skipped, and returns the digest.
func (f *fixture) previewed(t allocation.RenewalTerms, want ...string) string {
	f.t.Helper()
	plan := must(f.PreviewRenewal(f.t.Context(), access.Operator(), t))
	same(f.t, want, job.Each(plan, func(l allocation.RenewalLine) string {
		return strings.TrimSpace(fmt.Sprint(l.Project.Code, " ", l.Grant["SBU"], " ", l.Carried["SBU"], " ", l.Skip))
	}))
	return plan.Digest(t.Span)
}

func (f *fixture) renew(t allocation.RenewalTerms, digest string) int {
	return len(must(f.Renew(f.t.Context(), admin, t, everyProject, digest, "New year")))
}

func (f *fixture) endTheYear() { f.now = time.Date(2027, time.October, 2, 12, 0, 0, 0, time.UTC) }

func TestARenewalGrantsAgainCarriesOverAndSaysWhatItSkips(t *testing.T) {
	f := open(t)
	ctx := t.Context()
	a, old := f.funded("a", "1100")
	f.ok(f.post(a, old, allocation.Correction, "-100", ""))
	f.ok(f.post(a, old, allocation.Opening, "200", ""))
	f.run("a", "user001", "2026-12-01 10:00:00")
	f.funded("b", "5")
	f.run("b", "user001", "2026-12-01 10:00:00")
	c, _ := f.funded("c", "10")
	must(f.AddPeriod(ctx, admin, c, span("2028-01-01", "2028-12-31"), "test"))
	d := must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "d"}, "test"))
	must(f.AddPeriod(ctx, admin, d, span("2024-01-01", "2024-12-31"), "test"))
	e := must(f.Create(ctx, admin, allocation.Project{Site: "cabeus", Code: "e"}, "test"))
	must(f.AddPeriod(ctx, admin, e, span("2027-01-01", "2027-12-31"), "test"))
	g, _ := f.funded("g", "10")
	must(f.ask(f.join(g, "user002", access.PI), allocation.Renewal, g, sbu(nextYear, "20")))
	f.endTheYear()

	terms := usualTerms()
	f.previewed(terms, "a 1000 1190.535", "b 0 0 overspent", "c 0 0 overlapping", "d 0 0 lapsed", "g 0 0 request_waiting")
	named := terms
	named.Codes, named.Overspent = []string{"b", "d", "e"}, true
	f.previewed(named, "b 5 0", "d 0 0", "e 0 0 overlapping")
	named.Codes = []string{"z"}
	_, err := f.PreviewRenewal(ctx, access.Operator(), named)
	refused(t, err, allocation.FieldCodes, "has no project “z”")

	terms.GrantPercent, terms.CarryPercent = amount("50"), job.Some(amount("10"))
	digest := f.previewed(terms, "a 500 120", "b 0 0 overspent", "c 0 0 overlapping", "d 0 0 lapsed", "g 0 0 request_waiting")
	same(t, 1, f.renew(terms, digest))
	same(t, 0, f.renew(terms, digest))
	f.previewed(terms, "a 0 0 already_renewed", "b 0 0 overspent", "c 0 0 overlapping", "d 0 0 lapsed", "g 0 0 request_waiting")
	same(t, amount("620"), f.balance(a, nextYear.First).Awarded)
	same(t, amount("1070.535"), f.balance(a, thisYear.Last).Left())
	event := must(f.Changes(ctx, access.Operator(), a, 0, 0)).Events[0]
	same(t, "Renewed for the period 1 Oct 2027 to 30 Sep 2028, with a grant of 500 SBU, and carried over 120 SBU: New year", event.Summary+": "+event.Reason)
}

func TestACarryOverWaitsForThePeriodsEndAndIsMadeOnce(t *testing.T) {
	f := open(t)
	a, _ := f.funded("a", "100")
	terms := usualTerms()
	same(t, 1, f.renew(terms, f.previewed(terms, "a 100 0")))
	f.previewed(terms, "a 0 0 already_renewed")
	f.run("a", "user001", "2026-12-01 10:00:00")
	f.endTheYear()
	usual := must(f.UsualRenewal(t.Context(), access.Operator(), "cabeus"))
	same(t, nextYear, usual.Span)
	same(t, 1, f.renew(terms, f.previewed(terms, "a 0 90.535")))
	f.previewed(terms, "a 0 0 already_renewed")
	same(t, amount("190.535"), f.balance(a, nextYear.First).Awarded)
}

func TestAnEarlyCarryOverLeavesWhatIsCommitted(t *testing.T) {
	f := open(t)
	f.funded("a", "100")
	all := stores.New(f.db, must(catalog.Open(t.Context(), f.db, slog.New(slog.DiscardHandler))), func() time.Time { return f.now }, alert.Mail{})
	f.Store = all.Projects
	// Two hours on one A100 cost 18.93 SBU.
	running := job.Live{
		ID: "1", State: job.Running, User: "user001", Group: "a", Queue: "gpu_normal", Start: f.now, Walltime: job.Some(2 * time.Hour),
		ExecVnode: "(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb)", Select: "1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100",
		Assigned: job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 4, GPUs: 1}},
	}
	for _, server := range f.cabeus.ServerNames() {
		snapshot := job.Snapshot{Server: server, Taken: f.now, Interval: time.Minute, Nodes: []job.Node{{Name: "cab01", Vnodes: []job.VnodeState{{Name: "cab01"}}}}}
		if server == "pbspl4" {
			snapshot.Jobs = []job.Live{running}
		}
		must(all.Cluster.Ingest(t.Context(), "cabeus", snapshot))
	}
	terms := usualTerms()
	terms.CarryEarly = true
	same(t, 1, f.renew(terms, f.previewed(terms, "a 100 81.07")))
}

func TestARenewalThatNoLongerMatchesItsPreviewChangesNothing(t *testing.T) {
	f := open(t)
	ctx := t.Context()
	a, _ := f.funded("a", "100")
	b, _ := f.funded("b", "100")
	f.endTheYear()
	terms := usualTerms()
	digest := f.previewed(terms, "a 100 100", "b 100 100")
	f.run("b", "user001", "2026-12-01 10:00:00")
	_, err := f.Renew(ctx, admin, terms, everyProject, digest, "test")
	refused(t, err, "", "changed since the preview")

	// A preview does not wait for a change that is under way.
	tx := must(f.db.Pool.Begin(ctx))
	f.ok(db.New(tx).LockProjectsOfSite(ctx, "cabeus"))
	digest = f.previewed(terms, "a 100 100", "b 100 90.535")
	f.ok(tx.Rollback(ctx))

	pi := f.join(a, "user001", access.PI)
	_, err = f.Renew(ctx, pi, terms, everyProject, digest, "test")
	refused(t, err, "", "only an admin")
	_, err = f.PreviewRenewal(ctx, f.viewer(pi), terms)
	refused(t, err, "", "only an admin")
	must(f.Renew(ctx, admin, terms, func(p allocation.Project) bool { return p.ID == b.ID }, digest, "test"))
	f.previewed(terms, "a 100 100", "b 0 0 already_renewed")
}

func TestAQuarterIsOfferedAfterAQuarter(t *testing.T) {
	f := open(t)
	p := must(f.Create(t.Context(), admin, allocation.Project{Site: "cabeus", Code: "a"}, "test"))
	must(f.AddPeriod(t.Context(), admin, p, span("2027-01-01", "2027-03-31"), "test"))
	same(t, span("2027-04-01", "2027-06-30"), must(f.UsualRenewal(t.Context(), access.Operator(), "cabeus")).Span)
}
