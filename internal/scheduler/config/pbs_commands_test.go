package config_test

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/site"
)

func directivesOf(a config.Application) []string {
	return job.Each(a.Steps[0].Lines, func(line string) string { return must(shell.Fields(line, nil))[2] })
}

func TestCommandsForRoutesAndDefaultsReadBackAsTheirQueues(t *testing.T) {
	for _, folder := range []string{"bytime", "cpugpu", "defaults", "nested", "qlist"} {
		want := recordedPBS(t, folder)
		a, _ := config.Commands(nil, want)
		fresh := "set server resources_default.ncpus = 1\n"
		got := made(t, file{"commands", fresh + strings.Join(directivesOf(a), "\n")}, captured("pbs/"+folder+"/nodes.txt")).Site
		for _, q := range want.Queues {
			same(t, &q, got.Queue(q.Name, ""))
		}
	}
}

func TestARevisionOfRoutesAndDefaultsIsOneCommandForEachAttribute(t *testing.T) {
	a := revised(t, pricedPBS(t, "queue short resources_max.ngpus = 2; queue long resources_default.place = scatter:excl"), func(s *site.Site) {
		s.Queue("entry", "").RoutesTo = []string{"long", "short"}
		short, long := s.Queue("short", ""), s.Queue("long", "")
		short.Limits.MaxGPUs, short.Limits.NoGPUs, short.RouteOnly = 0, true, true
		long.Defaults.Sharing, long.Limits.MaxChunks, long.Limits.MaxNodes, long.Stopped = job.ExclusiveNodes, 4, 2, true
		s.Models[0].Sharing = site.ForceExcl
	})
	same(t, []string{
		"set queue short resources_max.ngpus = 0",
		"set queue short from_route_only = True",
		"set queue long resources_max.nodect = 4",
		"set queue long resources_default.place = scatter:exclhost",
		"set queue long started = False",
		`set queue entry route_destinations = "long,short"`,
	}, directivesOf(a))
	same(t, 2, len(unmade(a)))
	mentions(t, []string{unmade(a)["queues.long.limits.max_nodes"] + unmade(a)["models.g.sharing"]}, "nodect counts chunks", "vnode file")
}

func TestAServerWithOldStyleLimitsGetsNoOthers(t *testing.T) {
	a := revised(t, pricedPBS(t, "queue short max_user_run = 2"), func(s *site.Site) {
		s.Queue("short", "").Limits.MaxRunningPerUser = 0
		long := &s.Queue("long", "").Limits
		long.MaxRunningPerUser, long.MaxGPUsPerUser, long.MaxJobsPerUser = 3, 4, 5
	})
	same(t, []string{"unset queue short max_user_run", "set queue long max_user_run = 3", "set queue long max_user_res.ngpus = 4"}, directivesOf(a))
	same(t, map[site.Path]string{"queues.long.limits.max_jobs_per_user": "PBS needs a hook to enforce these."}, unmade(a))
}
