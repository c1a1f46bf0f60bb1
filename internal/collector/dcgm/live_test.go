package dcgm_test

import (
	"fmt"
	"testing"
	"time"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/internal/job"
)

// running is a Slurm job that began so many minutes past noon.
func running(id string, gpus, from int) job.Live {
	return job.Live{ID: id, State: job.Running, NodeList: "n1", Start: minute(from), Assigned: job.Allotment{Resources: job.Resources{GPUs: gpus}}}
}

// idle has had zeros since the first sample of so many minutes ago.
func idle(minutes int) job.LiveGPU {
	return job.LiveGPU{IdleFor: time.Duration(minutes)*time.Minute - 10*time.Second}
}

func TestWhatRunningJobsGPUsAreDoing(t *testing.T) {
	task, resumed, suspended := running("7_1", 1, -60), running("9", 1, -60), running("10", 1, -60)
	task.RawID, resumed.Resumed, suspended.State = "8", minute(-20), job.Suspended
	cases := map[string]struct {
		job    job.Live
		series series
		want   []job.LiveGPU
	}{
		"one works and one has stopped": {
			running("1", 2, -200),
			series{scraped(labels("1", "n1", 0), -200, 0, 40, 80), scraped(labels("1", "n1", 1), -200, -70, 90), scraped(labels("1", "n1", 1), -70, 0, 0)},
			[]job.LiveGPU{{Mean: 60}, idle(70)},
		},
		"it stopped 5 of 15 minutes ago": {
			running("2", 1, -60), series{scraped(labels("2", "n1", 0), -60, -5, 90), scraped(labels("2", "n1", 0), -5, 0, 0)},
			[]job.LiveGPU{{Mean: 60, IdleFor: idle(5).IdleFor}},
		},
		"a gap ends a spell": {
			running("3", 1, -200), series{scraped(labels("3", "n1", 0), -200, -45, 0), scraped(labels("3", "n1", 0), -40, 0, 0)}, []job.LiveGPU{idle(40)},
		},
		"stale samples give no entry":      {running("4", 1, -60), series{scraped(labels("4", "n1", 0), -60, -3, 0)}, nil},
		"a spell is sought for a day back": {running("5", 100, -1800), series{scraped(labels("5", "n1", 0), -1800, 0, 0)}, []job.LiveGPU{idle(1440)}},
		"an earlier start does not count":  {running("6", 1, -30), series{scraped(labels("6", "n1", 0), -90, 0, 0)}, []job.LiveGPU{idle(30)}},
		"a task goes by its raw id":        {task, series{scraped(labels("8", "n1", 0), -60, 0, 0)}, []job.LiveGPU{idle(60)}},
		"time suspended does not count":    {resumed, series{scraped(labels("9", "n1", 0), -60, 0, 0)}, []job.LiveGPU{idle(20)}},
		"a suspended job has none":         {suspended, series{scraped(labels("10", "n1", 0), -60, 0, 0)}, nil},
		"a job of one minute has none":     {running("11", 1, -1), series{every(5*time.Second, scraped(labels("11", "n1", 0), -1, 0, 0))}, nil},
		"too many GPUs spoil it":           {running("12", 1, -60), series{scraped(labels("12", "n1", 0), -60, 0, 0), scraped(labels("12", "n1", 1), -60, 0, 0)}, nil},
		"two scrapers make one spell": {
			running("13", 1, -60), series{scraped(labels("13", "n1", 0), -60, -20, 0), scraped(labels("13", "n1", 0)+`,replica="b"`, -30, 0, 0)},
			[]job.LiveGPU{idle(60)},
		},
	}
	var all series
	var jobs []job.Live
	for _, c := range cases {
		all, jobs = append(all, c.series...), append(jobs, c.job)
	}
	look, _, err := clientOf(promtest.Start(t, all...)).Running(t.Context(), jobs, noon, dcgm.Look{})
	check(t, err)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { same(t, c.want, look.Of(&c.job)) })
	}
}

func TestALookGoesOnFromTheOneBefore(t *testing.T) {
	gpu := labels("1", "n1", 0)
	server := promtest.Start(t, scraped(gpu, -120, 10, 0), scraped(gpu, 10, 11, 50), scraped(gpu, 11, 100, 0))
	jobs := []job.Live{running("1", 1, -120)}
	var look dcgm.Look
	// At minute 60, the last look is too old to say what happened since.
	for _, step := range []struct{ minute, idle, queries int }{{0, 120, 2}, {1, 121, 1}, {60, 49, 2}, {70, 59, 1}} {
		var err error
		look, _, err = clientOf(server).Running(t.Context(), jobs, minute(step.minute), look)
		check(t, err)
		same(t, []job.LiveGPU{idle(step.idle)}, look.Of(&jobs[0]))
		same(t, step.queries, int(server.Queries.Swap(0)))
	}
}

// One GPU in ten has been idle for a day.
func BenchmarkRunningJobs(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var jobs []job.Live
		var all series
		for i := range count {
			id := fmt.Sprint(i + 1)
			samples := scraped(labels(id, "n1", 0), -15, 0, 50)
			if i%10 == 0 {
				samples = scraped(labels(id, "n1", 0), -1440, 0, 0)
			}
			jobs, all = append(jobs, running(id, 1, -1440)), append(all, samples)
		}
		p := clientOf(promtest.Start(b, all...))
		var look dcgm.Look
		var err error
		b.Run(fmt.Sprint(count, "/first"), func(b *testing.B) {
			for b.Loop() {
				look, _, err = p.Running(b.Context(), jobs, noon, dcgm.Look{})
				check(b, err)
			}
		})
		b.Run(fmt.Sprint(count, "/next"), func(b *testing.B) {
			for b.Loop() {
				_, _, err = p.Running(b.Context(), jobs, noon, look)
				check(b, err)
			}
		})
	}
}
