package backtest_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

const pbsConfigs = configs + "pbs/"

// logOf writes the recordings that have a select, as PBS accounts for them: with the place and the time that their queue filled in.
func logOf(s *site.Site, recordings []recording) string {
	log := ""
	for i, r := range slices.DeleteFunc(slices.Clone(recordings), func(r recording) bool { return r.value("select") == "" }) {
		defaults := s.Queue(r.Expect.Queue, "").Defaults
		place := strings.Trim(string(cmp.Or(defaults.Arrangement, job.Free))+":"+string(defaults.Sharing), ":")
		log += fmt.Sprintf("01/15/2027 09:00:00;E;%d.pbspl4;user=user001 queue=%s start=1800000000 end=1800000060 exec_vnode=%s "+
			"Resource_List.select=%s Resource_List.place=%s Resource_List.walltime=%s Exit_status=0\n", 1+i, r.Expect.Queue, r.Scheduler.ExecVnode,
			r.value("select"), cmp.Or(r.value("place"), place), job.FormatClock(time.Duration(r.Expect.Seconds)*time.Second))
	}
	return log
}

func pbsSite(config string) *site.Site {
	return fromScheduler(must(filepath.Glob(pbsConfigs + config + "/*"))...)
}

func TestATruePBSSiteHasNoCauseToReport(t *testing.T) {
	for config, ran := range recordings(pbsConfigs) {
		s := pbsSite(config)
		if got := run(t, s, logOf(s, ran)); got.Runs == 0 || got.Exact != got.Runs {
			t.Errorf("%s gives %+v", config, got)
		}
	}
}

func TestASettingThatAPBSSiteLacksIsNamed(t *testing.T) {
	all := recordings(pbsConfigs)
	for _, c := range []struct {
		config  string
		spoil   func(*site.Site)
		setting string
		path    site.Path
	}{
		{"sharing", inModels(func(m *site.Model) { m.Sharing = "" }), "sharing", "sharing"},
		{"defaults", inQueues(func(q *site.Queue) { q.Defaults.Chunk = site.ResourceDefaults{} }), "default_chunk", "defaults.chunk"},
		{"bytime", func(s *site.Site) { s.Queue("batch", "").RoutesTo = []string{"short", "long"} }, "route_destinations", ""},
		{"bytime", func(s *site.Site) { s.Queue("short", "").Limits.MaxWalltime = time.Minute }, "route_destinations", "queues.short"},
		{"bytime", func(s *site.Site) { s.Queue("debug", "").Limits.MaxWalltime = time.Minute }, "resources_max.walltime", "queues.debug.limits.max_walltime"},
	} {
		t.Run(c.setting, func(t *testing.T) {
			s := pbsSite(c.config)
			log := logOf(s, all[c.config])
			c.spoil(s)
			wantCause(t, s, run(t, s, log), c.setting, c.path)
		})
	}
}
