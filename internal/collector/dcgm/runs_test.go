package dcgm_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/collector/dcgm/promtest"
	"gpuportal/internal/job"
)

// blank is DCGM's "not supported" in 32 bits.
const blank = 0x7ffffff2

func with(r job.Run, change func(*job.Run)) job.Run {
	change(&r)
	return r
}

func onPBS(id string, gpus int) job.Run {
	return with(ran(id, "", gpus, 0, 100), func(r *job.Run) {
		r.Server, r.ExecHost, r.ExecVnode = "pbs1", "n1/0*4", "(n1[0]:ncpus=4:ngpus=1)"
	})
}

type series = []promtest.Series

// A figure is written node:device:mean:seen:peak memory:memory.
var runCases = map[string]struct {
	run         job.Run
	series      series
	want, doubt string
}{
	"each GPU has its own mean and peak": {
		run: ran("1", "n[1-2]", 3, 0, 100), want: "n1:0:60:100:2147483648:,n1:1:0:100::,n2:0:100:100::",
		series: series{
			scraped(labels("1", "n1", 0), 0, 100, 40, 80), memory(scraped(labels("1", "n1", 0), 0, 100, 1024, 2048, blank, math.NaN())),
			scraped(labels("1", "n1", 1), 0, 100, 0), scraped(labels("1", "n2", 0), 0, 100, 100),
		},
	},
	"a job without series is unmeasured": {run: ran("2", "n1", 1, 0, 100)},
	"a GPU without series is left out": {
		run: ran("3", "n1", 2, 0, 100), series: series{scraped(labels("3", "n1", 1), 0, 100, 0)}, want: "n1:1:0:100::",
	},
	"a gap is unmeasured, and not zero": {
		run: ran("4", "n1", 1, 0, 100), want: "n1:0:90:70::",
		series: series{scraped(labels("4", "n1", 0), 0, 20, 90), scraped(labels("4", "n1", 0), 50, 100, 90)},
	},
	"the first and last minute are no gaps": {
		run: ran("5", "n1", 1, 0, 5), series: series{scraped(labels("5", "n1", 0), 1, 4, 10)}, want: "n1:0:10:100::",
	},
	"series that begin late and end early have gaps": {
		run: ran("6", "n1", 1, 0, 100), series: series{scraped(labels("6", "n1", 0), 40, 80, 0)}, want: "n1:0:0:40::",
	},
	"NaN and blanks are gaps": {
		// Every other sample is good, and the last blank falls in the edge: 50.5 minutes.
		run: ran("7", "n1", 1, 0, 100), want: "n1:0:30:51::",
		series: series{scraped(labels("7", "n1", 0), 0, 100, 30, math.NaN(), 30, blank, 30, -1, 30, math.Inf(1))},
	},
	"nothing but blanks is unmeasured": {run: ran("8", "n1", 1, 0, 100), series: series{scraped(labels("8", "n1", 0), 0, 100, blank)}},
	"scrapes may be 5 seconds or 2 minutes apart": {
		run: ran("9", "n1", 2, 0, 100), want: "n1:0:20:50::,n1:1:20:100::",
		series: series{every(5*time.Second, scraped(labels("9", "n1", 0), 0, 50, 20)), every(2*time.Minute, scraped(labels("9", "n1", 1), 0, 100, 20))},
	},
	"a sample speaks for 5 minutes at most": {
		run: ran("10", "n1", 1, 0, 100), series: series{every(25*time.Minute, scraped(labels("10", "n1", 0), 0, 100, 0))}, want: "n1:0:0:18::",
	},
	"a label that changes makes no second GPU": {
		run: ran("11", "n1", 1, 0, 100), want: "n1:0:75:100::",
		series: series{scraped(labels("11", "n1", 0)+`,driver="1"`, 0, 25, 0), scraped(labels("11", "n1", 0)+`,driver="2"`, 25, 100, 100)},
	},
	"a second scraper does not count twice": {
		run: ran("12", "n1", 1, 0, 100), want: "n1:0:50:100::",
		series: series{
			scraped(labels("12", "n1", 0), 0, 50, 100), scraped(labels("12", "n1", 0), 50, 100, 0),
			{Labels: labels("12", "n1", 0) + `,replica="b"`, From: noon.Add(12 * time.Second), To: minute(50), Values: []float64{100}},
		},
	},
	"one busy sample is not idle": {
		run: ran("13", "n1", 1, 0, 100), want: "n1:0:0.1:100::",
		series: series{scraped(labels("13", "n1", 0), 0, 100, 0), scraped(labels("13", "n1", 0)+`,replica="b"`, 7, 8, 1, 0)},
	},
	"the first start of a requeued job has its own samples": {
		run: ran("14", "n1", 1, 0, 30), want: "n1:0:0:100::",
		series: series{scraped(labels("14", "n1", 0), 0, 30, 0), scraped(labels("14", "n1", 0), 30, 100, 80)},
	},
	"so has the second": {run: ran("14", "n1", 1, 30, 100), want: "n1:0:80:100::"},
	"an array's task goes by its raw id": {
		run: ran("15_3", "n1", 1, 0, 100), want: "n1:0:33:100::",
		series: series{scraped(labels("16", "n1", 0), 0, 100, 33), scraped(labels("15", "n1", 1), 0, 100, 99)},
	},
	"a heterogeneous job may go by its printed id": {
		run: ran("17+1", "n1", 1, 0, 100), want: "n1:0:5:100::",
		series: series{scraped(labels("17+1", "n1", 0), 0, 100, 5), scraped(labels("1771", "n1", 1), 0, 100, 99)},
	},
	"an id is text":                {run: ran(`.*"}\`, "n1", 1, 0, 100)},
	"a PBS id may lack its server": {run: onPBS("18", 1), series: series{scraped(labels("18", "n1", 0), 0, 100, 1)}, want: "n1:0:1:100::"},
	"a PBS id may have its own server, and no other": {
		run: onPBS("19[2]", 1), want: "n1:0:2:100::",
		series: series{scraped(labels("19[2].pbs1.example.org", "n1", 0), 0, 100, 2), scraped(labels("19[2].pbs2", "n1", 1), 0, 100, 99)},
	},
	"another cluster's job with the same id is left out": {
		run: ran("20", "n1", 1, 0, 100), want: "n1:0:70:100::",
		series: series{scraped(labels("20", "n1", 0), 0, 100, 70), scraped(labels("20", "other1", 0), 0, 100, 0)},
	},
	"series from none of its hosts are reported": {
		run: ran("21", "n1", 1, 0, 100), series: series{scraped(labels("21", "other1", 0), 0, 100, 0)}, doubt: "none of its hosts",
	},
	"another cluster's host of the same name spoils it": {
		run: ran("22", "n1", 1, 0, 100), doubt: "give a selector",
		series: series{scraped(labels("22", "n1.a", 0), 0, 100, 70), scraped(labels("22", "n1.b", 0), 0, 100, 0)},
	},
	"a host is known by any of its labels": {
		run: ran("23", "n[1-2]", 2, 0, 100), want: "n1:0:3:100::,n2:0:4:100::",
		series: series{
			scraped(`hpc_job="23",gpu="0",hostname="N1.example.org"`, 0, 100, 3),
			scraped(`hpc_job="23",gpu="0",Hostname="4f2a9c",instance="n2:9400"`, 0, 100, 4),
		},
	},
	"a prolog that labels other GPUs spoils it": {
		run: ran("24", "n1", 1, 0, 100), doubt: "more GPUs",
		series: series{scraped(labels("24", "n1", 0), 0, 100, 70), scraped(labels("24", "n1", 1), 0, 100, 0)},
	},
	"an exclusive job may have its whole node labelled": {
		run: with(onPBS("25", 1), func(r *job.Run) { r.Place = "scatter:exclhost" }), want: "n1:0:70:100::,n1:1:0:100::",
		series: series{scraped(labels("25", "n1", 0), 0, 100, 70), scraped(labels("25", "n1", 1), 0, 100, 0)},
	},
	"a MIG instance is unmeasured": {run: ran("26", "n1", 1, 0, 100), series: series{scraped(labels("26", "n1", 0)+`,GPU_I_ID="3"`, 0, 100, 0)}},
	"a share of a card is unmeasured": {
		run:    with(ran("27", "n1", 1, 0, 100), func(r *job.Run) { r.Assigned.Shares = []job.GPUShares{{Kind: job.Shard, Count: 1}} }),
		series: series{scraped(labels("27", "n1", 0), 0, 100, 0)},
	},
	"a run of one minute is too short": {run: ran("28", "n1", 1, 0, 1), series: series{every(5*time.Second, scraped(labels("28", "n1", 0), 0, 1, 0))}},
	"two samples are too few":          {run: ran("29", "n1", 1, 0, 4), series: series{every(2*time.Minute, scraped(labels("29", "n1", 0), 0, 4, 0))}},
	"a run that was long suspended is unmeasured": {
		run:    with(ran("30", "n1", 1, 0, 100), func(r *job.Run) { r.Elapsed = job.Some(time.Hour) }),
		series: series{scraped(labels("30", "n1", 0), 0, 100, 0)},
	},
	"a large job is read in stretches that add up": {
		// The busy samples speak for up to 19:55, which is 24.9% of 80 minutes.
		run: ran("31", "n1", 1000, 0, 100), want: "n1:0:24.9:80:3145728:",
		series: series{
			scraped(labels("31", "n1", 0), 0, 20, 100), scraped(labels("31", "n1", 0), 40, 100, 0),
			memory(scraped(labels("31", "n1", 0), 0, 20, 3)), memory(scraped(labels("31", "n1", 0), 20, 100, 2)),
		},
	},
}

func TestWhatARunsGPUsDid(t *testing.T) {
	var all series
	var runs []job.Run
	for _, c := range runCases {
		all, runs = append(all, c.series...), append(runs, c.run)
	}
	p, rawIDs := clientOf(promtest.Start(t, all...)), map[string]string{"15_3": "16"}
	together, _, err := p.Runs(t.Context(), runs, rawIDs)
	check(t, err)
	for name, c := range runCases {
		t.Run(name, func(t *testing.T) {
			alone, doubts, err := p.Runs(t.Context(), []job.Run{c.run}, rawIDs)
			check(t, err)
			for _, completed := range [][]job.Run{alone, together} {
				got, _ := job.First(completed, func(r job.Run) bool { return r.ID == c.run.ID && r.Start.Equal(c.run.Start) })
				same(t, c.want, got.Use.Figure("gpu_use"))
			}
			if (len(doubts) > 0) != (c.doubt != "") || !strings.Contains(fmt.Sprint(doubts), c.doubt) {
				t.Errorf("the doubts are %v, want %q", doubts, c.doubt)
			}
		})
	}
}

func TestASelectorPicksOneClustersSeries(t *testing.T) {
	p := clientOf(promtest.Start(t,
		scraped(labels("1", "n1.a", 0)+`,cluster="a"`, 0, 100, 70), scraped(labels("1", "n1.b", 0)+`,cluster="b"`, 0, 100, 0),
		scraped(`Hostname="n1.a",gpu="1",UUID="free",cluster="a"`, 0, 100, 0)))
	for _, text := range []string{`cluster="a"`, `{cluster='a'}`, ` cluster =~ "a|c", gpu!="7" `} {
		var err error
		p.Selector, err = dcgm.ParseSelector(text)
		check(t, err)
		completed, _, err := p.Runs(t.Context(), []job.Run{with(ran("1", "n1", 1, 0, 100), func(r *job.Run) { r.Use = "total_cpu=60" })}, nil)
		check(t, err)
		same(t, "total_cpu=60 gpu_use=n1:0:70:100::", completed[0].Use)
		gpus, withJob, err := p.Survey(t.Context(), minute(50))
		check(t, err)
		same(t, []int{2, 1}, []int{gpus, withJob})
	}
	for _, text := range []string{`cluster=a`, `cluster`, `a="1"} or up{b="2"`, `a="1" b="2"`} {
		if _, err := dcgm.ParseSelector(text); err == nil {
			t.Errorf("%s is taken for a selector", text)
		}
	}
}

// manyRuns follow one another on 1,000 GPUs, each on one.
func manyRuns(count, minutes int) (runs []job.Run, all series) {
	for i := range count {
		id, host, from := fmt.Sprint(i+1), fmt.Sprint("n", i%1000), i/1000*minutes
		busy := scraped(labels(id, host, 0), from, from+minutes, 40, 80)
		runs, all = append(runs, ran(id, host, 1, from, from+minutes)), append(all, busy, memory(busy))
	}
	return runs, all
}

func TestManyRunsShareAQuery(t *testing.T) {
	runs, all := manyRuns(2000, 2)
	server := promtest.Start(t, all...)
	completed, _, err := clientOf(server).Runs(t.Context(), runs, nil)
	check(t, err)
	same(t, []int{2000, 4}, []int{len(completed), int(server.Queries.Load())})
}

// PBS's ids take a regular expression, where Prometheus can look Slurm's up.
func BenchmarkRunsOfAnHour(b *testing.B) {
	for _, count := range []int{5000, 50_000} {
		slurm, all := manyRuns(count, 60)
		pbs := job.Each(slurm, func(r job.Run) job.Run {
			r.NodeList, r.ExecVnode = "", "("+r.NodeList+":ngpus=1)"
			return r
		})
		server := promtest.Start(b, all...)
		for name, runs := range map[string][]job.Run{"slurm": slurm, "pbs": pbs} {
			b.Run(fmt.Sprint(count, "/", name), func(b *testing.B) {
				for b.Loop() {
					completed, _, err := clientOf(server).Runs(b.Context(), runs, nil)
					check(b, err)
					same(b, count, len(completed))
				}
				b.ReportMetric(float64(server.Queries.Swap(0))/float64(b.N), "queries/op")
			})
		}
	}
}
