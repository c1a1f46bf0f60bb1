package config_test

import (
	"strings"
	"testing"
	"time"

	"gpuportal/internal/builder"
	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

const (
	inner    = "create queue inner queue_type=Route,enabled=True,started=True; queue entry route_destinations = inner,long; "
	qlist    = "create resource Qlist type=string_array,flag=h; node g1 resources_available.Qlist = a; node g2 resources_available.Qlist = b; "
	routedTo = "queue short from_route_only = True; queue long from_route_only = True"
)

// The expected values follow from svr_chkque, set_resc_deflt and default_router in OpenPBS's server.
func TestRoutesAndDefaultsInMixesThatWereNotRecorded(t *testing.T) {
	for name, c := range map[string]struct{ settings, args, want string }{
		"a loop never ends":                             {inner + "queue inner route_destinations = entry,short", "-l walltime=1:00:00", "loop of routing queues, entry and inner"},
		"a loop is left by the first queue that admits": {inner + "queue inner route_destinations = short,entry", "-l walltime=1:00:00", "short: 1 h"},
		"a route does not come back":                    {inner + "queue inner route_destinations = short", "-l walltime=3:00:00", "short allows 2 h"},
		"a stopped destination keeps the job":           {"queue short started = False", "-l walltime=1:00:00", "short starts no jobs"},
		"a stopped route keeps the job":                 {"queue entry started = False", "-l walltime=1:00:00", "entry starts no jobs"},
		"a disabled route refuses":                      {"queue entry enabled = False", "-l walltime=1:00:00", "entry is closed"},
		"a disabled destination is passed over":         {"queue short enabled = False", "-l walltime=1:00:00", "long: 1 h"},
		"a destination that does not exist is too":      {"queue entry route_destinations = gone,long", "-l walltime=1:00:00", "long: 1 h"},
		"the server's maximum binds a route":            {"server resources_max.walltime = 10:00:00", "-l walltime=11:00:00", "entry allows 10 h"},
		"a queue's maximum replaces the server's":       {"server resources_max.walltime = 10:00:00", "-q long -l walltime=11:00:00", "long: 11 h"},
		"a route's default stays behind":                {"queue entry resources_default.walltime = 5:00:00", "-N a", "short: 2 h"},
		"the server's default can refuse a job":         {"server resources_default.walltime = 5:00:00", "-q short", "names no time, so it gets 5 h"},
		"an array is routed by a user's limit":          {"queue short max_queued = [u:PBS_GENERIC=5]", "-J 1-6 -l walltime=1:00:00", "long: 1 h"},
		"chunks on one host count each":                 {"queue short resources_max.nodect = 2", "-q short -l select=3", "short allows 2 chunks"},
		"and so meet a minimum":                         {"queue short resources_min.nodect = 3", "-l select=3", "short: 2 h, 1 nodes"},
		"no ngpus passes a minimum":                     {"queue short resources_min.ngpus = 1", "-l select=1", "short: 2 h, 1 nodes, 1 CPUs, 0 GPUs"},
		"a job-wide default of 0 does not":              {"queue short resources_min.ngpus = 1; server resources_default.ngpus = 0", "-l select=1", "long:"},
		"nor does a chunk's":                            {"queue short resources_min.ngpus = 1; server default_chunk.ngpus = 0", "-l select=1", "long:"},
		"a queue's 0 beats the server's GPU":            {"server default_chunk.ngpus = 1; queue short default_chunk.ngpus = 0", "-l select=1", "0 GPUs"},
		"a maximum of 0 beats it with no select":        {"server default_chunk.ngpus = 1; queue short resources_max.ngpus = 0", "-l ncpus=2", "short: 2 h, 1 nodes, 2 CPUs, 0 GPUs"},
		"but not with a select":                         {"server default_chunk.ngpus = 1; queue short resources_max.ngpus = 0", "-l select=1", "long:"},
		"a job-wide default is judged, and not given":   {"server resources_default.mem = 9gb; queue short resources_max.mem = 8gb", "-l select=1", "long: 48 h, 1 nodes, 1 CPUs, 0 GPUs, 0 bytes"},
		"the server's maximum is a default":             {"server resources_max.mem = 100gb", "-l ncpus=2", "100 GB"},
		"a maximum can be too much for a node":          {"queue short resources_max.ngpus = 3", "-l ncpus=2", "A chunk must fit on one node"},
		"nodes= takes no job-wide default":              {"queue short resources_max.ngpus = 3", "-l nodes=2:ppn=4", "2 nodes, 8 CPUs, 0 GPUs"},
		"the server's place is a default":               {"server resources_default.place = scatter:exclhost", "-l select=2", "2 nodes, 2 CPUs, 0 GPUs, 0 bytes, holds 4"},
		"a queue's place replaces it whole":             {"server resources_default.place = scatter:exclhost; queue short resources_default.place = excl", "-l select=2", "holds 1"},
		"a maximum counts against a user's limit": {
			"queue short resources_max.ngpus = 4; queue short max_run_res.ngpus = [u:PBS_GENERIC=2]", "-q short -l select=1", "takes 4 GPUs, as this queue counts it",
		},
		"a queue tied to an empty vnode has no nodes": {"create node spare queue=long", "-q long", "has no queue"},
		"a label confines a queue":                    {qlist + "queue short default_chunk.Qlist = a", "-l select=2:ngpus=2", "can hold 1 of them"},
		"a chunk may set that label itself":           {qlist + "queue short default_chunk.Qlist = a", "-l select=1:ngpus=2+1:ngpus=2:Qlist=b", "short: 2 h, 2 nodes"},
		"the server's label leaves other nodes usable": {
			"create resource model type=string,flag=h; node g1 resources_available.model = a; node g2 resources_available.model = b; server default_chunk.model = a",
			"-l select=1:model=b", "short:",
		},
		"a boolean that is not set is false": {
			"create resource broken type=boolean,flag=h; node g1 resources_available.broken = True; server default_chunk.broken = false",
			"-l select=2 -l place=scatter", "can hold 1 of them",
		},
		"a partition has its own nodes":      {"queue short partition = p; node g1 partition = p", "-l select=2 -l place=scatter", "can hold 1 of them"},
		"a node's priority puts it first":    {"node g2 Priority = 5; node g2 sharing = force_exclhost", "-l select=1", "holds 2"},
		"a name of 230 characters is taken":  {"", "-N " + strings.Repeat("a", 230), "short:"},
		"a name of 231 characters is not":    {"", "-N " + strings.Repeat("a", 231), "PBS refuses the name"},
		"the nearest destination says why":   {"", "-l walltime=49:00:00", "long allows 48 h"},
		"a routed queue names its entrances": {routedTo, "-q long", "Submit to entry."},
	} {
		t.Run(name, func(t *testing.T) {
			check := submitted(pricedPBS(t, c.settings), c.args)
			mentions(t, []string{outcomeOf(&check.Estimate)}, c.want)
			same(t, false, check.Has(job.CodeUncertain))
		})
	}
}

// The expected values follow from is_excl and is_exclhost in OpenPBS's scheduler.
func TestANodesSharingSetsTheEstimateAndTheChargeAlike(t *testing.T) {
	for sharing, held := range map[string][4]int64{
		"default_shared": {0, 0, 1, 2}, "default_excl": {1, 0, 1, 2}, "default_exclhost": {2, 0, 1, 2},
		"force_excl": {1, 1, 1, 2}, "force_exclhost": {2, 2, 2, 2}, "ignore_excl": {0, 0, 0, 0},
	} {
		s := pricedPBS(t, "node g1 sharing = "+sharing+"; node g2 sharing = "+sharing)
		for i, place := range []string{"free", "shared", "excl", "exclhost"} {
			run := job.Run{Queue: "short", Elapsed: job.Some(time.Hour), Select: "1:ncpus=1", Place: place, ExecVnode: "(g1[0]:ncpus=1)"}
			run.Assigned = job.Allotment{Nodes: 1, Resources: job.Resources{CPUs: 1}}
			if held[i] == 2 || place == "exclhost" {
				run.ExecVnode += "+(g1[1])"
			}
			charged, _ := usage.Price(s, &run)
			estimated := submitted(s, "-l walltime=1:00:00 -l select=1 -l place="+place).Cost.Total
			if want := job.Whole(held[i]); !charged.Priced() || !charged.Amount.Equal(want) || !estimated.Equal(want) {
				t.Errorf("%s on %s nodes is estimated at %s and charged %+v, want %s", place, sharing, estimated, charged, want)
			}
		}
	}
}

func TestAWideJobGetsNodesOfEachSharingInTheirOrder(t *testing.T) {
	qmgr := smallPBSWith("node g2 sharing = force_exclhost")
	qmgr.text += node("g3[0]", "ncpus = 8", "ngpus = 1", "mem = 64gb") + node("g3[1]", "ncpus = 8", "ngpus = 1", "mem = 64gb")
	check := submitted(made(t, qmgr).Site, "-l select=2 -l place=scatter")
	same(t, 2, check.Placement.Totals().Held.GPUs)
}

func TestSharingIsReadFromAnyListingAndIsOtherwiseNotKnown(t *testing.T) {
	const text = "g1[0]\n     Mom = g1\n     sharing = force_excl\n\nNode g1[1]\n    Mom = g1\n    sharing = force_excl\n\ng2\n     Mom = g2\n     sharing = force_excl\n"
	const compact = `{"nodes": {"g1": {"sharing": "force_excl"}, "g2": {"sharing": "force_excl"}}}`
	qmgr := smallPBSWith("")
	for _, files := range [][]file{{qmgr, {"text", text}}, {{"json", compact}, qmgr}, {{"piped", qmgr.text + compact + "\n"}}} {
		s := made(t, files...).Site
		same(t, []site.NodeSharing{site.ForceExcl}, job.Each(s.Models, func(m site.Model) site.NodeSharing { return m.Sharing }))
		same(t, site.Documented, s.Statuses.At("models.g.sharing"))
	}
	var said []string
	for _, f := range submitted(pricedPBS(t, ""), "-l select=1:ngpus=1 -l walltime=1:00:00").Findings {
		said = append(said, f.Message)
	}
	mentions(t, said, "It would cost 2 GPU-hours if g nodes were set to give every job whole nodes")
}

func TestAListingOfNodesStandsInForPrintNode(t *testing.T) {
	listed := made(t, captured("pbs/sharing/server.txt"), captured("pbs/sharing/pbsnodes-av.json")).Site
	same(t, recordedPBS(t, "sharing"), listed)
}

func TestEveryFixAndSuggestionNamesAQueueThatTakesSubmissions(t *testing.T) {
	s := pricedPBS(t, routedTo+"; queue short Priority = 9; create queue debug queue_type=Execution,enabled=True,started=True,resources_max.walltime=1:00:00")
	for args, want := range map[string]string{
		"-q long -l walltime=9:00:00":  "Use entry",
		"-q debug -l walltime=9:00:00": "Use entry",
		"-q nope -l walltime=9:00:00":  "Use entry",
		"-l walltime=49:00:00":         "Ask for 48 h",
	} {
		fixes := submitted(s, args).Findings[0].Offered()
		same(t, want, fixes[0].Label)
		for _, fix := range fixes {
			fixed := estimate.Request(s, fix.Request, time.Time{})
			same(t, true, fixed.OK())
		}
	}
	check := submitted(s, "-q debug -l walltime=1:00:00")
	same(t, []string{"entry"}, job.Each(check.Advise(), func(s estimate.Suggestion) string { return s.Request.Queue }))
}

func TestAFixThatWritesASelectKeepsTheJobWideDefaults(t *testing.T) {
	check := submitted(pricedPBS(t, "queue short resources_max.ngpus = 2"), "-l ncpus=17")
	fixed := estimate.Source(check.Site, check.Findings[0].Fix.Source, time.Time{})
	mentions(t, []string{outcomeOf(&fixed.Estimate)}, "16 CPUs, 2 GPUs")
}

func TestARunOfARoutedQueueIsEstimatedThereAndRepeatedThroughItsEntrance(t *testing.T) {
	s := pricedPBS(t, routedTo)
	run := usage.Run{Facts: job.Run{Queue: "long", Select: "1:ncpus=1:ngpus=1", Place: "free", Walltime: job.Some(3 * time.Hour)}}
	request, _ := run.Request(s)
	e := estimate.Request(s, request, time.Time{})
	mentions(t, []string{outcomeOf(&e)}, "long: 3 h")
	again := builder.Build(s, builder.From(&e), time.Time{})
	same(t, "entry", again.Request.Queue)
	mentions(t, []string{outcomeOf(again.Estimate)}, "long: 3 h")
}

func TestTheBuilderOffersOnlyQueuesThatTakeSubmissions(t *testing.T) {
	for folder, want := range map[string][]string{
		"bytime": {"debug", "batch"}, "cpugpu": {"cpu", "submit"}, "nested": {"old", "bigmem", "single", "entry"}, "qlist": {"cpuq", "normal"},
	} {
		s := recordedPBS(t, folder)
		for _, starter := range builder.Starters() {
			built := builder.Build(s, starter.Begin(s, builder.Form{}, time.Time{}), time.Time{})
			if !built.Estimate.OK() {
				t.Errorf("%s at %s: %s", starter.Name, folder, outcomeOf(built.Estimate))
			}
		}
		for _, q := range job.Where(s.Queues, func(q *site.Queue) bool { return q.Runs() && q.TakesSubmissions() }) {
			built := builder.Build(s, builder.In(s, site.Destination{Queue: q}), time.Time{})
			if !built.Estimate.OK() {
				t.Errorf("the example for %s at %s: %s", q.Name, folder, outcomeOf(built.Estimate))
			}
		}
		opened := builder.Build(s, builder.Form{}, time.Time{})
		same(t, want, job.Each(opened.Queues(), func(q *site.Queue) string { return q.Name }))
	}
	linked := builder.Build(recordedPBS(t, "bytime"), builder.Form{Queue: "long", Time: "36 h"}, time.Time{})
	same(t, "batch", linked.Request.Queue)
}
