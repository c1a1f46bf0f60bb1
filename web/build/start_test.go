package build_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// occupy has the collector list A100 nodes on which so many vnodes each have a job of 1 GPU, 8 cores and 64 GB.
// It is 04:00 at the site, and the jobs end by 05:00. Maintenance lasts from 07:45 to 12:00. The first job is cat's, in gpu_devel.
func occupy(t *testing.T, p *spendtest.Portal, used ...int) {
	snap := job.Snapshot{Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, ListsReservations: true}
	var all []string
	for n, jobs := range used {
		node := job.Node{Name: fmt.Sprintf("cab%02d", n+1)}
		for v := range 4 {
			vnode := job.VnodeState{Name: fmt.Sprintf("%s[%d]", node.Name, v), Has: job.Resources{CPUs: 16, GPUs: 1, Mem: 128 * job.GiB}}
			if v < jobs {
				l := running(p, 1000+len(snap.Jobs), "gpu_devel")
				if len(snap.Jobs) > 0 {
					l.User, l.Group, l.Queue = "neighbour", "s2002", "gpu_normal"
				}
				l.ExecVnode = "(" + vnode.Name + ":ncpus=8:ngpus=1:mem=64gb)"
				vnode.Assigned = job.Resources{CPUs: 8, GPUs: 1, Mem: 64 * job.GiB}
				snap.Jobs = append(snap.Jobs, l)
			}
			node.Vnodes, all = append(node.Vnodes, vnode), append(all, "("+vnode.Name+":ncpus=16)")
		}
		snap.Nodes = append(snap.Nodes, node)
	}
	snap.Reservations = []job.Reservation{
		{Start: p.Now().Add(225 * time.Minute), End: p.Now().Add(8 * time.Hour), Maintenance: true, ExecVnode: strings.Join(all, "+")},
	}
	spendtest.Must(p.Cluster.Ingest(t.Context(), spendtest.Site, snap))
}

// addWaits gives gpu_normal ten jobs of one GPU that waited 1, 4, 9 … 100 minutes.
func addWaits(t *testing.T, p *spendtest.Portal) {
	for n := 1; n <= 10; n++ {
		l := running(p, 200+n, "gpu_normal")
		l.Group, l.Submitted = "s2002", l.Start.Add(-time.Duration(n*n)*time.Minute)
		finish(t, p, l, time.Minute)
	}
	spendtest.Must(0, p.Cluster.RefreshWaits(t.Context()))
}

func cornerOf(queue string) string { return `.choice:has([id="queue:` + queue + `"]) .badge` }

const (
	drawn     = `#share .choice:has([checked]) svg.node title`
	recent    = "Waits of 10 similar jobs: median 25 min, 90% within 1 h 30 min."
	overtakes = " at the latest, if nothing overtakes it."
)

func expectTexts(t *testing.T, reply *webtest.Reply, want map[string]string) {
	t.Helper()
	for selector, text := range want {
		if got := reply.Text(selector); got != text {
			t.Errorf("%s has %q, want %q", selector, got, text)
		}
	}
}

func TestTheBuilderSaysWhenAJobWouldStart(t *testing.T) {
	p := spendtest.Start(t).Fill()
	member, visitor := p.Login("cat"), p.As(nil)
	expectTexts(t, visitor.Get(cabeus), map[string]string{"#start": "", cornerOf("gpu_normal"): "✓ fits"})
	addWaits(t, p)
	expectTexts(t, visitor.Get(cabeus), map[string]string{"#start": recent})

	occupy(t, p, 1, 4, 0, 2)
	for query, want := range map[string]map[string]string{
		"": {
			"#when": "Starts now.", "#waits": "As of 04:00 PST. " + recent, "#offer, #advice": "",
			cornerOf("gpu_normal"): "✓ starts now", cornerOf("gpu_devel"): "✓ starts now",
		},
		"?nodes=2&gpus=4": {
			"#when strong": "Starts by Mon 1 Mar 05:05 PST" + overtakes, "#waits": "As of 04:00 PST.", "[data-hosts]": "",
			"#offer button": "1 node instead of 2 · 37.86 SBU", cornerOf("gpu_normal"): "would wait",
			"#offer .hint": "What you give up: 4 of its 8 GPUs, with 64 cores and 500 GB of memory, so the same work takes longer.",
		},
		"?time=8h": {
			"#when strong": "Starts by Mon 1 Mar 12:05 PST" + overtakes, cornerOf("gpu_devel"): "✕ 2 h at most",
			"#offer button": "3 h 40 min instead of 8 h fits before the maintenance · 34.705 SBU",
		},
		"?nodes=2&gpus=4&cmd=mpiexec+-np+8+app": {
			"#offer .hint": "What you give up: 4 of its 8 GPUs, with 64 cores and 500 GB of memory, so the same work takes longer. " +
				"Its commands stay as they are, so they must not count on the old nodes or GPUs.",
		},
		"?options=-h": {"#when strong": "Start unknown.", "#offer": "", cornerOf("gpu_normal"): "✓ fits"},
		"?time=30h":   {"#start, [data-hosts]": ""},
		"?gpus=x":     {"#start": ""},
		"?hw=gh200":   {"#start": "", cornerOf("gpu_normal"): "✓ fits"},
	} {
		t.Run(query, func(t *testing.T) { expectTexts(t, visitor.Get(cabeus+query), want) })
	}

	t.Run("a user's limit is told once", func(t *testing.T) {
		const limit = "gpu_devel allows 1 job per user, and you have 1 there now"
		reply := member.Get(cabeus+"?queue=gpu_devel").Want(http.StatusOK, "Start unknown. "+limit, "Your other jobs come first")
		expectTexts(t, reply, map[string]string{"[data-code=user_limit]": "", cornerOf("gpu_devel"): "⚠ you have 1 of 1 job"})
		member.Get(cabeus+"?queue=gpu_devel&options=-h").Want(http.StatusOK, limit)
	})

	member.Header.Set("HX-Target", "builder")
	p.DB.Pool.Close()
	member.Get(cabeus).Want(http.StatusOK, "Starts now", recent, "you have 1 of 1 job")

	p.Advance(4 * time.Minute)
	expectTexts(t, visitor.Get(cabeus), map[string]string{
		"#when": "Start unknown. The view of the queues is out of date.", "#waits": "As of 1 Mar 04:00 PST. " + recent,
		"#offer, [data-hosts]": "", cornerOf("gpu_normal"): "✓ fits",
	})
}

func TestAnOfferLeadsToAJobThatStartsNowAtItsPrice(t *testing.T) {
	p := spendtest.Start(t).Fill()
	member := p.Login("cat")
	occupy(t, p, 1, 4, 1, 2)
	for query, want := range map[string]struct{ offer, total string }{
		"time=8h":                {"3 h 40 min instead of 8 h fits before the maintenance", "34.705 SBU"},
		"nodes=3&gpus=3":         {"2 nodes instead of 3", "56.79 SBU"},
		"gpus=4":                 {"3 GPUs instead of 4", "28.395 SBU"},
		"share=exclhost":         {"Sharing its nodes", "9.465 SBU"},
		"queue=gpu_devel&gpus=2": {"gpu_normal instead of gpu_devel", "18.93 SBU"},
	} {
		t.Run(query, func(t *testing.T) {
			expectTexts(t, member.Get(cabeus+"?"+query), map[string]string{"#offer button": want.offer + " · " + want.total})
			after := member.Get(cabeus + "?" + query + "&offer=" + url.QueryEscape(want.offer)).Follow()
			expectTexts(t, after, map[string]string{"#when": "Starts now.", "#total": want.total, "#offer": ""})
		})
	}

	p.Advance(time.Second)
	occupy(t, p, 4, 4, 4, 4)
	member.Get(cabeus+"?gpus=4&offer=3+GPUs+instead+of+4").Want(http.StatusOK, "was not applied, since the job or the cluster has changed", "37.86")
}

func TestTheChosenSharingIsDrawnWhereThereIsRoom(t *testing.T) {
	p := spendtest.Start(t).Fill()
	visitor := p.As(nil)
	occupy(t, p, append([]int{1, 4, 2, 3}, make([]int, 28)...)...)
	expectTexts(t, visitor.Get(cabeus), map[string]string{
		"[data-hosts]": "Room now on cab01", "#price-there": "",
		drawn: "A mil_a100 node. Yours: 1 GPU, 16 cores and 128 GB. Already taken: 1 GPU, 8 cores and 64 GB. Open to others: 2 GPUs, 40 cores and 320 GB.",
	})
	expectTexts(t, visitor.Get(cabeus+"?nodes=28&gpus=4"), map[string]string{"[data-hosts]": "Room now on cab05, cab06, cab07 and 25 more alike"})
	wide := visitor.Get(cabeus + "?nodes=20&gpus=1")
	expectTexts(t, wide, map[string]string{"[data-hosts]": "Room now on cab01 Room now on cab03 and 18 more nodes"})
	if strings.Contains(wide.Body, "neighbour") || strings.Contains(wide.Body, "s2002") {
		t.Error("the page names the owner of another job")
	}
}

func TestThePriceOnTheFreeNodesIsToldWhereItDiffers(t *testing.T) {
	p := spendtest.Start(t).Fill()
	// These vnodes have less memory than the site says, so 128 GB takes two of them.
	snap := job.Snapshot{Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, ListsReservations: true}
	for _, name := range []string{"cab01", "cab02"} {
		node := job.Node{Name: name}
		for v := range 4 {
			node.Vnodes = append(node.Vnodes, job.VnodeState{Name: fmt.Sprintf("%s[%d]", name, v), Has: job.Resources{CPUs: 16, GPUs: 1, Mem: 120 * job.GiB}})
		}
		snap.Nodes = append(snap.Nodes, node)
	}
	spendtest.Must(p.Cluster.Ingest(t.Context(), spendtest.Site, snap))
	expectTexts(t, p.As(nil).Get(cabeus+"?mem=128&share=excl"), map[string]string{
		"#total": "9.465 SBU", "#when": "Starts now. On the nodes that it would get, it costs 18.93 SBU.", "#price-there": "There it costs 18.93 SBU.",
	})
}

func TestAJobThatNoChangeWouldStartLinksToWhatIsFree(t *testing.T) {
	p := spendtest.Start(t).Fill()
	occupy(t, p, 4, 4, 4, 4)
	expectTexts(t, p.As(nil).Get(cabeus), map[string]string{"#stuck": "See what is free", "#offer": ""})
}

func TestTheCheckerGivesTheBuildersAnswer(t *testing.T) {
	p := spendtest.Start(t).Fill()
	addWaits(t, p)
	occupy(t, p, 1, 4, 0, 2)
	check := func(client *webtest.Client, options string) *webtest.Reply {
		return client.Post(link.Checker(spendtest.Site), url.Values{"script": {"qsub -l select=1:ncpus=16:ngpus=1:mem=128gb:model=mil_a100 " + options}})
	}
	visitor := p.As(nil)
	expectTexts(t, check(visitor, "-q gpu_normal -l walltime=1:00:00"), map[string]string{
		"#when": "Starts now.", "#waits": "As of 04:00 PST. " + recent, "[data-hosts]": "Room now on cab01",
	})
	expectTexts(t, check(visitor, "-q gpu_normal -l walltime=8:00:00"), map[string]string{
		"#when":  visitor.Get(cabeus + "?time=8h").Text("#when"),
		"#offer": "To start now: 3 h 40 min instead of 8 h fits before the maintenance · 34.705 SBU. Open the job in the builder to make that change.",
	})
	expectTexts(t, check(visitor, "-q gpu_normal -l walltime=1:00:00 -W depend=afterok:1"), map[string]string{"#when strong": "Start unknown."})
	expectTexts(t, check(visitor, "-q gpu_normal -l walltime=soon"), map[string]string{"#start": ""})
	check(p.Login("cat"), "-q gpu_devel -l walltime=1:00:00").Want(http.StatusOK, "Start unknown. gpu_devel allows 1 job per user")
}

func TestTheStartFollowsTypingAndAnOfferIsTakenWithOrWithoutScripts(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	addWaits(t, p)
	occupy(t, p, 1, 4, 0, 2)
	schedule(t, p.Portal, p.Now().Add(job.Day), doubleRates)
	signIn(tab, p.Portal, p.Find("cat"), cabeus)
	tab.Expect("#when", "Starts now")
	tab.Type("#time", "8h")
	tab.Expect(cornerOf("gpu_normal"), "would wait")
	tab.Inspect("builder-start")
	tab.Click("#offer button")
	tab.Expect("#when", "Starts now")
	if got := tab.Value("#time"); got != "3 h 40 min" {
		t.Errorf("the wall time is %q", got)
	}

	tab.DisableScripts()
	tab.Go(p.URL + cabeus + "?nodes=2&gpus=4")
	tab.Follow("#offer button")
	tab.Expect("#when", "Starts now")
	tab.Expect("[data-hosts]", "cab03")
}
