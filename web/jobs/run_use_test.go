package jobs_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/internal/usage"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// lightly is 3 h of CPU time, and 10 GB.
const lightly job.Use = "cput=03:00:00 mem=10485760kb"

func TestAJobsPageSetsUseBesideWhatItWasGiven(t *testing.T) {
	p := spendtest.Start(t).Fill()
	run := p.OnWholeNodes(40, 1, 90, 0, 0)
	run.Use = run.Use.With(lightly)
	p.Add(run)
	cat := p.Login("cat")
	page := cat.Get(link.Run(p.RunID("40"))).Want(http.StatusOK)
	same(t, []string{
		"Time | 2 h | 24 h | 8.3%", "CPUs | 1.5 on average | 16 | 9.4%", "Memory | 10 GB at its peak | 100 GB | 10%",
		"GPUs | 1 worked, 2 sat idle, 1 not measured | 4 | 30% of the 3 measured",
		"cab01 #0 | 90% | 100% | 1 GB of 80 GB", "cab01 #1 | 0% | 100% | 1 GB of 80 GB", "cab01 #2 | 0% | 100% | 1 GB of 80 GB",
	}, spendtest.Rows(page, "#use"))
	same(t, "2 GPUs sat idle. 37.86 SBU of the charge paid for that.", page.Text("#idle"))
	same(t, "2 GPUs instead of 4 3 cores instead of 16 13 GB of memory instead of 100 GB 3 h instead of 24 h", page.Text("#fitted li strong"))
	page.Want(http.StatusOK, "Time measured", "This job could ask for less", "busy in this run. This leaves at least twice that.")
	page.Want(http.StatusOK, "It saves 37.86 SBU, at 37.86 SBU instead of 75.72 SBU", "commits 56.79 SBU of the award instead of 908.64 SBU")
	same(t, "56.79 SBU", cat.Get(page.Page.Find("#again-fitted").AttrOr("href", "/none")).Text("#total"))
	same(t, "908.64 SBU", cat.Get(page.Page.Find("#again").AttrOr("href", "/none")).Text("#total"))
	same(t, "The record has no figures of what the job used.", cat.Get(link.Run(p.RunID("6"))).Text("#use"))
}

func TestWhatIdleGPUsCostIsSaidPlainly(t *testing.T) {
	p := spendtest.Start(t).Fill()
	failed, unasked, others, unpriced := p.OnWholeNodes(41, 1, 0, 0, 0, 0), p.OnWholeNodes(42, 1, 0, 0, 0, 0), p.OnWholeNodes(43, 1, 0, 0, 0, 0, 0), p.OnWholeNodes(44, 1, 0)
	failed.EndState = job.Failed
	unasked.Place, unasked.Asked.GPUs, unasked.Assigned.GPUs = "exclhost", 1, 1
	unasked.ExecVnode = "(cab01[0]:ncpus=16:ngpus=1:mem=104857600kb)"
	unpriced.ExecVnode = ""
	peaked, half := p.OnWholeNodes(46, 1, 0, 0, 0, 0), p.OnWholeNodes(47, 1)
	peaked.Use = peaked.Use.With("max.gres/gpuutil=95")
	half.Use = job.GPUFigure([]job.GPUUse{{Node: "cab01", Mean: job.Some(0.0), Seen: 50}})
	p.Add(failed, unasked, others, unpriced, peaked, half)
	byCPU := p.OnWholeNodes(45, 1, 0, 0, 0, 50)
	byCPU.Server, byCPU.Queue, byCPU.QoS, byCPU.Select, byCPU.ExecVnode, byCPU.NodeList = "", "standard", "normal", "", "", "h100-1"
	byCPU.Assigned.GPUTypes = []job.GPUCount{{Type: "H100", Count: 4}}
	spendtest.Must(p.Ledger.ImportRuns(t.Context(), usage.Import{Site: "sciencecluster"}, []job.Run{byCPU}, nil))
	admin := p.As(p.PortalAdmin("root"))
	for id, phrases := range map[string][]string{
		"41": {"75.72 SBU of the charge paid for that. In avoidable spend the whole charge counts once, under failed jobs.", "never used a GPU. If it was meant to, check", "If it was not, run it on nodes without GPUs"},
		"42": {"18.93 SBU of the charge paid for that, apart from the 56.79 SBU for GPUs held but not asked for.", "1 (4 held)", "16 (64 held)"},
		"43": {"5 GPUs sat idle. No cost is put on that"},
		"46": {"a peak of 95% GPU use, so the job did some work that these means missed"},
		"47": {"1 GPU sat idle in the part of the run that was measured. 9.465 SBU of the charge"},
		"44": {"1 GPU sat idle. The job has no price yet"},
	} {
		admin.Get(link.Run(p.RunID(id))).Want(http.StatusOK, phrases...)
	}
	admin.Get(pageOf(t, p, "sciencecluster", "45")).Want(http.StatusOK, "3 GPUs sat idle. This rate does not charge for GPUs")
}

func TestAJobsPageSaysWhatToDoNext(t *testing.T) {
	p := spendtest.Start(t).Fill()
	timedOut, noMemory, nearly := p.OnWholeNodes(41, 1), p.OnWholeNodes(42, 1), p.OnWholeNodes(43, 1, 90, 0, 0, 0)
	timedOut.Name, timedOut.EndState = "slow", job.TimedOut
	noMemory.Name, noMemory.EndState = "large", job.OutOfMemory
	nearly.Name, nearly.Walltime = "close", job.Some(121*time.Minute)
	p.Add(timedOut, noMemory, nearly, p.OnWholeNodes(44, 2, 9, 0, 0, 0, 0, 0, 0, 0), p.OnWholeNodes(45, 2, 9, 0, 0, 0, 0, 0, 0), p.OnWholeNodes(46, 2, 9, 0, 0, 0, 9, 0, 0, 0))
	cat := p.Login("cat")
	text := func(id, selector string) string { return cat.Get(link.Run(p.RunID(id))).Text(selector) }
	same(t, "Try more time, or save checkpoints. No smaller request is offered, because this job ran out of time.", text("41", "#withheld"))
	same(t, "Try more memory. No smaller request is offered, because this job ran out of memory.", text("42", "#withheld"))
	same(t, "1 GPU instead of 4 Time and cores are not cut, because this job came within 2% of its time limit.", text("43", "#fitted li strong, #withheld"))
	same(t, "Every GPU that the job was given on cab02 sat idle. Either start the program on every node, or ask for fewer nodes.", text("44", "#idle p + p"))
	same(t, "", text("45", "#idle p + p")+text("46", "#idle p + p"))
}

func pageOf(t *testing.T, p *spendtest.Portal, siteID, jobID string) string {
	filter := usage.RunFilter{Filter: usage.Filter{Site: siteID}, JobID: jobID}
	return link.Run(spendtest.Must(p.Ledger.Runs(t.Context(), access.Operator(), filter, "", 1)).Runs[0].ID)
}

func TestNothingSmallerIsOfferedWhileSuchARunRanOut(t *testing.T) {
	p := spendtest.Start(t).Fill()
	offered := func(login string) [2]bool {
		page := p.Login(login).Get(link.Run(p.RunID("200"))).Want(http.StatusOK)
		overview := p.Login(login).Get(link.Project(p.Project.ID)).Text("#avoidable")
		return [2]bool{page.Text("#fitted") != "", strings.Contains(overview, "1 GPU instead of 4")}
	}
	ranOut := func(id int, change func(*job.Run)) {
		run := p.OnWholeNodes(id, 1)
		run.EndState = job.OutOfMemory
		change(&run)
		p.Add(run)
	}
	// These are more than count as recent, and all end after those that run out.
	for id := 140; id <= 200; id++ {
		p.Add(p.OnWholeNodes(id, 1, 90, 0, 0, 0))
	}
	ranOut(50, func(r *job.Run) { r.User = "max" })
	ranOut(51, func(r *job.Run) { r.Name = "tune2" })
	ranOut(52, func(r *job.Run) { r.Name = "TUNE" })
	same(t, [2]bool{true, true}, offered("ann"))

	// A PI learns nothing of a member's runs in another project.
	ranOut(53, func(r *job.Run) { r.Group = "s2002" })
	same(t, [2]bool{true, true}, offered("ann"))
	same(t, "No smaller request is offered, because job 53 ran out of memory.", p.Login("cat").Get(link.Run(p.RunID("200"))).Text("#withheld"))

	ranOut(54, func(r *job.Run) { r.EndState, r.ExitStatus = job.Failed, job.Some(265) })
	same(t, [2]bool{false, false}, offered("ann"))
	p.Advance(200 * job.Day)
	p.Login("ann").Get(link.Run(p.RunID("200"))).Want(http.StatusOK, "because job 54 was killed")
}

func TestRunningAgainWithLessInChromium(t *testing.T) {
	p, tab := spendtest.Start(t).Fill(), browsertest.Open(t)
	small, wide := p.OnWholeNodes(40, 1, 90, 0, 0), p.OnWholeNodes(41, 32, slices.Repeat([]float64{71.5, 0}, 64)...)
	small.Use, wide.Use = small.Use.With(lightly), wide.Use.With(lightly)
	firstNode := p.OnWholeNodes(42, 2, 90, 90, 90, 90, 0, 0, 0, 0)
	p.Add(small, wide, firstNode)
	p.GivePassword(p.Find("cat"))
	tab.Go(p.URL + link.Run(p.RunID("41")))
	tab.Type("#login", "cat")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#use", "64 worked, 64 sat idle")
	tab.Click("#use summary")
	tab.Inspect("job-wide")
	tab.Go(p.URL + link.Run(p.RunID("42")))
	tab.Expect("#fitted", "The chunks are merged, so every MPI rank stays.")
	tab.Inspect("job-first-node")
	tab.Go(p.URL + link.Run(p.RunID("40")))
	tab.Inspect("job-used")
	tab.Follow("#again-fitted")
	tab.Expect("#script", "ngpus=2")
	tab.Expect("#likely", "Your last completed run of “tune” took 2 h, so this would likely cost about 37.86 SBU.")
	tab.Inspect("builder-likely")
}
