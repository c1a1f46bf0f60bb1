package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestEachRoleListsTheRunsThatItsPagesShow(t *testing.T) {
	p := start(t)
	admin, pi, member := p.service(""), p.as("ann"), p.as("cat")
	for name, c := range map[string]struct {
		who         script
		query, jobs string
	}{
		"an admin, the whole site":  {admin, "", "9, 8, 7, 6, 5, 4, 3, 2, 1"},
		"a PI, their project":       {pi, "project=s1001", "7, 6, 5, 4, 3, 2, 1"},
		"a PI, one member":          {pi, "project=s1001&user=cat", "6"},
		"a PI who names no project": {pi, "", "5, 3, 2, 1"},
		"a PI, another project":     {pi, "project=s2002", ""},
		"a member, their own":       {member, "", "9, 6"},
		"a member, in the project":  {member, "project=s1001", "6"},
		"days on the site's clocks": {admin, "from=2026-09-30&to=2026-09-30", "2"},
		"a queue":                   {admin, "queue=gpu_devel", "6"},
		"a model":                   {admin, "model=gh200", "7"},
		"an id as a search":         {admin, "search=3.pbspl4", "3"},
		"an id as qsub prints it":   {admin, "job=3.pbspl4", "3"},
		"an ending":                 {admin, "ending=timed_out", "4"},
		"idle GPUs":                 {admin, "avoidable=idle_gpus", "5"},
	} {
		if got := c.who.column(cabeus+"/runs?"+c.query, "runs", "job"); got != c.jobs {
			t.Errorf("%s: got %q, want %q", name, got, c.jobs)
		}
	}
	member.get(cabeus+"/runs?project=s1001&user=ann").Want(http.StatusForbidden, "Other users' runs")
}

func TestARunComesWithItsCharge(t *testing.T) {
	p := start(t)
	address := fmt.Sprintf("/runs/%d", p.RunID("5"))
	p.as("ann").get(cabeus+address).Want(http.StatusOK,
		`"start":"2027-02-10T15:00:00Z","end":"2027-02-10T20:00:00Z","day":"2027-02-10","elapsed_seconds":18000`, `"held_gpus":4`,
		`"charge":{"unit":"SBU","amount":"189.3","drawn":"189.3","idle_gpus":"141.975","unused_gpus":null,"revision":1}`, `"per_hour":"37.86"`, "4 GPUs held × 9.465",
		`"estimated":{"unit":"SBU","amount":"189.3","agrees":true}`)
	p.service("cirrus").get("/api/v1/sites/cirrus" + address).Want(http.StatusNotFound)
	p.as("cat").get(fmt.Sprintf("%s/runs/%d", cabeus, p.RunID("9"))).Want(http.StatusOK, `"56.79"`)
}

func TestTotalsSayWhatTheyLeaveOut(t *testing.T) {
	p := start(t)
	const thisPeriod = cabeus + "/usage?project=s1001&from=2026-10-01"
	pi := p.as("ann")
	for by, want := range map[string]string{
		"":      " 396.94",
		"user":  "ann 283.95, bob 75.72, cat 18.93, eve 18.34",
		"queue": "gpu_devel 18.93, gpu_normal 378.01",
		"model": "gh200 18.34, mil_a100 378.6",
		"month": "2026-10 94.65, 2026-11 75.72, 2027-02 226.57",
	} {
		same(t, pi.column(thisPeriod+"&by="+by, "totals", "key", "drawn"), want)
	}
	p.Import(spendtest.Site, "02/28/2027 12:00:00;E;30.pbspl4;user=cat group=s1001 queue=gpu_normal start=1803841200 end=1803844800\n")
	member := p.as("cat")
	sameJSON(t, member.get(thisPeriod), `{
		"totals": [{"key": "", "unit": "SBU", "runs": 1, "gpu_hours": "2", "gpu_use": {"measured_hours": "0"}, "drawn": "18.93",
			"avoidable": {"idle_gpus": "0", "failed": "18.93", "timed_out": "0"}}],
		"unpriced_runs": 1, "only_user": "cat", "usage_up_to": "2027-02-28T22:00:00Z"
	}`)
	member.get(cabeus+"/runs?unpriced=true").Want(http.StatusOK, `"job":"30"`, `"cause":"incomplete_record"`)
}

func TestUnmatchedRunsAreCountedByCodeAndCause(t *testing.T) {
	p := start(t)
	stray := func(id int, user, group string) spendtest.Run {
		return spendtest.Run{ID: id, User: user, Group: group, End: fmt.Sprintf("2027-02-%d 12:00", id), Hours: 2}
	}
	p.Import(spendtest.Site, spendtest.Log(stray(11, "eve", "x1"), stray(12, "dan", "x1"), stray(13, "eve", "x2"))+
		"02/28/2027 12:00:00;E;30.pbspl4;user=cat queue=gpu_normal start=1803841200 end=1803844800\n")
	admin := p.service(spendtest.Site)
	same(t, admin.column(cabeus+"/unmatched/codes", "codes", "code", "users", "runs"), " [cat] 1, x1 [dan eve] 2, x2 [eve] 1")
	admin.get(cabeus+"/unmatched/codes").Want(http.StatusOK, `"charged":[{"unit":"SBU","amount":"37.86"}],"first_day":"2027-02-11","last_day":"2027-02-12"`)
	same(t, admin.column(cabeus+"/unmatched/causes", "causes", "cause", "runs", "last_day"), "incomplete_record 1 2027-02-28")
	for filter, want := range map[string]string{"cause=incomplete_record": "30", "cause=no_rate": "", "no_project=true": "30"} {
		same(t, admin.column(cabeus+"/runs?"+filter, "runs", "job"), want)
	}
	admin.get(cabeus+"/runs?no_project=true&project=x1").Want(http.StatusUnprocessableEntity, "query.no_project")

	p.AddProject(spendtest.Site, "x1")
	same(t, admin.column(cabeus+"/unmatched/codes", "codes", "code"), ", x2")
	same(t, admin.column(cabeus+"/unmatched/unfunded", "unfunded", "project", "runs", "last_day"), "s1001 1 2025-09-10, s2002 2 2027-02-28, x1 2 2027-02-12")
}

func TestARunThatSlurmBilledOtherwiseIsFlagged(t *testing.T) {
	p := start(t)
	p.Import("cirrus", spendtest.Sacct("t01",
		"1|ann|gpu-cascade|gpu|cascade1|billing=2,cpu=20,gres/gpu=2,node=1", "2|ann|gpu-cascade|gpu|cascade1|billing=7,cpu=20,gres/gpu=2,node=1"))
	admin := p.service("cirrus")
	same(t, admin.column("/api/v1/sites/cirrus/runs?flagged=true", "runs", "job"), "2")
	admin.get("/api/v1/sites/cirrus/runs?job=2").Want(http.StatusOK, `"flag":{"slurm":7,"portal":2}`)
}

func TestUsageIsAddedUpByTwoKeys(t *testing.T) {
	p := start(t)
	same(t, p.service(spendtest.Site).column(cabeus+"/usage?by=project&then_by=month&from=2026-11-01", "totals", "key", "second_key", "drawn"),
		"s1001 2026-11 75.72, s1001 2027-02 226.57, s2002 2027-02 85.185")
	same(t, p.as("cat").column(cabeus+"/usage?by=project&then_by=user", "totals", "key", "second_key", "drawn"), "s1001 cat 18.93, s2002 cat 56.79")
}
