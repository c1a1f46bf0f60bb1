package admin

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/table"
	"gpuportal/web/ui"
)

var peopleColumns = []string{"login", "name", "email", "user_names", "admin_of", "finance_of", "disabled", "last_signed_in"}

func (h Pages) sendPeople(w http.ResponseWriter, r *http.Request, search string) {
	visit := ui.VisitOf(r.Context())
	people, err := h.Accounts.List(r.Context(), visit.Person, account.Filter{Search: search, Most: math.MaxInt32})
	if ui.Failed(w, r, err) {
		return
	}
	ui.SendList(w, r, table.Table{Name: "People", Columns: peopleColumns, Rows: table.Each(people, func(p *account.Person) table.Row {
		names := job.Each(slices.Sorted(maps.Keys(p.SchedulerUsers)), func(siteID string) string { return p.SchedulerUsers[siteID] + " at " + siteID })
		return table.Row{
			table.Text(p.Login), table.Text(p.Name), table.Text(p.Email), table.Text(strings.Join(names, "; ")),
			table.Text(visit.AdminRole(p)), table.Text(visit.FinanceRole(p)), table.YesNo(p.Disabled), table.Time(p.SignedInAt.UTC()),
		}
	})})
}
