package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/api"
	"gpuportal/web/spend/spendtest"
)

func TestBalance(t *testing.T) {
	p := spendtest.Start(t).Fill()
	spent := p.AddProject(spendtest.Site, "s3003")
	p.Post(spent, p.AddPeriod(spent, "2026-10-01", "2027-09-30"), allocation.Grant, "9.465", "SBU")
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "dan", Group: "s3003", End: "2027-02-01 12:00", Hours: 1}))
	p.AddProject("imperial", "s3003")
	member, service := p.Token(p.Find("cat"), account.ReadBalances), p.Token(nil, account.ReadBalances)
	siteAdmin := p.Token(p.SiteAdmin("admin", spendtest.Site), account.ReadBalances)
	t.Setenv("PORTAL_URL", p.URL)

	balance := func(token string, args ...string) (status int, output string) {
		t.Setenv("PORTAL_TOKEN", token)
		var out bytes.Buffer
		root := newRootCommand()
		root.SetOut(&out)
		root.SetArgs(append([]string{"balance"}, args...))
		switch err := root.ExecuteContext(t.Context()); {
		case errors.Is(err, errInputFault):
			status = exitInputFault
		case err != nil:
			return exitFailure, err.Error()
		}
		return status, strings.Join(strings.Fields(out.String()), " ")
	}

	for name, c := range map[string]struct {
		token, args string
		status      int
		output      string
	}{
		"a member's own project":          {member, "", 0, "UP TO cabeus s1001 SBU 1,010 396.94 unknown 613.06 2027-09-30 2027-02-28 22:00 UTC"},
		"something is left":               {member, "--check s1001", 0, "613.06"},
		"exactly nothing is left":         {service, "--check s3003 --site cabeus", 1, "Exhausted: s3003 has spent 9.465 of its 9.465 SBU."},
		"no award":                        {service, "--check s2002", 1, "needs an award of SBU"},
		"an admin names a project":        {siteAdmin, "--check s3003", 1, "cabeus s3003"},
		"an admin is in none":             {siteAdmin, "", 0, "No projects."},
		"someone else's project":          {member, "--check s2002", 2, "can see no project “s2002”"},
		"a code at two sites":             {service, "--check s3003", 2, "choose with --site"},
		"an empty code":                   {service, "--check=", 2, "needs a project's code"},
		"a file for Open OnDemand":        {service, "--ondemand --site cabeus", 0, `{ "user": "cat", "project": "s1001", "value": 613 }`},
		"such a file for no site":         {service, "--ondemand", 2, "needs --site"},
		"such a file in another unit":     {service, "--ondemand --site cabeus --unit euro", 2, "counts in SBU"},
		"such a file for a member":        {member, "--ondemand --site cabeus", 2, "for the admins of the site"},
		"an unknown site":                 {member, "--site nowhere", 2, "no site “nowhere”"},
		"no token":                        {"", "", 2, "PORTAL_TOKEN"},
		"a token for something else":      {p.Token(p.Find("cat"), account.Estimate), "", 2, "lacks the scope balances:read"},
		"an address that is not a portal": {member, "--server " + p.URL + "/elsewhere", 2, "not as a portal does"},
	} {
		if status, output := balance(c.token, strings.Fields(c.args)...); status != c.status || !strings.Contains(output, c.output) {
			t.Errorf("%s: status %d and %q, want %d and %q", name, status, output, c.status, c.output)
		}
	}

	var answer api.Balances
	_, output := balance(member, "--json")
	if err := json.Unmarshal([]byte(output), &answer); err != nil || len(answer.Projects) != 1 || !strings.Contains(output, `"spent": "396.94", "available": "613.06"`) {
		t.Errorf("--json gives %s (%v)", output, err)
	}

	for n := range 101 {
		p.AddProject("cirrus", "p"+strconv.Itoa(n))
	}
	if _, output = balance(service, "--json", "--site", "cirrus"); strings.Count(output, `"code"`) != 101 || strings.Contains(output, "cursor") {
		t.Errorf("two pages give %d projects, want 101 and no cursor", strings.Count(output, `"code"`))
	}
}

func TestBalanceShowsTheOverdraftAndOnlyTheCallersCap(t *testing.T) {
	p := spendtest.Start(t)
	project := p.AddProject(spendtest.Site, "s3003", allocation.Newcomer{User: "dan", Role: access.PI}, allocation.Newcomer{User: "eve", Role: access.Member})
	p.Post(project, p.AddPeriod(project, "2026-10-01", "2027-09-30"), allocation.Grant, "1000", "SBU")
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 20, User: "dan", Group: "s3003", End: "2027-02-01 12:00", Hours: 2}))
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered, OverdraftPercent: 5})
	for user, limit := range map[string]int64{"dan": 30, "eve": 70} {
		must(0, p.Projects.SetCap(t.Context(), account.Operator(), project, user, "SBU", job.Some(job.Whole(limit)), "test"))
	}
	t.Setenv("PORTAL_URL", p.URL)
	t.Setenv("PORTAL_TOKEN", p.Token(p.Person("dan", spendtest.Site), account.ReadBalances))
	const notes = "UTC s3003: It may overdraw its award by 50 SBU. s3003: You have spent 18.93 of your cap of 30 SBU."
	if got := runHere(t.Context(), "balance"); !strings.Contains(got, notes) || strings.Count(got, "your cap") != 1 {
		t.Errorf("a PI got %s", got)
	}
	if got := runHere(t.Context(), "balance --json"); !strings.Contains(got, `"own_caps": [ { "user": "dan", "unit": "SBU", "amount": "30", "spent": "18.93", "left": "11.07" } ]`) {
		t.Errorf("--json gives %s", got)
	}
	t.Setenv("PORTAL_TOKEN", p.Token(nil, account.ReadBalances))
	if got := runHere(t.Context(), "balance --json"); !strings.Contains(got, `"overdraft": "50"`) || strings.Contains(got, "own_caps") {
		t.Errorf("a service got %s", got)
	}
}

func TestAnEstimateIsWeighedAgainstTheBalance(t *testing.T) {
	p := spendtest.Start(t).Fill()
	settings := []string{"PORTAL_URL=" + p.URL, "PORTAL_TOKEN=" + p.Token(p.Find("cat"), account.ReadBalances)}
	want := func(hours string, status int, phrase string) {
		t.Helper()
		args := "estimate --site cabeus -- -q gpu_normal -W group_list=s1001 -l select=8:ncpus=16:ngpus=1:mem=60gb:model=mil_a100 -l walltime=" + hours
		if run := runWith(t, settings, "", strings.Fields(args)...); run.Status != status || !strings.Contains(run.Stdout, phrase) {
			t.Errorf("got %+v, want status %d and %q", run, status, phrase)
		}
	}
	// 8 GPUs cost 75.72 an hour.
	want("8:00:00", 0, "Funds  s1001 has 613.06 SBU available, and the job is covered\n")
	want("9:00:00", 0, "warning: s1001 has 613.06 SBU available and this job may cost 681.48, which is 68.42 more. [not_covered]")
	p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
	want("9:00:00", exitInputFault, "error: s1001 has 613.06 SBU available")
}
