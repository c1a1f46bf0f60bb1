package collector_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

// hourOnAGPU is sacct's JSON of a job that ended a minute before the listings were captured.
func hourOnAGPU(id int, adminComment string) string {
	return fmt.Sprintf(`{"job_id": %d, "cluster": "lab", "user": "user1", "account": "physics", "partition": "gpu", "qos": "normal", "nodes": "a100-1",
		"state": {"current": "COMPLETED"}, "time": {"start": %d, "end": %d}, "comment": {"administrator": %q, "job": "PRIVATE"},
		"tres": {"allocated": [{"type": "cpu", "count": 4}, {"type": "node", "count": 1}, {"type": "gres", "name": "gpu", "count": 1}]}}`,
		id, captured.Unix()-3660, captured.Unix()-60, adminComment)
}

// answer makes sacct list some jobs, and run a line of shell when it is asked for steps. That may print "$0.steps", which has job 1's.
func (r *rig) answer(forSteps string, jobs ...string) {
	const ran = "|COMPLETED|2026-12-25T18:30:40|2026-12-25T19:30:40|"
	steps := "JobID|State|Start|End|NTasks|TotalCPU|MaxRSS\n" +
		"1|REQUEUED|2026-12-24T01:00:00|2026-12-24T09:00:00||09:00:00|\n1" + ran + "|02:00:00|\n1.batch" + ran + "1|02:00:00|2048K\n"
	must(0, os.WriteFile(filepath.Join(r.dir, "sacct.steps"), []byte(steps), 0o600))
	r.replay("sacct", `{"jobs": [`+strings.Join(jobs, ",")+"]}")
	r.standIn("sacct", `case $* in *--json*) cat "$0.out";; *) `+forSteps+";; esac")
}

func blobOf(summary string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(summary)))
	must(0, w.Close())
	return "JS1:" + base64.StdEncoding.EncodeToString(packed.Bytes())
}

func TestStepsAndALateSummaryCompleteARunAndNoCommentIsSent(t *testing.T) {
	r := slurmRig(t)
	r.answer("echo no steps today >&2; exit 1", hourOnAGPU(1, "PRIVATE "+blobOf(`{"nodes": {"PRIVATE note": {}}}`)))
	r.collect()
	first := r.ledger()[0]
	same(t, job.Used{}, first.Facts.Used())
	same(t, true, r.said.has("no steps today"))

	r.answer(`cat "$0.steps"`, hourOnAGPU(1, "JS1:None"))
	r.collect()
	same(t, job.Some(50.0), r.ledger()[0].Facts.CPUPercent())
	same(t, job.Some(2*job.MiB), r.ledger()[0].Facts.Used().Memory)

	r.Advance(30 * time.Minute)
	r.collect()
	r.answer(`cat "$0.steps"`, hourOnAGPU(1, "PRIVATE\n"+blobOf(`{"note": "PRIVATE", "nodes": {"a100-1": {"gpu_utilization": {"2": 0}}}}`)+" PRIVATE"))
	r.Advance(30 * time.Minute)
	r.collect()
	last := r.ledger()[0]
	same(t, job.GPUTime{Measured: 3600, Idle: 3600}, last.GPUTime)
	same(t, first.Amount.String(), last.Amount.String())
	r.wantRuns(1)
	r.wantNothingPrivateSent()
	same(t, false, r.said.has("PRIVATE") || r.sent.has("JS1"))
}

func TestAJobWithTooManyStepsCostsNoOtherItsFigures(t *testing.T) {
	r := slurmRig(t)
	r.answer(`case $* in *2) head -c 70000000 /dev/zero;; *) cat "$0.steps";; esac`, hourOnAGPU(1, ""), hourOnAGPU(2, ""))
	r.collect()
	for _, run := range r.ledger() {
		same(t, run.Facts.ID == "1", run.Facts.Used().CPUTime.Set)
	}
	r.wantRuns(2)
	same(t, true, r.said.has("the steps of 2: sacct printed more than the portal's limit of 64 MB"))
}
