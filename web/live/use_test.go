package live_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/browsertest"
	"gpuportal/internal/job"
	"gpuportal/web/webtest"
)

// measured reports jobs of four GPUs that began two hours ago. 201 is the member's, and has two that are idle.
func (p portal) measured() portal {
	fourGPUs := func(id, user, node string, use ...job.LiveGPU) job.Live {
		l := waiting(p.Now(), id, user, "train", 3*time.Hour, 8*time.Hour)
		l.Select, l.Asked.Resources = "1:ncpus=64:ngpus=4:mem=128gb:model=mil_a100", job.Resources{CPUs: 64, GPUs: 4, Mem: 128 * job.GiB}
		l = running(l, p.Now().Add(-2*time.Hour), node)
		l.ExecVnode = strings.ReplaceAll("(N[0]:R+N[1]:R+N[2]:R+N[3]:R)", "R", "ncpus=16:ngpus=1:mem=32gb")
		l.ExecVnode, l.GPUUse = strings.ReplaceAll(l.ExecVnode, "N", node), use
		return l
	}
	idle := job.LiveGPU{IdleFor: 70 * time.Minute}
	return p.fill(
		fourGPUs("201", "member", "cab004", job.LiveGPU{Mean: 90}, job.LiveGPU{Mean: 0.02}, idle, job.LiveGPU{IdleFor: 2 * time.Hour}),
		fourGPUs("202", "member", "cab005", job.LiveGPU{Mean: 90}, job.LiveGPU{Mean: 60}),
		fourGPUs("203", "user09", "cab006", idle, idle, idle, idle),
	)
}

func TestTheListSaysWhatGPUsAreDoingToThoseWhoMaySeeTheJob(t *testing.T) {
	p := start(t).measured()
	wantTexts(t, p.As(p.Find("member")).Get(jobList), map[string]string{
		"#job-pbspl4-201 .gpu-use": "2 of 4 GPUs idle for 1 h 10 min at 18.93 SBU an hour",
		"#job-pbspl4-202 .gpu-use": "Recent GPU use: 75% (2 of 4 measured)",
		"#job-pbspl4-203 .gpu-use": "",
		"#job-pbspl4-101 .gpu-use": "",
	})

	client := p.As(nil)
	client.Header.Set("Authorization", "Bearer "+p.Token(p.Find("member"), account.ReadJobs))
	client.Get("/api/v1/sites/cabeus/jobs?search=201").Want(http.StatusOK,
		`"gpu_use":[{"mean":"90","idle_seconds":0},{"mean":"0.1","idle_seconds":0},{"mean":"0","idle_seconds":4200},{"mean":"0","idle_seconds":7200}]`,
		`"idle":{"gpus":2,"seconds":4200,"per_hour":"18.93"}`)
	if hidden := client.Get("/api/v1/sites/cabeus/jobs?search=203").Want(http.StatusOK, `"id":"203"`); strings.Contains(hidden.Body, "idle") {
		t.Errorf("a hidden job has its figures: %s", hidden.Body)
	}
}

func TestIdleGPUsInChromium(t *testing.T) {
	p, tab := start(t).measured(), browsertest.Open(t)
	p.GivePassword(p.Find("member"))
	tab.Go(p.URL + jobList + "?show=running")
	tab.Type("#login", "member")
	tab.Type("#password", webtest.Password)
	tab.Follow("main button")
	tab.Expect("#job-pbspl4-201", "2 of 4 GPUs idle")
	tab.Inspect("live-idle-gpus")
}
