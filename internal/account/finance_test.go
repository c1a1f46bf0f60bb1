package account_test

import (
	"testing"

	"gpuportal/internal/account"
)

func TestAnotherSitesAdminCannotReachTheFinanceRole(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	rival := f.add("rival", account.Access{SiteAdmin: map[string]bool{"cirrus": true}})
	officer := f.add("officer", account.Access{SchedulerUsers: map[string]string{"cirrus": "u1"}})
	f.refused(f.SetFinance(ctx, rival, officer.ID, "cabeus", true, ""), "only an admin of that site")
	kept, err := f.NewLink(ctx, rival, officer.ID)
	f.ok(err)

	f.ok(f.SetFinance(ctx, operator, officer.ID, "cabeus", true, ""))
	_, err = f.UseLink(ctx, kept.Secret, chosen)
	f.gone("a link that was made before", err)
	_, err = f.NewLink(ctx, rival, officer.ID)
	f.refused(err, "does not belong to your sites alone")
	f.refused(f.SetFinance(ctx, f.find("officer"), rival.ID, "cabeus", true, ""), "only an admin of that site")
}
