package collector_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
)

func TestThePBSCapturesReachThePortal(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", capture("accounting", "pbs.log"))
	r.collect()
	same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
	same(t, []string{"-f -t -F json @pbspl4", "-av -F json -s pbspl4"}, append(r.calls("qstat"), r.calls("pbsnodes")...))
	var charged job.Amount
	for _, run := range r.ledger() {
		charged = charged.Add(run.Amount)
	}
	r.wantRuns(14)
	same(t, "0.489026", charged.String())
}

func TestEachSlurmIsAskedForNodesInItsOwnWay(t *testing.T) {
	r := slurmRig(t)
	r.collect()
	same(t, []int{16, 36, 8, 15}, r.counts("lab"))
	same(t, true, slices.Contains(r.calls("scontrol"), "--local --all --json show nodes"))

	r.replay("sinfo", capture("listing", "22.05-sinfo.json.gz"))
	r.standIn("sinfo", `if [ "$1" = --version ]; then echo slurm-wlm 22.05.8; else cat "$0.out"; fi`)
	r.standIn("scontrol", "exit 1")
	r.collect()
	same(t, []int{16, 36, 8, 15}, r.counts("lab"))

	r.replay("sinfo", "slurm 21.08.5")
	r.wantFailure("Slurm from 22.05 on")
}

func TestAFailedCommandIsNeverAnEmptyCluster(t *testing.T) {
	r := pbsRig(t)
	r.collect()
	whole := r.feed("pbspl4").Taken
	for want, c := range map[string]struct{ name, line string }{
		"qstat failed with exit status 2: cannot connect": {"qstat", "echo cannot connect >&2; exit 2"},
		"qstat failed with exit status 1":                 {"qstat", `cat "$0.out"; exit 1`},
		"qstat failed with signal: killed":                {"qstat", "kill -9 $$"},
		"qstat printed nothing: no licence":               {"qstat", "echo no licence >&2"},
		"qstat: the listing is cut short":                 {"qstat", `head -n 200 "$0.out"`},
		"qstat: this is not a listing":                    {"qstat", "echo Down for maintenance"},
		"qstat listed nothing that could be read":         {"qstat", `sed 's/"job_state":.*/"job_state":"?",/' "$0.out" | grep -v array_state_count`},
		"pbsnodes failed with exit status 1":              {"pbsnodes", "exit 1"},
		"pbsnodes listed no nodes":                        {"pbsnodes", `cat "${0%/*}/qstat.out"`},
	} {
		r.standIn(c.name, c.line)
		r.wantFailure(want)
		if feed := r.feed("pbspl4"); !strings.Contains(feed.Failure, want) || !feed.Taken.Equal(whole) {
			t.Errorf("the portal has a snapshot of %s and the failure %q, want %q", feed.Taken, feed.Failure, want)
		}
		same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
		r.standIn(c.name, `cat "$0.out"`)
	}
	t.Setenv("PATH", t.TempDir())
	r.wantFailure("qstat is not on the PATH")
}

func TestAServerWithNoJobsIsNoFailure(t *testing.T) {
	r := pbsRig(t)
	r.replay("qstat", "{\n\t\"timestamp\":\t1798227100,\n\t\"pbs_version\":\t\"23.06.06\",\n\t\"pbs_server\":\t\"pbspl4\"\n}\n")
	r.collect()
	same(t, []int{12, 48, 0, 0}, r.counts("pbspl4"))
	same(t, true, r.said.has("may this user see other people's jobs?"))
}

func TestACommandThatHangsIsEndedAndHoldsUpNothingElse(t *testing.T) {
	r := pbsRig(t)
	r.write("20261225", ended(1, 3))
	// Opening the pipe returns once the child has, and reading it returns once the child is gone.
	r.standIn("qstat", `mkfifo "$0.pipe"; sleep 600 > "$0.pipe" & wait`)
	r.config.Timeout = 2 * time.Second
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		for t.Context().Err() == nil {
			if _, err := os.ReadFile(filepath.Join(r.dir, "qstat.pipe")); err == nil {
				return
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	r.wantFailure("qstat did not finish in 2s")
	same(t, "qstat did not finish in 2s", r.feed("pbspl4").Failure)
	r.wantRuns(3)
	select {
	case <-gone:
	case <-time.After(time.Minute):
		t.Error("the command's child is still running")
	}
}

func TestOneServersFailureLeavesTheOtherFresh(t *testing.T) {
	r := pbsRig(t)
	r.config.Only, r.config.NoAccounting = nil, true
	r.standIn("qstat", `[ "$5" = @pbspl4 ] && cat "$0.out"`)
	r.wantFailure("the snapshot of pbs05a")
	same(t, []bool{true, false}, []bool{r.feed("pbspl4").Fresh, r.feed("pbs05a").Fresh})
}

func TestCommandsGetNeitherTheTokenNorVariablesThatChangeTheirOutput(t *testing.T) {
	r := slurmRig(t)
	for name := range strings.FieldsSeq("TZ LANG LC_ALL LC_TIME COLUMNS PORTAL_TOKEN SQUEUE_USERS SQUEUE_STATES SINFO_PARTITION SCONTROL_FEDERATION " +
		"SACCT_FORMAT SLURM_CLUSTERS SLURM_JSON SLURM_TIME_FORMAT SLURM_BITSTR_LEN PBS_DEFAULT QSTATRCHOME") {
		t.Setenv(name, "withheld")
	}
	kept := strings.Fields("SLURM_CONF SLURM_CONF_SERVER SLURM_JWT PBS_CONF_FILE PBS_SERVER KRB5CCNAME")
	for _, name := range kept {
		t.Setenv(name, "kept")
	}
	r.standIn("squeue", `env > "$0.calls"; cat "$0.out"`)
	r.collect()
	got := r.calls("squeue")
	for _, want := range append(job.Each(kept, func(name string) string { return name + "=kept" }), "TZ=UTC", "LC_ALL=C", "SLURM_TIME_FORMAT=%s") {
		if !slices.Contains(got, want) {
			t.Errorf("squeue did not get %s", want)
		}
	}
	for _, variable := range got {
		if strings.HasSuffix(variable, "=withheld") {
			t.Errorf("squeue got %s", variable)
		}
	}
}

// Job 7 of the capture runs with --exclusive, and Slurm bills it 239 an hour. Here it still waits.
func TestAWaitingExclusiveJobOnSlurm2605IsPricedWholeOrNotAtAll(t *testing.T) {
	r := slurmRig(t)
	const waiting = `{"meta": {"plugin": {"data_parser": "data_parser/%s"}}, "jobs": [{"job_id": 7, "job_state": ["PENDING"], "shared": [%s],
		"partition": "gpu", "time_limit": 720, "tres_per_node": "gres/gpu:a100:1", "tres_req_str": "cpu=1,mem=1000M,node=1,gres/gpu=1"}]}`
	cost := func() cluster.Cost {
		r.collect()
		s, _ := r.Catalog.Site("slurm-lab", r.Now())
		return must(r.Cluster.Jobs(t.Context(), access.Operator(), s, cluster.Filter{})).Jobs[0].Cost
	}
	r.replay("sinfo", "slurm 26.05.1\n")
	r.replay("squeue", fmt.Sprintf(waiting, "v0.0.44", `"none"`))
	same(t, "239", cost().PerHour.String())
	same(t, []string{"--local --all --json=v0.0.44"}, r.calls("squeue"))

	r.replay("sinfo", "slurm 27.11.0\n")
	r.replay("squeue", fmt.Sprintf(waiting, "v0.0.45", ""))
	unknown := cost()
	same(t, []string{"--local --all --json"}, r.calls("squeue"))
	if unknown.AtMost.Set || unknown.Caveat == "" || !r.said.has("which jobs are exclusive") {
		t.Errorf("the job costs %+v, and the collector said:\n%s", unknown, &r.said)
	}
}

func TestJobsThatWaitInAQueueThatTheSiteLacksDoNotLoseTheSnapshot(t *testing.T) {
	r := pbsRig(t)
	r.replay("qstat", plant(t, capture("listing", "qstat-f-t.json.gz"), `("queue":\s*")`, "${1}undescribed_"))
	r.collect()
	same(t, []int{12, 48, 8, 7}, r.counts("pbspl4"))
}
