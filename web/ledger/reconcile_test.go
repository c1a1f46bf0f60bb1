package ledger_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

const recordedReports = "../../internal/scheduler/slurm/sreport/testdata/"

func startLab(t *testing.T) *spendtest.Portal {
	p := spendtest.Start(t)
	lab := spendtest.Must(sitefile.Load("../../examples/sites/slurm-lab.yaml"))
	spendtest.Must(p.Catalog.Publish(t.Context(), catalog.Publication{Site: lab, By: "test", Reason: "test"}))
	p.Import(lab.ID, string(spendtest.Must(os.ReadFile(recordedReports+"sacct.txt"))))
	return p
}

func TestAnUploadedReportIsKeptWhileThePageAsksForItsPeriod(t *testing.T) {
	p := startLab(t)
	finance := p.As(p.Finance("finance", "slurm-lab"))
	sent := finance.Get(link.ForSite(link.Reconcile, "slurm-lab")).Want(http.StatusOK, "start=2027-02-01 end=2027-03-01").Form("#reconcile")
	sent.Files["file"] = string(spendtest.Must(os.ReadFile(recordedReports + "fixed-no-header.txt")))
	asked := sent.Send().Want(http.StatusUnprocessableEntity, "does not say its period")
	compared := asked.Form("#reconcile", "start", "2025-03-10", "end", "2025-03-11", "unit", "minutes").Send().
		Want(http.StatusOK, "lacks runs in 1 of 3 accounts", "Suspended time", "900006")
	compared.Form("#reconcile", "format", "csv").Send().Want(http.StatusOK, "billing,billing-hours,364,364,0,,,-120,120,")
	p.As(p.SiteAdmin("admin", "cabeus")).Get(link.ForSite(link.Reconcile, "cabeus")).Want(http.StatusOK, "is for Slurm")
}

func TestReconcilingInChromium(t *testing.T) {
	p := startLab(t)
	p.Import("slurm-lab", "JobID|Cluster|User|Account|Partition|QOS|State|Start|End|NodeList|AllocTRES\n"+
		"7|lab|user001|optics|smt|normal|COMPLETED|2025-03-10T10:00:00|2025-03-10T11:00:00|smt1|billing=4,cpu=2,mem=8G,node=1\n")
	p.GivePassword(p.SiteAdmin("admin", "slurm-lab"))
	tab := browsertest.Open(t)
	tab.Go(p.URL + link.ForSite(link.Reconcile, "slurm-lab"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Upload("#reconcile-file", spendtest.Must(filepath.Abs(recordedReports+"seconds.txt")))
	tab.Follow("#reconcile button")
	tab.Expect("#result", "Runs that the ledger has and the report lacks")
	tab.Inspect("reconcile")
}
