package config_test

import (
	"strings"
	"testing"

	"gpuportal/internal/site/sitefile"
)

func TestAnUnmodelledPBSSettingMakesUncertainJustTheEstimatesThatItCouldTouch(t *testing.T) {
	const (
		short, long = "-l walltime=1:00:00", "-l walltime=9:00:00 -l select=1:ngpus=1"
		wide, array = "-q long -l select=2:ncpus=16", "-q short -J 1-5"
		cput        = "-q short -l cput=1:00:00"
		scratch     = "-q short -l select=1:scratch=1gb"
	)
	all := []string{short, long, wide, array, cput, scratch}
	inShort := []string{short, array, cput, scratch}
	for settings, c := range map[string]struct {
		named   string
		touched []string
	}{
		"": {},
		"server default_qsub_arguments = -V -koed -Wumask=022":                     {},
		"server node_group_key = rack; queue long acl_user_enable = False":         {},
		"server acl_user_enable = True; queue long max_run = [o:PBS_ALL=4]":        {},
		"queue long default_chunk.mpiprocs = 1; node g1 max_running = 3":           {},
		"create hook h; hook h event = queuejob; hook h enabled = false":           {},
		"create hook h; hook h event = execjob_begin; hook h event += execjob_end": {},
		"create sched default; sched default sched_cycle_length = 00:20:00":        {},
		"server invented_later = 1":                                                {"invented_later", all},
		"sched default invented_later = 1":                                         {"invented_later", all},
		"queue long invented_later = False":                                        {"invented_later", []string{long, wide}},
		"queue entry invented_later = 1":                                           {"invented_later", []string{short, long}},
		"node g2 invented_later = 1; node g2 queue = long":                         {"invented_later", []string{long, wide}},
		"node g1 resources_available.invented = 1":                                 {"resources_available.invented", all},
		"queue short resources_max.invented = 1":                                   {"resources_max.invented", inShort},
		"queue short resources_default.select = 2":                                 {"resources_default.select", append([]string{short, long}, inShort[1:]...)},
		"queue long resources_default.place = group=rack":                          {"resources_default.place", []string{short, long, wide}},
		"queue long acl_group_enable = True; queue long acl_groups = staff":        {"acl_group_enable", []string{long, wide}},
		"queue entry route_destinations = far@elsewhere,short,long":                {"far@elsewhere", []string{short, long}},
		"node g1 queue = long; node g2 queue = long":                               {"route_destinations=short", []string{short, long}},
		"server default_qsub_arguments = -l place=excl":                            {"default_qsub_arguments", all},
		"create hook site_rules; hook site_rules event = execjob_end,queuejob":     {"hook site_rules", all},
		"server node_group_enable = True; server node_group_key = rack":            {"node_group_key", []string{wide}},
		"queue short max_array_size = 3":                                           {"max_array_size", []string{array}},
		"server max_run_res.ncpus = [u:PBS_GENERIC=31]":                            {"max_run_res.ncpus", []string{wide}},
		"server max_user_res.ncpus = 32":                                           {},
		"queue long max_run_res.ngpus = [g:class=0]":                               {"max_run_res.ngpus", []string{long}},
		"queue short resources_max.cput = 10":                                      {"resources_max.cput", []string{cput}},
		"node g1 resources_available.scratch = 1tb":                                {"scratch", []string{scratch}},
		"node g1[1] sharing = force_excl":                                          {"vnodes", all},
	} {
		t.Run(settings, func(t *testing.T) {
			s := pricedPBS(t, "create resource scratch type=size; "+settings)
			var touched []string
			for _, args := range all {
				doubt := doubtOf(s, args)
				if doubt != "" {
					touched = append(touched, args)
					mentions(t, []string{doubt}, c.named)
				}
			}
			same(t, c.touched, touched)
		})
	}
}

func TestThePortalsOwnHookChangesNothingInASite(t *testing.T) {
	const installed = "create resource portal_price type=string,flag=r; create hook gpuportal; hook gpuportal event = queuejob,modifyjob,movejob"
	same(t, pricedPBS(t, ""), pricedPBS(t, installed))
}

func TestAHostThatIsListedWithoutItsVnodesIsFlaggedForExclusiveJobs(t *testing.T) {
	listing := "h1\n     Mom = h1\n     in_multivnode_host = 1\n     resources_available.ncpus = 8\n     resources_available.mem = 8gb\n"
	s := made(t, file{"server", smallPBS}, file{"nodes", listing}).Site
	same(t, "", doubtOf(s, "-l select=1"))
	mentions(t, []string{doubtOf(s, "-l select=1 -l place=excl")}, "vnodes that were not listed")
}

func TestNamesAndSecretsInPBSAttributesStayOutOfTheSite(t *testing.T) {
	s := pricedPBS(t, "server invented_pass = hunter2; queue long acl_user_enable = True; queue long acl_users = user001; queue long max_run = [u:user001=0]")
	text := string(must(sitefile.Marshal(s)))
	mentions(t, []string{text}, "invented_pass", "acl_user_enable", "max_run")
	same(t, false, strings.Contains(text, "hunter2") || strings.Contains(text, "user001"))
}
