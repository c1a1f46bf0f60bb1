package usage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

func (f *fixture) held(siteID string) []string {
	return job.Each(must(f.Held(f.t.Context(), access.Operator(), siteID)), func(h usage.HeldBack) string { return fmt.Sprint(h.Cause, " ", h.Server, " ", h.Runs) })
}

func onServer(server string, jobs ...pbsJob) string {
	return strings.ReplaceAll(logOf(jobs...), ".pbspl4", "."+server)
}

func TestAnotherClustersRunsAreHeldBackUntilTheyAreKnownToBeOwn(t *testing.T) {
	f, ctx := open(t), t.Context()
	log := onServer("pbs1", pbsJob{id: 1}) + onServer("East.example.org", pbsJob{id: 2}) + onServer("west", pbsJob{id: 3}) + onServer("north", pbsJob{id: 4})
	report := f.importText("imperial", log)
	same(t, [2]int{1, 3}, [2]int{report.Imported, report.HeldRuns()})
	f.importText("imperial", log)
	same(t, []string{"other_cluster east 1", "other_cluster north 1", "other_cluster west 1"}, f.held("imperial"))

	same(t, 1, must(f.Admit(ctx, account.Operator(), "imperial", "east", "an old name")).Imported)
	must(0, f.Discard(ctx, account.Operator(), "imperial", "north", "a partner's"))
	refused(t, "no run of a cluster", f.Discard(ctx, account.Operator(), "imperial", "north", "again"))
	f.publish(siteFile("imperial", func(s *site.Site) { s.Servers = append(s.Servers, site.Server{Name: "west"}) }))
	must(f.CatchUp(ctx, "imperial"))
	same(t, 0, len(f.held("imperial")))
	same(t, []string{"1", "2", "3"}, job.Each(f.all("imperial"), func(r usage.Run) string { return r.Facts.ID }))

	// They answer to the import that brought them.
	same(t, 3, f.void("imperial", 1).Removed)
	in := usage.Import{Site: "imperial", OwnServers: []string{"North"}}
	f.importText("imperial", onServer("north", pbsJob{id: 4}, pbsJob{id: 5}))
	same(t, 1, must(f.ImportFile(ctx, in, "test", strings.NewReader(onServer("north", pbsJob{id: 4})))).Imported)
	same(t, []string{"other_cluster north 1"}, f.held("imperial"))
}

func TestARunThatEndsInTheFutureWaitsUntilThen(t *testing.T) {
	f, now := open(t), monday.Add(30*time.Minute)
	f.Ledger = usage.New(f.database, f.sites, func() time.Time { return now })
	report := f.importText("cabeus", logOf(pbsJob{id: 1}))
	same(t, true, strings.Contains(report.Held[0].Why(), "ends in the future"))
	f.importText("cabeus", logOf(pbsJob{id: 2}))
	same(t, 1, f.void("cabeus", 2).Held)
	same(t, 0, must(f.CatchUp(t.Context(), "cabeus")))
	same(t, []string{"future pbspl4 1"}, f.held("cabeus"))

	now = monday.Add(time.Hour)
	same(t, 1, must(f.CatchUp(t.Context(), "cabeus")))
	same(t, "1=9.465", f.drawn("cabeus"))
	f.verify()
}

func TestRunsWithNoProjectFollowTheSiteToWhereItsCodesAre(t *testing.T) {
	f := open(t)
	byAccount := siteFile("cabeus", func(s *site.Site) { s.Rules.ProjectOption = site.Account })
	f.publish(byAccount)
	f.importText("cabeus", logOf(pbsJob{id: 1}))
	same(t, "", f.all("cabeus")[0].Project)
	f.publish(siteFile("cabeus", nil))
	must(f.CatchUp(t.Context(), "cabeus"))
	same(t, "s1001", f.all("cabeus")[0].Project)
	f.verify()
}
