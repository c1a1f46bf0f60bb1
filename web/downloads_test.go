package web_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// downloaded follows the links under one of a page's lists, and returns the lines of the CSV file. The workbook must say the same.
func downloaded(t *testing.T, who *webtest.Client, page string, list int) []string {
	t.Helper()
	links := who.Get(page).Want(http.StatusOK).Page.Find(".downloads").Eq(list).Find("a")
	text := who.Get(links.Eq(0).AttrOr("href", "/none")).Want(http.StatusOK).Body
	records := spendtest.Must(csv.NewReader(strings.NewReader(text)).ReadAll())
	book := spendtest.Must(excelize.OpenReader(strings.NewReader(who.Get(links.Eq(1).AttrOr("href", "/none")).Body)))
	defer book.Close()
	line := func(cells []string) string {
		return strings.TrimRight(strings.Join(job.Each(cells, func(c string) string { return strings.TrimPrefix(c, "'") }), ","), ",")
	}
	if diff := cmp.Diff(job.Each(records, line), job.Each(spendtest.Must(book.GetRows(book.GetSheetName(0))), line)); diff != "" {
		t.Errorf("%s (-CSV +XLSX):\n%s", page, diff)
	}
	return strings.Split(strings.TrimSpace(text), "\n")
}

func TestEachAdminListIsDownloadedFromItsPage(t *testing.T) {
	p := spendtest.Start(t).Fill()
	boss, id := p.PortalAdmin("admin"), p.Project.ID
	secret := spendtest.Must(p.Accounts.NewToken(t.Context(), boss, account.TokenRequest{
		Kind: account.Service, Name: "=sync", Scopes: []account.Scope{account.ReadBalances}, Days: 1,
	}))
	spendtest.Must(p.Projects.Apply(t.Context(), p.Find("ann"), allocation.Application{
		Kind: allocation.More, Project: p.Project, Justification: "More runs",
		Terms: allocation.Terms{Span: p.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(5)}},
	}, ""))
	admin, outsider := p.As(boss), p.Login("dan")
	const request = "1,cabeus,s1001,Sample,more,"
	for _, c := range []struct {
		page string
		list int
		row  string
	}{
		{link.AdminProjects, 0, "s1001,Sample,,,2026-10-01,2027-09-30,SBU,1010,396.94,613.06,"},
		{link.AdminProject(id), 0, "s1001,Sample,,,2025-10-01,2026-09-30,SBU,100,37.86,62.14,"},
		{link.AdminProject(id), 1, "s1001,grant,SBU,1000,2026-10-01,2027-09-30,'@agreed,"},
		{link.ProjectHistory(id), 1, "cabeus,s1001,project.created,Created the project s1001 · Sample,test"},
		{link.Members(id), 0, "member,,,SBU,18.93,"},
		{link.AdminRequests, 0, request},
		{link.ProjectRequests(id), 0, "2026-10-01,2027-09-30,More runs,waiting,,,,,,SBU,5,"},
		{link.Usage, 1, "gpu_devel,SBU,1,2,18.93,0,18.93,0,,"},
		{link.UsageJobs, 0, "cabeus,3,'=1+1,ann,s1001,gpu_normal,,mil_a100,2026-10-05T02:00:00-07:00,2026-10-05T12:00:00-07:00,2026-10-05,36000,1,completed,SBU,94.65,0,94.65,"},
		{link.UnmatchedRuns, 0, "no_period,s2002,Sample,2027-02-28,2027-02-28,2,SBU,85.185"},
		{link.People, 0, "ann@example.org,ann at cabeus,,,no,"},
		{link.Changes, 0, "cabeus,s2002,project.created,"},
		{link.ServiceTokens, 0, "'=sync,,balances:read,2027-03-01T12:00:00Z,2027-03-02T12:00:00Z,"},
		{link.Sites, 0, "cabeus,Cabeus,PBS,SBU,1,no,,,"},
		{link.Revisions(spendtest.Site), 0, "cabeus,1,2027-03-01T04:00:00-08:00,"},
		{link.Policy(spendtest.Site), 0, "Basics,,unit,SBU,"},
		{link.Accuracy(spendtest.Site), 0, "verdict,"},
	} {
		file := strings.Join(downloaded(t, admin, c.page, c.list), "\n")
		if !strings.Contains(file, c.row) || strings.Contains(file, secret) {
			t.Errorf("%s lacks %q, or has a secret:\n%s", c.page, c.row, file)
		}
		refused := outsider.Get(c.page + "?format=csv")
		if refused.Status != outsider.Get(c.page).Status || refused.Status == http.StatusOK {
			t.Errorf("%s as a file answers %d to another project's PI", c.page, refused.Status)
		}
	}
}

func TestADownloadIsTheWholeListUnderThePagesFilters(t *testing.T) {
	p := spendtest.Start(t).Fill()
	var runs []spendtest.Run
	for id := range 2100 {
		runs = append(runs, spendtest.Run{ID: 100 + id, User: "max", End: "2027-01-10 12:00", Hours: 1})
	}
	p.Import(spendtest.Site, spendtest.Log(runs...))
	for n := range 201 {
		p.AddProject(spendtest.Site, fmt.Sprint("many", n))
	}
	for n := range 51 {
		p.Person(fmt.Sprint("user", n))
	}
	admin := p.As(p.PortalAdmin("admin"))
	secondPage := admin.Get(link.UsageJobs+"?user=max").Page.Find("a[rel=next]").AttrOr("href", "/none")
	for page, want := range map[string]int{secondPage: 2100, link.AdminProjects + "?q=many": 201, link.People + "?q=user": 51} {
		if got := len(downloaded(t, admin, page, 0)) - 1; got != want {
			t.Errorf("%s has %d rows, want %d", page, got, want)
		}
	}
	changes := strings.Join(downloaded(t, admin, link.Changes+"?site="+spendtest.Site, 0), "\n")
	if got := strings.Count(changes, "project.created"); got != 203 {
		t.Errorf("the changes have %d new projects, want 203", got)
	}
	if got := downloaded(t, p.Login("cat"), link.ProjectJobs(p.Project.ID), 0); len(got) != 2 {
		t.Errorf("a member's file should have their one job: %q", got)
	}
}
