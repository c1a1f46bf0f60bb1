package live_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/web/webtest"
)

func TestAWaitingJobShowsHowToStartItNow(t *testing.T) {
	p := start(t)
	array := tooLong(p.Now(), "105[]", "member")
	array.Array, array.Tasks = "105", 10
	p.fillAhead(tooLong(p.Now(), "103", "member"), tooLong(p.Now(), "104", "pi"), array)
	member := p.As(p.Find("member"))
	reply := member.Get(jobList).Want(http.StatusOK, "The scheduler expects a start at 16:00 PST.")
	wantTexts(t, reply, map[string]string{
		// 9.465 × 47/6, and ten times that.
		"#job-pbspl4-103 .offers li:has(#command-pbspl4-103-time) p:first-child": "7 h 50 min instead of 12 h fits before the maintenance. At most 74.143 SBU.",
		"#job-pbspl4-105 .offers li:has(#command-pbspl4-105-time) p:first-child": "7 h 50 min instead of 12 h fits before the maintenance. At most 741.425 SBU.",
		"#command-pbspl4-103-time": "qalter -l walltime=07:50:00 103.pbspl4",
		"#command-pbspl4-105-time": "qalter -l walltime=07:50:00 '105[].pbspl4'",
		"#job-pbspl4-104 .offers":  "",
		// This one is hidden.
		"#job-pbspl4-102 .ways, #job-pbspl4-102 details": "",
	})
	colleagues := member.Get(reply.Page.Find("#job-pbspl4-104 .ways").AttrOr("href", ""))
	wantTexts(t, colleagues, map[string]string{"details[open] #command-pbspl4-104-time": "qalter -l walltime=07:50:00 104.pbspl4"})
	wantTexts(t, member.Get(jobList+"?search=102"), map[string]string{"#jobs details, .no-ways": ""})
}

func TestOnlyThoseWhoMaySeeAJobSeeItsOffers(t *testing.T) {
	p := start(t)
	outsider := p.Person("outsider", "cabeus")
	p.fillAhead(tooLong(p.Now(), "103", "member"))
	const command = "qalter -l walltime=07:50:00 103.pbspl4"
	p.As(p.Find("pi")).Get(jobList+"?search=103").Want(http.StatusOK, command)
	for _, address := range []string{jobList, jobList + "?search=103"} {
		wantTexts(t, p.As(outsider).Get(address), map[string]string{"#job-pbspl4-103 th": "103", "#jobs details, .ways, .no-ways": ""})
	}
}

func TestOffersAreWorkedOutForFiveJobsOfAPage(t *testing.T) {
	p := start(t)
	var own []job.Live
	for i := range 8 {
		own = append(own, tooLong(p.Now(), fmt.Sprint(200+i), "member"))
	}
	page := p.fillAhead(own...).As(p.Find("member")).Get(jobList).Page
	if worked, linked := page.Find("#jobs details").Length(), page.Find("#jobs .ways").Length(); worked != 5 || linked != 3 {
		t.Errorf("%d rows have offers and %d a link, want 5 and 3", worked, linked)
	}
}

func TestWindowsAndOffersInChromium(t *testing.T) {
	p, tab := start(t), browsertest.Open(t)
	wide := waiting(p.Now(), "104", "member", "wide", time.Hour, 4*time.Hour)
	wide.Options = []string{"-l", "select=4:ncpus=64:ngpus=4:mem=256gb:model=mil_a100", "-l", "place=scatter:excl"}
	wide.EstimatedStart, wide.PlannedNodes = p.Now().Add(4*time.Hour), strings.Join(job.Each([]int{1, 3, 4, 5}, wholeNode), "+")
	p.fillAhead(tooLong(p.Now(), "103", "member"), wide).GivePassword(p.Find("member"))
	tab.Go(p.URL + overview)
	tab.Click("#day-mil_a100 summary")
	tab.Inspect("live-next-day")

	tab.Go(p.URL + jobList)
	tab.Type("#login", "member")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Click("#ways-pbspl4-104 summary")
	p.Advance(time.Minute)
	refresh(tab)
	tab.Expect("#age", "1 min ago")
	tab.Expect("#ways-pbspl4-104[open] #command-pbspl4-104-size", "qalter -l select=2:ncpus=64:ngpus=4:mem=256gb:model=mil_a100 -l place=scatter:excl 104.pbspl4")
	tab.Inspect("live-offers")
}
