package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

// Sample writes the demo's report: what sreport would say of the last 30 days, had one user run a tenth more than the ledger has.
func (st *Store) Sample(ctx context.Context, v access.Viewer, s *site.Site) (string, error) {
	end, err := s.ParseMoment(usage.DayOf(s.Local(st.now())).String())
	if err != nil {
		return "", err
	}
	start := end.AddDate(0, 0, -30)
	t, err := st.tally(ctx, v, s, sreport.Report{Start: start, End: end, TRES: sreport.Billing})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Cluster/User/Account Utilization %sT00:00:00 - %sT23:59:59 (%s secs)\n", usage.DayOf(start), usage.DayOf(end)-1, whole(end.Sub(start)))
	text.WriteString("Usage reported in TRES Seconds\nCluster|Login|Proper Name|Account|TRES Name|Used\n")
	tenths := job.Whole(11)
	for _, account := range slices.Sorted(maps.Keys(t.accounts)) {
		users := t.accounts[account].users
		for _, user := range slices.Sorted(maps.Keys(users)) {
			if account != "" {
				fmt.Fprintf(&text, "%s|%s||%s|billing|%s\n", s.Servers[0].Name, user, account, users[user].expected.Mul(tenths).Div(job.Whole(10)).Floor())
				tenths = job.Whole(10)
			}
		}
	}
	return text.String(), nil
}
