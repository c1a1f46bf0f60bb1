package drift_test

import (
	"os"
	"strings"
	"testing"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/internal/policy"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

func recordedRouting(name string) string {
	return string(spendtest.Must(os.ReadFile("../../../internal/scheduler/config/testdata/pbs/" + name)))
}

func TestASiteWithRoutingIsShownAndComparedInChromium(t *testing.T) {
	portal, tab := webtest.Start(t), browsertest.Open(t)
	server := recordedRouting("cpugpu/server.txt")
	s := spendtest.Must(config.Site([]config.File{{Content: strings.NewReader(server + recordedRouting("cpugpu/nodes.txt"))}})).Site
	s.Rates = []site.Rate{{Terms: []site.Term{{Resource: site.GPU, Price: job.Whole(1)}}}}
	s.Models[1].Sharing = site.DefaultExcl
	spendtest.Must(portal.Policy.Import(t.Context(), account.Operator(), s, policy.Publication{Reason: "From qmgr"}))

	tab.Go(portal.URL + link.Queues(s.ID))
	tab.Expect("table.policies", "routes to cpu, gpu1 or gpun")
	tab.Expect("#rules", "a job with no place statement gets place=scatter:exclhost")
	tab.Inspect("routing-queues")
	tab.Go(portal.URL + link.Builder(s.ID))
	tab.Expect("main", "fits in gpu1")
	tab.Inspect("routing-builder")

	portal.GivePassword(portal.SiteAdmin("admin", s.ID))
	tab.Go(portal.URL + link.EditPart(s.ID, "queues", "submit"))
	tab.Type("#login", "admin")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Inspect("routing-form")

	changed := server + `set queue submit route_destinations = gpu1,cpu
set queue gpun resources_default.place = scatter:excl
set queue gpun resources_max.nodect = 4
set queue cpu max_user_run = 3
`
	report := setting.LimitsReport{Taken: portal.Now(), Limits: spendtest.Must(qmgr.Limits(changed))}
	spendtest.Must(portal.Drift.Record(t.Context(), s, "pbs", report))
	tab.Go(portal.URL + link.Drift(s.ID))
	tab.Expect("#drift h2", "4 differences")
	for _, command := range []string{
		`route_destinations = "cpu,gpu1,gpun"`, "resources_default.place = scatter:exclhost", "unset queue gpun resources_max.nodect", "unset queue cpu max_user_run",
	} {
		tab.Expect("#apply", command)
	}
	tab.Inspect("routing-drift")
	tab.Follow("#take-all")
	draft := spendtest.Must(portal.Policy.Draft(t.Context(), account.Operator(), s.ID)).Site
	left := spendtest.Must(portal.Drift.Compare(t.Context(), account.Operator(), draft)).Differences
	if routes := strings.Join(draft.Queue("submit", "").RoutesTo, ","); routes != "gpu1,cpu" || len(left) > 0 {
		t.Errorf("the draft routes to %s, and still differs in %v", routes, left)
	}
}
