package awards_test

import (
	"strings"
	"testing"

	"gpuportal/internal/allocation"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestBalancesShowThreePlaces(t *testing.T) {
	p := spendtest.Start(t).Fill()
	p.Post(p.Project, p.Current, allocation.Grant, "0.123456", "SBU")
	// 1,010.123456 less 396.94.
	admin := p.As(p.PortalAdmin("admin"))
	for address, table := range map[string]string{link.AdminProjects: "main", link.AdminProject(p.Project.ID): "#periods"} {
		rows := strings.Join(spendtest.Rows(admin.Get(address), table), " |\n") + " |"
		if !strings.Contains(rows, "| 1,010.123 SBU | 396.94 | 613.183 |") {
			t.Errorf("%s has the rows %s", address, rows)
		}
	}
}
