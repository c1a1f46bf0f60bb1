package drift_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAListingIsComparedWithTodaysProjectsInChromium(t *testing.T) {
	portal, tab, ctx := webtest.Start(t), browsertest.Open(t), t.Context()
	admin := portal.SiteAdmin("admin", "cirrus")
	portal.GivePassword(admin)
	chem := spendtest.Must(portal.Projects.Create(ctx, admin, allocation.Project{Site: "cirrus", Code: "chem"}, "test"))
	spendtest.Must(portal.Projects.Create(ctx, admin, allocation.Project{Site: "cirrus", Code: "new"}, "test"))
	join := func(user string) {
		spendtest.Must(0, portal.Projects.AddMember(ctx, admin, chem, allocation.Newcomer{User: user, Role: access.Member}, "test"))
	}
	join("cat")
	handIn := func(text string) {
		file := filepath.Join(t.TempDir(), "accounts.txt")
		spendtest.Must(0, os.WriteFile(file, []byte(text), 0o600))
		tab.Upload("#listing", file)
		tab.Follow("#hand-in button")
	}
	tab.Go(portal.URL + link.Drift("cirrus"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Click("#hand-in summary")
	handIn("chem:x:2001:ann\n")
	tab.Expect("[role=alert]", "charges by account, so give the output of sacctmgr")
	tab.Inspect("drift-accounts-refused")

	var listing strings.Builder
	listing.WriteString("Account|User\nroot|root\nchem|ann\nchem|bob\n")
	for n := range 3000 {
		fmt.Fprintf(&listing, "p%04d|ann\n", n)
	}
	handIn(listing.String())
	for _, want := range []string{"3,000 accounts with no project", "2 members only in Slurm", "1 project with no account", "1 member only in the portal"} {
		tab.Expect("#accounts", want)
	}
	tab.Click(".gap:nth-of-type(2) summary")
	tab.Click(".gap:nth-of-type(3) summary")
	tab.Expect("#accounts", "ann, bob")
	tab.Inspect("drift-accounts")

	join("ann")
	page := portal.As(admin).Get(link.Drift("cirrus")).Want(http.StatusOK, "1 member only in Slurm", "these and 2,975 more")
	file := portal.As(admin).Get(page.Page.Find("#accounts .downloads a").AttrOr("href", "")).Want(http.StatusOK, "p2999,,scheduler", "chem,bob,scheduler", "chem,cat,portal")
	if got, want := strings.Count(file.Body, "\n"), 1+3000+3; got != want {
		t.Errorf("the file has %d lines, want %d", got, want)
	}
}

func TestAPBSSiteThatDoesNotChargeByGroupHasNoAccountsToCompare(t *testing.T) {
	portal := webtest.Start(t)
	admin := portal.PortalAdmin("admin")
	for siteID, want := range map[string]int{"cabeus": 1, "imperial": 0} {
		if got := portal.As(admin).Get(link.Drift(siteID)).Page.Find("#accounts").Length(); got != want {
			t.Errorf("%s has %d sections on accounts, want %d", siteID, got, want)
		}
	}
}

// BenchmarkDriftOfAccounts has users who are each in two projects, and one member too many in every group.
func BenchmarkDriftOfAccounts(b *testing.B) {
	for _, projects := range []int{300, 3000} {
		b.Run(fmt.Sprint(projects), func(b *testing.B) {
			p, ctx, operator := webtest.Start(b), b.Context(), account.Operator()
			cabeus, _ := p.Catalog.Site("cabeus", p.Now())
			var text strings.Builder
			for n := range projects {
				fmt.Fprintf(&text, "p%d:x:%d:", n, 2000+n)
				for i := range 14 {
					fmt.Fprintf(&text, "user%d,", (n*7+i)%(projects*7))
				}
				text.WriteString("\n")
			}
			rows, _, err := p.Projects.ListedRows(ctx, access.Operator(), "cabeus", spendtest.Must(membership.Read([]byte(text.String()), cabeus)), membership.Choice{})
			plan := spendtest.Must(p.Projects.Preview(ctx, operator, "cabeus", spendtest.Must(rows, err)))
			spendtest.Must(p.Projects.Load(ctx, operator, "cabeus", rows, plan.Digest(), "test"))
			spendtest.Must(0, p.Drift.RecordAccounts(ctx, operator, cabeus, []byte(strings.ReplaceAll(text.String(), "\n", "guest\n"))))
			admin := p.As(p.SiteAdmin("admin", "cabeus"))
			for b.Loop() {
				admin.Get(link.Drift("cabeus")).Want(http.StatusOK, "00 members only in the group")
			}
		})
	}
}
