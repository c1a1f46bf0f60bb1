package stores_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

// outcome words what a read gave: how many rows, or how it was refused.
func outcome[Row any](rows []Row, err error) string {
	refusal, refused := errors.AsType[*errcode.Error](err)
	switch {
	case errors.Is(err, errcode.ErrNotFound):
		return "unknown"
	case refused && refusal.Code == errcode.Forbidden:
		return "forbidden"
	case err != nil:
		return err.Error()
	}
	return fmt.Sprint(len(rows))
}

func one[Row any](row Row, err error) string { return outcome([]Row{row}, err) }

// The stores are asked directly, so no route's guard can stand in for them.
func TestEachReadGivesOnlyWhatItsViewerMaySee(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ctx, project, today := t.Context(), p.Project, spendtest.Day("2027-03-01")
	for _, user := range []string{"cat", "max"} {
		spendtest.Must(0, p.Projects.SetCap(ctx, account.Operator(), project, user, "SBU", job.Some(job.Whole(50)), "test"))
	}
	ofSite := usage.Filter{Site: spendtest.Site}
	ofProject := usage.Filter{Site: spendtest.Site, Project: job.Some(project.Code)}
	runs := func(v access.Viewer, f usage.Filter) string {
		page, err := p.Ledger.Runs(ctx, v, usage.RunFilter{Filter: f}, "", 50)
		return outcome(page.Runs, err)
	}
	// dan is the PI of another project, cat a member of this one, and max its manager.
	people := [...]*account.Person{nil, p.SiteAdmin("elsewhere", "cirrus"), p.Find("dan"), p.Find("cat"), p.Find("max"), p.SiteAdmin("admin", spendtest.Site)}
	type outcomes [len(people)]string
	const no, none = "forbidden", "unknown"
	insiders := func(n string) outcomes { return outcomes{none, none, none, n, n, n} }
	managers := func(n string) outcomes { return outcomes{none, none, none, no, n, n} }

	for name, c := range map[string]struct {
		read func(access.Viewer) string
		want outcomes
	}{
		"a project":    {func(v access.Viewer) string { return one(p.Projects.ByID(ctx, v, project.ID)) }, insiders("1")},
		"its standing": {func(v access.Viewer) string { return one(p.Projects.Standing(ctx, v, project, today)) }, insiders("1")},
		"its funds": {func(v access.Viewer) string {
			s, _ := p.Catalog.Site(spendtest.Site, p.Now())
			return one(p.Projects.FundsFor(ctx, v, estimate.WithoutFixes(s, job.Request{Project: project.Code}, p.Now())))
		}, insiders("1")},
		"its pace":     {func(v access.Viewer) string { return one(p.Projects.Pace(ctx, v, project, "SBU", today)) }, insiders("1")},
		"its periods":  {func(v access.Viewer) string { return outcome(p.Projects.Periods(ctx, v, project)) }, insiders("2")},
		"its blocks":   {func(v access.Viewer) string { return outcome(p.Projects.BlockUses(ctx, v, project)) }, insiders("0")},
		"its unfunded": {func(v access.Viewer) string { return outcome(p.Projects.Unfunded(ctx, v, project)) }, insiders("1")},
		"its days":     {func(v access.Viewer) string { return outcome(p.Ledger.SpendByDay(ctx, v, ofProject, "SBU")) }, insiders("7")},
		"its members":  {func(v access.Viewer) string { return outcome(p.Projects.Members(ctx, v, project)) }, managers("4")},
		"its entries":  {func(v access.Viewer) string { return outcome(p.Projects.Entries(ctx, v, project)) }, managers("3")},
		"its history":  {func(v access.Viewer) string { return one(p.Projects.Changes(ctx, v, project, 0, 0)) }, managers("1")},
		"its alerts":   {func(v access.Viewer) string { return one(p.Alerts.Settings(ctx, v, project)) }, managers("1")},
		"its requests": {func(v access.Viewer) string {
			return outcome(p.Projects.Requests(ctx, v, allocation.RequestFilter{Site: project.Site, Project: project.ID}))
		}, managers("0")},
		"its caps": {
			func(v access.Viewer) string { return outcome(p.Projects.Caps(ctx, v, project, today)) },
			outcomes{none, none, none, "1", "2", "2"},
		},
		"its members' stays": {
			func(v access.Viewer) string { return outcome(p.Projects.Stays(ctx, v, project)) },
			outcomes{"0", "0", "0", "1", "4", "4"},
		},
		"its runs":   {func(v access.Viewer) string { return runs(v, ofProject) }, outcomes{no, no, "0", "1", "7", "7"}},
		"a PI's run": {func(v access.Viewer) string { return one(p.Ledger.Run(ctx, v, p.RunID("3"))) }, outcomes{none, none, none, none, "1", "1"}},
		"a member's other runs of a name": {
			func(v access.Viewer) string {
				run := spendtest.Must(p.Ledger.Run(ctx, access.Operator(), p.RunID("6")))
				return outcome(p.Ledger.RunsNamedLike(ctx, v, &run.Run, today))
			},
			outcomes{no, no, no, "1", "0", "1"},
		},
		"one's own runs of a name": {
			func(v access.Viewer) string {
				return outcome(p.Ledger.OwnRunsNamed(ctx, v, spendtest.Site, "train", today))
			},
			outcomes{"0", "0", "1", "2", "0", "0"},
		},
		"its totals by user": {
			func(v access.Viewer) string { return outcome(p.Ledger.Totals(ctx, v, ofProject, usage.ByUser)) },
			outcomes{no, no, "0", "1", "4", "4"},
		},
		"its totals by name": {
			func(v access.Viewer) string {
				return outcome(p.Ledger.Tallies(ctx, v, usage.TallyQuery{Filter: ofProject, ByName: true, Limit: 50}))
			},
			outcomes{no, no, "0", "1", "2", "2"},
		},
		"the site's runs": {func(v access.Viewer) string { return runs(v, ofSite) }, outcomes{no, no, "1", "2", "0", "9"}},
		"the site's projects": {
			func(v access.Viewer) string { return outcome(p.Projects.Projects(ctx, v, spendtest.Site)) },
			outcomes{"0", "0", "1", "1", "1", "2"},
		},
		"the site's roster": {
			func(v access.Viewer) string { return outcome(p.Projects.Roster(ctx, v, spendtest.Site)) },
			outcomes{no, no, no, no, no, "2"},
		},
		"the site's usual renewal": {
			func(v access.Viewer) string { return one(p.Projects.UsualRenewal(ctx, v, spendtest.Site)) },
			outcomes{no, no, no, no, no, "1"},
		},
		"the site's report": {
			func(v access.Viewer) string {
				return one(p.Reports.Read(ctx, v, spendtest.Site, allocation.Span{First: today, Last: today}))
			},
			outcomes{no, no, no, no, no, "1"},
		},
		"the site's accuracy": {
			func(v access.Viewer) string { return one(p.Accuracy.Read(ctx, v, spendtest.Site)) },
			outcomes{no, no, no, no, no, "1"},
		},
		"the drift of its accounts": {
			func(v access.Viewer) string {
				return one(p.Drift.CompareAccounts(ctx, v.Person, p.Projects.Site(project)))
			},
			outcomes{none, none, none, none, none, "1"},
		},
		"the totals of its corrections": {
			func(v access.Viewer) string {
				return outcome(p.Ledger.TotalsOf(ctx, v, spendtest.Site, usage.Correction{ID: 1}))
			},
			outcomes{no, no, no, no, no, "1"},
		},
		"whether a refund stands": {
			func(v access.Viewer) string { return one(p.Ledger.RefundStands(ctx, v, spendtest.Site, 1)) },
			outcomes{no, no, no, no, no, "1"},
		},
		"the site's codes": {
			func(v access.Viewer) string { return outcome(p.Ledger.Codes(ctx, v, spendtest.Site)) },
			outcomes{no, no, no, no, no, "2"},
		},
	} {
		var got outcomes
		for i, person := range people {
			got[i] = c.read(spendtest.Must(p.Projects.Viewer(ctx, person)))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s, for a visitor, another site's admin, another PI, a member, a manager and an admin (-want +got):\n%s", name, diff)
		}
	}
}
