package ledger_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAnAdminCorrectsTheLedgerInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	p.GivePassword(p.SiteAdmin("admin", spendtest.Site))
	path := filepath.Join(t.TempDir(), "20270110")
	spendtest.Must(0, os.WriteFile(path, []byte(hourly(100, 2)+strings.ReplaceAll(hourly(200, 3), "pbspl4", "far")), 0o600))
	tab.Go(p.URL + importsAddress)
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")

	tab.Upload("#files", path)
	tab.Click("#to-preview")
	tab.Expect("#result", "Would import 2 new runs")
	tab.Click("#import .primary")
	tab.Expect("#result", "Imported 2 new runs")
	tab.Expect("#imports", "Import 2")
	tab.Inspect("imports")
	tab.Go(p.URL + link.UnmatchedRuns)
	tab.Inspect("held")
	tab.Follow(".held a")
	tab.Follow("#to-void")
	tab.Inspect("void")
	tab.Type("#void-reason", "The wrong file")
	tab.Follow("#void button")
	tab.Inspect("voided")

	tab.Go(p.URL + refundAddress)
	tab.Set("#refund-ended_from", "2027-02-28T12:00")
	tab.Set("#refund-ended_to", "2027-02-28T13:00")
	tab.Follow("#to-preview")
	tab.Click("#examples summary")
	tab.Inspect("refund-preview")
	tab.Type("#refund-reason", "The file system was down")
	tab.Follow("[name=mark]")
	tab.Expect("#trail", "2 jobs by -46.735 SBU")
	tab.Inspect("refund")
	tab.Go(p.URL + link.Corrections)
	tab.Inspect("corrections")

	tab.Go(p.URL + link.Run(p.RunID("3")))
	tab.Inspect("run-to-refund")
	tab.Type("#refund-amount", "4.65")
	tab.Type("#refund-reason", "A slow node")
	tab.Follow("#refund button")
	tab.Inspect("run-refunded")
	tab.Go(p.URL + link.UsageJobs)
	tab.Inspect("jobs-refunded")

	tab.Go(p.URL + link.AdminProject(p.Project.ID))
	tab.Set("#rename-code", "s7007")
	tab.Type("#rename-reason", "Renumbered")
	tab.Follow("#rename button")
	tab.Expect("#former-codes", "s1001")
	tab.Inspect("former-codes")
}
