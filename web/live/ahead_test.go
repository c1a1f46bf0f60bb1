package live_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/internal/job"
)

// wholeNode is the exec_vnode of all of a node.
func wholeNode(number int) string {
	var vnodes []string
	for i := range 4 {
		vnodes = append(vnodes, fmt.Sprintf("(cab%03d[%d]:ncpus=16:ngpus=1)", number, i))
	}
	return strings.Join(vnodes, "+")
}

// planned is someone else's job of a whole node for two hours.
func planned(now time.Time, id string, start time.Time, node int) job.Live {
	l := waiting(now, id, "user09", "secret", time.Hour, 2*time.Hour)
	l.EstimatedStart, l.PlannedNodes = start, wholeNode(node)
	return l
}

// fillAhead reports five nodes at 04:00. cab001 has a job on one GPU until 06:00 and cab002 is down. cab003 is planned
// from 06:00 to 08:00, and cab004 reserved from 20:00 to 22:00. All have maintenance from 12:00 to 16:00.
func (p portal) fillAhead(more ...job.Live) portal {
	now := p.Now()
	in := func(hours int) time.Time { return now.Add(time.Duration(hours) * time.Hour) }
	down := a100(2)
	for i := range down.Vnodes {
		down.Vnodes[i].Down = true
	}
	p.report(job.Snapshot{
		Server: "pbspl4", Nodes: []job.Node{a100(1, oneGPU), down, a100(3), a100(4), a100(5)}, ListsReservations: true,
		Jobs: append(more, running(waiting(now, "101", "user09", "secret", time.Hour, 3*time.Hour), in(-1), "cab001[0]"), planned(now, "102", in(2), 3)),
		Reservations: []job.Reservation{
			{Start: in(8), End: in(12), Maintenance: true, ExecVnode: strings.Join(job.Each([]int{1, 2, 3, 4, 5}, wholeNode), "+")},
			{Start: in(16), End: in(18), ExecVnode: wholeNode(4)},
		},
	})
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{gh200("cgh001")}, ListsReservations: true})
	return p
}

// tooLong is a job of one GPU for 12 hours, which waits for the end of the maintenance.
func tooLong(now time.Time, id, user string) job.Live {
	l := waiting(now, id, user, "long", time.Hour, 12*time.Hour)
	l.EstimatedStart, l.PlannedNodes = now.Add(12*time.Hour), "(cab005[0]:ncpus=16:ngpus=1)"
	return l
}

func TestEachFreeWindowOpensAJobThatStartsNow(t *testing.T) {
	visitor := start(t).fillAhead().As(nil)
	reply := visitor.Get(overview).Want(http.StatusOK)
	// 15 GPUs are free, 12 of them on whole nodes. A window ends 10 minutes early, to leave time to submit.
	const normal, devel = ".loads tbody:first-of-type tr:nth-child(1) .windows", ".loads tbody:first-of-type tr:nth-child(2) .windows"
	wantTexts(t, reply, map[string]string{
		normal + " li:first-child": "15 GPUs for 1 h 50 min before a waiting job's planned start; the link asks for 12",
		normal + " li:last-child":  "11 GPUs for 7 h 50 min before the maintenance; the link asks for 8",
		// gpu_devel comes before the planned job's queue, and allows two nodes for two hours.
		devel: "15 GPUs for 2 h the link asks for 8",
	})
	// 12 × 9.465 × 11/6, and 8 × 9.465 × 47/6.
	for i, price := range []string{"208.23", "593.14"} {
		visitor.Get(reply.Page.Find(normal+" a").Eq(i).AttrOr("href", "")).Want(http.StatusOK, price, "Starts now")
	}
}

func TestTheNextDayCountsEachGPUOnce(t *testing.T) {
	reply := start(t).fillAhead().As(nil).Get(overview).Want(http.StatusOK, "20 GPUs in all.", "Maintenance takes 20 GPUs from Mon 12:00 until Mon 16:00.", "Times are in PST.")
	rows := reply.Page.Find("#day-mil_a100 li").Map(func(_ int, row *goquery.Selection) string { return row.Text() })
	const want = `Now 1 running, 15 free and 4 down
Mon 06:00 4 planned, 12 free and 4 down
Mon 08:00 16 free and 4 down
Mon 12:00 20 in maintenance
Mon 16:00 16 free and 4 down
Mon 20:00 12 free, 4 reserved and 4 down
Mon 22:00 16 free and 4 down`
	if got := strings.Join(rows, "\n"); got != want {
		t.Errorf("the list is\n%s\nwant\n%s", got, want)
	}
	// The running GPU is 5% of the height for 12 steps. 12:00 is a third of the way along.
	plot := reply.Page.Find("#next-day .plot").First()
	if path, noon := plot.Find("path.used").AttrOr("d", ""), plot.Find("text:contains('12:00')").AttrOr("x", ""); path != "M0 100H0V95.0H12V100.0H144V100Z" || noon != "33.33%" {
		t.Errorf("running is drawn as %s, and noon is at %s", path, noon)
	}
	for _, secret := range secrets {
		if strings.Contains(reply.Body, secret) {
			t.Errorf("a visitor is shown %s", secret)
		}
	}
}

func TestAQueueShowsItsLargestAndItsLongestWindow(t *testing.T) {
	p := start(t)
	snap := job.Snapshot{Server: "pbspl4", ListsReservations: true}
	for node := 1; node <= 3; node++ {
		snap.Nodes = append(snap.Nodes, a100(node))
		snap.Jobs = append(snap.Jobs, planned(p.Now(), fmt.Sprint(node), p.Now().Add(time.Duration(node)*time.Hour), node))
	}
	p.report(snap)
	wantTexts(t, p.As(nil).Get(overview), map[string]string{".loads tr:first-child .windows a": "12 GPUs for 50 min 4 GPUs for 2 h 50 min"})
}

func TestRoomThatIsTooSmallForAQueueIsNoWindow(t *testing.T) {
	p := start(t)
	// np_gpu_wide opens on Thursday at 07:00, for jobs of at least 24 nodes.
	p.Advance(76 * time.Hour)
	p.report(job.Snapshot{Server: "pbspl4", Nodes: []job.Node{a100(1)}})
	down := gh200("cgh001")
	down.Vnodes[0].Down = true
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{down}})
	wantTexts(t, p.As(nil).Get(overview), map[string]string{
		".loads tr:contains(np_gpu_wide) .whole": "no job found that would start",
		".loads tr:contains(gpu_long) .whole":    "none",
	})
}

func TestTheFirstMaintenanceIsPutInWords(t *testing.T) {
	p := start(t)
	for want, spans := range map[string][][2]int{
		"Maintenance takes 4 GPUs from now until Mon 06:00.":                     {{-1, 2}},
		"Maintenance takes 4 GPUs from Tue 00:00 onwards.":                       {{20, 30}},
		"Maintenance takes 4 GPUs from Mon 05:00 until Mon 06:00. More follows.": {{1, 2}, {5, 6}},
		"": {{30, 31}},
	} {
		p.Advance(time.Second)
		in := func(hours int) time.Time { return p.Now().Truncate(time.Hour).Add(time.Duration(hours) * time.Hour) }
		snap := job.Snapshot{Server: "pbspl4", Nodes: []job.Node{a100(1), a100(2)}, ListsReservations: true}
		for _, span := range spans {
			r := job.Reservation{Start: in(span[0]), End: in(span[1]), Maintenance: true, ExecVnode: wholeNode(1)}
			snap.Reservations = append(snap.Reservations, r)
		}
		p.report(snap)
		wantTexts(t, p.As(nil).Get(overview), map[string]string{"#next-day .plot > p": want})
	}
}

func TestNothingIsForeseenFromAnOldSnapshot(t *testing.T) {
	p := start(t)
	member := p.fillAhead(tooLong(p.Now(), "103", "member")).As(p.Find("member"))
	wantTexts(t, member.Get(overview), map[string]string{".caveat": ""})
	p.Advance(10 * time.Minute)
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{gh200("cgh001")}, ListsReservations: true})
	wantTexts(t, member.Get(overview), map[string]string{
		"#next-day .caveat":                   "Nothing is drawn for pbspl4 until there is a newer listing.",
		"#next-day figcaption":                "Grace Hopper 1 GPU in all.",
		".loads tbody:first-of-type .windows": "",
	})
	wantTexts(t, member.Get(jobList+"?search=103"), map[string]string{"#job-pbspl4-103 th .hint": "long", "#jobs details, .ways, .no-ways": ""})
}

func TestWhatIsForeseenWithoutReservationsSaysSo(t *testing.T) {
	p := start(t)
	p.report(job.Snapshot{Server: "pbs05a", Nodes: []job.Node{gh200("cgh001")}, ListsReservations: true})
	p.report(job.Snapshot{
		Server: "pbspl4", Nodes: []job.Node{a100(5)},
		Jobs: []job.Live{planned(p.Now(), "102", p.Now().Add(2*time.Hour), 5), tooLong(p.Now(), "103", "member")},
	})
	const caveat = "The reservations of pbspl4 were not listed, so maintenance is not weighed."
	member := p.As(p.Find("member"))
	wantTexts(t, member.Get(overview), map[string]string{"#now .caveat": caveat, "#next-day .caveat": caveat})
	wantTexts(t, member.Get(jobList), map[string]string{"#ways-pbspl4-103 .caveat": caveat})
}
