package spend_test

import (
	"net/http"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// measuredRuns are figures that come late for four of spendtest.Runs, and two more runs.
var measuredRuns = func() []spendtest.Run {
	with := func(id int, means string) spendtest.Run {
		run := spendtest.Runs[id-1]
		run.Means = means
		return run
	}
	return []spendtest.Run{
		with(3, "gpu0:0%"), with(5, "gpu0:0%+gpu1:0%+gpu2:0%+gpu3:0%"), with(6, "gpu0:0%"), with(9, "gpu0:0%"),
		{ID: 10, User: "cat", End: "2027-01-10 12:00", Hours: 3, Means: "gpu0:80%"},
		{ID: 11, User: "cat", End: "2027-02-11 12:00", Hours: 1, Means: "gpu0:0%"},
	}
}()

func TestIdleSpendIsByMemberAndMonthAndSaysWhatWasMeasured(t *testing.T) {
	p := spendtest.Start(t).Fill()
	ann, address := p.Login("ann"), link.Project(p.Project.ID)
	ann.Get(address).Want(http.StatusOK, "Use was measured for none of the 41 GPU-hours held, so it is not known whether any sat idle.")
	ann.Get(link.ProjectJobs(p.Project.ID)+"?avoidable=unused_gpus").Want(http.StatusOK, "No job matches.", "it is not known whether any sat idle")

	p.Import(spendtest.Site, spendtest.Log(measuredRuns...))
	// One GPU that was asked for sat idle for 10, 5 and 1 hours. Job 5's other three, and the failed job 6, count as they did.
	page := ann.Get(address).Want(http.StatusOK, "388.065 SBU may have been avoidable",
		"GPUs that sat idle: 151.44", "GPUs held but not asked for: 141.975", "Failed jobs: 18.93", "Job 3 left 1 GPU idle for 10 h, at a cost of 94.65 SBU")
	// 36 hours were measured: 33 idle, and 3 at 80%.
	same(t, "Use was measured for 80% of the 45 GPU-hours held. "+
		"Of the measured hours, 92% were on GPUs that sat idle, and the average use was 7%.",
		page.Text("#measured"))
	same(t, []string{"Member", "Idle GPU-hours", "Measured", "SBU in all", "Feb 2027", "Jan 2027", "Nov 2026", "Oct 2026"},
		page.Page.Find("#idle thead th").Map(func(_ int, th *goquery.Selection) string { return th.Text() }))
	same(t, []string{
		"ann | 30 | all | 141.975 | 47.325 | 94.65",
		"cat | 3 | all | 9.465 | 9.465 | 0",
		"All members | 33 | 80% | 151.44 | 56.79 | 0 | unknown | 94.65",
		"Measured | 96% | all | none | all",
	}, spendtest.Rows(page, "#idle"))
	ann.Get(href(page, "#idle tbody tr:first-child td:last-child a")).Want(http.StatusOK, "GPUs that sat idle cost 94.65 SBU.", "idle GPUs")
	// Job 5 cost 189.3, and only a quarter of that is of this kind.
	list := ann.Get(href(page, "#avoidable li a")).Want(http.StatusOK, "GPUs that sat idle cost 151.44 SBU.", "Use was measured for 80% of the 45")
	same(t, "47.325 SBU", list.Text("#runs tbody tr:nth-child(2) td:nth-child(3)"))
	// The failed job is among those that had an idle GPU.
	same(t, 2, len(spendtest.Rows(ann.Get(href(page, "#idle tbody tr:nth-child(2) a")), "#runs")))

	own := p.Login("cat").Get(address).Want(http.StatusOK)
	same(t, []string{"cat | 3 | all | 9.465 | 9.465 | 0", "Measured | all | all"}, spendtest.Rows(own, "#idle"))
}
