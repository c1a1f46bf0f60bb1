package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site"
	"gpuportal/web/spend/spendtest"
)

func TestEachClustersCollectorReplacesOnlyItsOwnAccounts(t *testing.T) {
	p := start(t)
	inForce, _ := p.Catalog.Site("cirrus", p.Now())
	two := *inForce
	first := two.Servers[0].Name
	two.Servers = []site.Server{two.Servers[0], {Name: "annex"}}
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: &two, By: "test", Reason: "test"}))
	collector := p.holding(p.Token(nil, account.Collect))
	for _, report := range [][2]string{{first, "old"}, {"annex", "kept"}, {first, "new"}} {
		p.Advance(time.Minute)
		listing := fmt.Sprintf("Cluster|Account|Par Name|User|Partition\n%[1]s|%[2]s|root||\n%[1]s|%[2]s||u1|\n", report[0], report[1])
		body := fmt.Sprintf(`{"taken": %q, "failure": "no scontrol", "associations": %s}`, p.Now().Format(time.RFC3339), quoted(listing))
		collector.post("/api/v1/sites/cirrus/servers/"+report[0]+"/limits", body).Want(http.StatusOK)
	}
	same(t, p.service("cirrus").column("/api/v1/sites/cirrus/drift/accounts", "differences", "project"), "kept, new")
}
