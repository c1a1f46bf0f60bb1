package recovery_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestASchedulersTextStaysTextInTerminalsAndPages(t *testing.T) {
	t.Parallel()
	c := newCentre(t)
	const markup, clearScreen = "<marquee>", "\x1b[2J"
	var runs []spendtest.Run
	for _, text := range []string{markup, clearScreen} {
		for _, r := range []spendtest.Run{{User: "pi", Name: text}, {User: text}, {User: "pi", Group: text}, {User: "pi", Queue: text}, {User: "pi", Place: text}} {
			r.ID, r.Hours, r.End = len(runs)+1, 2, recentNoon
			runs = append(runs, r)
		}
	}
	plain := func(args ...string) {
		cmd := portal(c.settings(), args...)
		cmd.Stdin = strings.NewReader(spendtest.Log(runs...))
		if output, _ := cmd.CombinedOutput(); len(output) == 0 || cmd.ProcessState.ExitCode() > 1 || strings.Contains(string(output), "\x1b") {
			t.Errorf("%s prints %q", cmd, output)
		}
	}
	plain("usage", "inspect", "-")
	plain("usage", "import", "--site", siteID, "-")

	s := launch(t, c.settings()).ready()
	admin, project := signIn(s, "admin"), link.Projects+"/"+strconv.FormatInt(c.project.ID, 10)
	for _, page := range []string{project, project + "/jobs", link.UsageJobs, link.UnmatchedRuns, link.ProjectsFromRuns} {
		shown := admin.get(s, page+"?site="+siteID)
		if shown.want(t, http.StatusOK, "&lt;marquee&gt;"); shown.says(markup) {
			t.Errorf("%s holds the scheduler's text as markup", page)
		}
	}

	must(c.db.Pool.Exec(t.Context(), "UPDATE daily_totals SET amount = amount + 1"))
	plain("ledger", "verify")
	expect(t, portal(c.settings(), "ledger", "verify"), 1, "not the sum of their runs")
}
