package live_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/web/webtest"
)

func idsIn(reply *webtest.Reply) string {
	return strings.Join(reply.Page.Find("#jobs tbody tr").Map(func(_ int, row *goquery.Selection) string {
		return strings.TrimPrefix(row.AttrOr("id", ""), "job-pbspl4-")
	}), " ")
}

func TestTheListOfJobs(t *testing.T) {
	p := start(t).fill()
	member := p.As(p.Find("member"))
	reply := member.Get(jobList).Want(http.StatusOK)

	t.Run("rows give GPUs, times and costs", func(t *testing.T) {
		wantTexts(t, reply, map[string]string{
			"#job-pbspl4-101 .number": "1 30 min 6 h 18.93 SBU 75.72 SBU",
			"#job-pbspl4-101 th p":    "train <b>",
			"#job-pbspl4-102 .number": "4 asked 1 1 h 3 h 37.86 SBU 151.44 SBU",
			"#job-pbspl4-104 .number": "1 40 min 2 h – 18.93 SBU",
			"#job-pbspl4-104 .why":    "It would take its owner past their limit on GPUs. The scheduler expects a start at 07:00 PST.",
			// Two tasks for 10 minutes so far, and ten for an hour at most.
			"#job-pbspl4-105 .number":       "1 10 min 50 min 3.155 SBU 94.65 SBU",
			"#job-pbspl4-105 .state > span": "Running 2 tasks running, 8 tasks waiting",
			"#job-pbspl4-105 .why":          "It is waiting for GPUs to come free.",
			"#kinds .badge":                 "4 11 2",
		})
	})

	t.Run("a job that can never run leads to one that can", func(t *testing.T) {
		wantTexts(t, reply, map[string]string{"#job-pbspl4-103 .badge": "✕ Can never run", "#job-pbspl4-106 .state": "✕ Can never run"})
		if got := reply.Text("#job-pbspl4-103 .why"); !strings.HasPrefix(got, "gpu_devel allows 2 h and this job asks for 8 h.") {
			t.Errorf("it says %q", got)
		}
		member.Get(reply.Page.Find(".fix").AttrOr("href", "")).Want(http.StatusOK, "✓ Within", "group_list=s1001")
	})

	t.Run("only an admin of the site sees names outside their projects", func(t *testing.T) {
		own, other := p.As(p.SiteAdmin("admin", "cabeus")).Get(jobList), p.As(p.SiteAdmin("other", "imperial")).Get(jobList).Want(http.StatusOK)
		for _, secret := range secrets {
			if strings.Contains(reply.Body+other.Body, secret) || !strings.Contains(own.Body, secret) {
				t.Errorf("%s is shown to the wrong people", secret)
			}
		}
	})

	t.Run("the address filters and sorts", func(t *testing.T) {
		for query, want := range map[string]string{
			"":                                 "101 102 105 103 104 106",
			"?show=waiting":                    "105 103 104 106",
			"?show=cannot_run&queue=gpu_devel": "103",
			"?user=member":                     "101 103",
			"?project=s1001&show=running":      "101 105",
			"?user=user09":                     "",
			"?search=secret":                   "",
			"?search=+105[2].pbspl4":           "105",
			"?array=105":                       "105[1] 105[2] 105[]",
			"?sort=waited&order=desc":          "102 103 104 101 105 106",
			"?sort=cost&show=running":          "101 105 102",
			"?search=%00%ff&server=pbs05a":     "",
		} {
			if got := idsIn(member.Get(jobList + query).Want(http.StatusOK)); got != want {
				t.Errorf("%s lists %q, want %q", query, got, want)
			}
		}
	})

	t.Run("a bad address is explained, and keeps what was typed", func(t *testing.T) {
		for query, want := range map[string]string{"sort=name": "cannot be sorted by “name”", "show=old": "“old” is not a kind", "page=1e9": "“1e9” is not the number"} {
			if got := member.Get(jobList+"?search=train&"+query).Want(http.StatusBadRequest, want).Page.Find("#search").AttrOr("value", ""); got != "train" {
				t.Errorf("after %s the field holds %q", query, got)
			}
		}
	})
}

func TestPagesOfJobsKeepTheirFilter(t *testing.T) {
	p := start(t)
	member := p.fill(filler(p.Now(), 60)...).As(p.Find("member"))
	first := member.Get(jobList + "?show=waiting&queue=gpu_normal")
	second := member.Get(first.Page.Find("#next").AttrOr("href", ""))
	// 104, 105 and 106 come before the sixty.
	if got := idsIn(second); !strings.HasPrefix(got, "1047 ") || !strings.HasSuffix(got, " 1059") || second.Text("#next") != "" {
		t.Errorf("the second page has %s", got)
	}
	if got := idsIn(member.Get(second.Page.Find("#previous").AttrOr("href", ""))); got != idsIn(first) {
		t.Errorf("going back gives %s", got)
	}
}

func TestAJobSaysWhenItsQueueNextOpens(t *testing.T) {
	p := start(t)
	wide := waiting(p.Now(), "107", "member", "wide", time.Hour, time.Hour)
	wide.Queue, wide.Reason = "np_gpu_wide", "Not Running: Queue not started."
	wide.Options = []string{"-l", "select=24:ncpus=64:ngpus=4:mem=256gb:model=mil_a100", "-l", "place=scatter"}
	wantTexts(t, p.fill(wide).As(p.Find("member")).Get(jobList), map[string]string{"#job-pbspl4-107 .why": "Its queue next opens Thu 4 Mar 07:00 PST."})
}

func TestAJobPastItsTimeLimitNeverCostsMoreThanAtMost(t *testing.T) {
	p := start(t)
	late := running(waiting(p.Now(), "107", "member", "late", 3*time.Hour, time.Hour), p.Now().Add(-2*time.Hour), "cab004[0]")
	reply := p.fill(late).As(p.Find("member")).Get(jobList).Want(http.StatusOK, "has outrun its time limit")
	wantTexts(t, reply, map[string]string{"#job-pbspl4-107 .number": "1 1 h 1 h over 18.93 SBU 18.93 SBUuncertain"})
}

func TestAJobThatFitsNoNodeIsListedUnderItsQueuesHardware(t *testing.T) {
	p := start(t)
	huge := waiting(p.Now(), "107", "member", "huge", time.Hour, time.Hour)
	huge.Options[1] = "select=1:ncpus=16:ngpus=1:mem=600gb:model=mil_a100"
	if got := idsIn(p.fill(huge).As(p.Find("member")).Get(jobList + "?model=mil_a100&search=huge")); got != "107" {
		t.Errorf("the list has %q", got)
	}
}
