package jobs_test

import (
	"os"
	"testing"

	"gpuportal/internal/browsertest"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func TestAJobThatReleasedNodesShowsItsPhasesInChromium(t *testing.T) {
	p, tab := spendtest.Start(t), browsertest.Open(t)
	p.GivePassword(p.SiteAdmin("admin", spendtest.Site))
	p.Import(spendtest.Site, string(spendtest.Must(os.ReadFile("../../internal/scheduler/accounting/testdata/released.log"))))

	tab.Go(p.URL + link.Run(p.RunID("404")))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#charge", "416.46")
	tab.Expect(".record", "1 h with 2 nodes")
	tab.Expect(".record", "9 h with 1 node")
	tab.Expect("#verdict", "released some of its nodes")
	tab.Inspect("job-with-phases")
}
