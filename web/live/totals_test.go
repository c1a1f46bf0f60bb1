package live_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

func TestAVisitorSeesTheTotals(t *testing.T) {
	visitor := start(t).fill().As(nil)
	reply := visitor.Get(overview).Want(http.StatusOK, "As of 04:00 PST, 0 s ago", "9.465 SBU per GPU-hour")
	wantTexts(t, reply, map[string]string{
		"#figures .figure":                       "17 4 4 11",
		"#figures a:last-child .hint:last-child": "those ready to start need 9 GPUs",
		"#hardware > :first-child .gpu-key":      "4 in use 3 held idle 1 stranded 16 free 4 down",
		// Eight waiting tasks come first in gpu_normal, but not in gpu_devel, which allows two nodes. The window of np_gpu_wide is shut.
		".loads tbody:first-of-type tr:nth-child(1) [data-label]": "16 4 4 4 4 10 8 GPUs for 24 h the link asks for 4",
		".loads tbody:first-of-type tr:nth-child(2) [data-label]": "16 4 4 4 0 1 16 GPUs for 2 h the link asks for 8",
		".loads tbody:first-of-type tr:nth-child(3) .whole":       "next opens Thu 4 Mar 07:00 PST",
		".loads tbody:last-of-type tr:first-child [data-label]":   "1 0 0 0 0 0 1 GPU for 24 h",
		".feed": "",
	})
	// A day of 4 GPUs.
	visitor.Get(reply.Page.Find(".loads .whole a").AttrOr("href", "")).Want(http.StatusOK, "908.64", "✓ Within")
}

func TestTheLargestJobOwnsUpToALimitThatIsNotKnown(t *testing.T) {
	p := start(t)
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{gh200("cgh001"), gh200("cgh002")}})
	wantTexts(t, p.As(nil).Get(overview), map[string]string{".loads tr:contains(gpu_long) .whole": "2 GPUs for 5 days limit assumed"})
}

func TestEachPageSaysHowFarItCanBeTrusted(t *testing.T) {
	p := start(t)
	member, admin := p.As(p.Find("member")), p.As(p.SiteAdmin("admin", "cabeus"))
	everyPageSays := func(phrases ...string) {
		t.Helper()
		for _, page := range []string{overview, nodeMap, overview + "/node?name=cab001", jobList} {
			if reply := member.Get(page).Want(http.StatusOK, phrases...); strings.Contains(reply.Body, "/home/user09") {
				t.Errorf("%s shows a member the collector's own words", page)
			}
		}
	}
	everyPageSays("No collector reports on Cabeus")
	member.Get(overview).Want(http.StatusOK, "gpu_devel", "24–64 nodes")

	failure := job.Snapshot{Server: "pbspl4", Failure: "qstat: cannot open /home/user09"}
	p.report(failure)
	everyPageSays("Nothing is known yet of the nodes and jobs of pbspl4", "No collector reports on pbs05a")
	wantTexts(t, member.Get(overview), map[string]string{"#figures": ""})
	wantTexts(t, member.Get(jobList), map[string]string{"#none": ""})

	p.Advance(time.Minute)
	p.fill().Advance(time.Minute)
	p.report(failure)
	everyPageSays("pbspl4 is shown as it was 1 min ago. The collector could not read the scheduler at 04:02 PST.")
	admin.Get(overview).Want(http.StatusOK, "It reports: qstat: cannot open")

	p.Advance(3 * time.Minute)
	everyPageSays("As of 04:01 PST, 4 min ago", "Out of date: pbs05a was last listed 4 min ago")
	wantTexts(t, member.Get(overview), map[string]string{"#figures .figure": "17 4 4 11", ".loads tbody:first-of-type tr:first-child .whole": "not known"})
}

func TestTheWeekIsDrawnHourByHour(t *testing.T) {
	p := start(t).fill()
	p.Advance(2 * time.Hour)
	p.report(job.Snapshot{Server: "pbspl4", Nodes: []job.Node{a100(1, oneGPU, oneGPU, oneGPU, oneGPU)}})
	visitor := p.As(nil)

	// 7 of 28 GPUs were busy two hours ago, nothing is known of the next hour, and 4 of 4 are now: 11 of 32.
	reply := visitor.Get(overview+"?server=pbspl4&hardware=mil_a100").Want(http.StatusOK, "The past week: mil_a100 on pbspl4", "On average 34% were in use or held.")
	if got, want := reply.Page.Find("#week path.used").AttrOr("d", ""), "M0 100H165V75.0H166V100.0H167V85.7H168V100Z"; got != want {
		t.Errorf("the path is %s, want %s", got, want)
	}
	// The week began at 07:00 last Monday, 17 hours before a midnight.
	if got := reply.Page.Find("#week .tickmark").AttrOr("x1", ""); got != "10.12%" {
		t.Errorf("the first midnight is at %s", got)
	}
	// With the other server's one idle GPU, it is 11 of 33.
	visitor.Get(overview+"?queue=none").Want(http.StatusOK, "The past week: Cabeus", "On average 33% were", "in the worst hour 11.")

	p.Advance(8 * job.Day)
	visitor.Get(overview).Want(http.StatusOK, "Nothing was recorded in the past week.", "8 days 2 h ago")
}

func TestTheTotalsSpareTheDatabaseAndOutliveIt(t *testing.T) {
	p := start(t).fill()
	visitor := p.As(nil)
	rename := func(from, to string) {
		if _, err := p.DB.Pool.Exec(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to); err != nil {
			t.Fatal(err)
		}
	}
	rename("hourly_loads", "away")
	visitor.Get(overview).Want(http.StatusOK, "8 GPUs for 24 h", "cannot read the history just now")

	rename("away", "hourly_loads")
	p.Advance(time.Minute)
	visitor.Get(overview).Want(http.StatusOK, "On average 24%")
	before := p.DB.Pool.Stat().AcquireCount()
	for _, page := range []string{overview, nodeMap, "/api/v1/sites/cabeus/queues"} {
		visitor.Get(page).Want(http.StatusOK)
	}
	if queries := p.DB.Pool.Stat().AcquireCount() - before; queries != 0 {
		t.Errorf("the public pages made %d queries", queries)
	}

	rename("hourly_loads", "away")
	p.Advance(time.Minute)
	visitor.Get(overview).Want(http.StatusOK, "On average 24%")
}
