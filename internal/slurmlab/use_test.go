//go:build slurm

package slurmlab

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

func (c *collected) printed(line string) string {
	c.t.Helper()
	text, err := exec.Command("sh", "-c", inDir(line)).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", line, err, text)
	}
	return string(text)
}

func (c *collected) sql(statement string) string {
	return c.printed(`mariadb --no-defaults --socket=$DIR/db.sock -N slurm_acct_db -e "` + statement + `"`)
}

// The lab's nodes run nothing, so the steps and the comment are put into Slurm's database, and sacct prints them from there.
func TestStepsAndJobstatsComeThroughEveryFormOfSacct(t *testing.T) {
	c := startCollected(t)
	id := c.submit("-p", "gpu", "--gres=gpu:a100:2", "-c", "4", "--mem=8G", "-t", "2:00:00", "--array=3")
	where := " WHERE id_job = " + id
	recorded := func(condition string) {
		c.check(await(condition, func() bool { return c.sql("SELECT 1 FROM lab_job_table"+where+" AND "+condition) != "" }))
	}
	recorded("time_start > 0")
	c.check(run("scancel " + id)())
	recorded("time_end > 0")
	c.sql("UPDATE lab_job_table SET time_start = time_end - 3600, time_submit = time_end - 3600, time_eligible = time_end - 3600" + where)
	c.sql("DELETE FROM lab_step_table WHERE job_db_inx IN (SELECT job_db_inx FROM lab_job_table" + where + ")")
	// Two steps run side by side, each with two tasks of 200 MiB and 1,800.25 seconds of CPU time. Resource 2 is memory.
	c.sql("INSERT INTO lab_step_table (job_db_inx, id_step, step_name, nodelist, nodes_alloc, task_cnt, state, time_start, time_end, user_sec, user_usec, " +
		"tres_usage_in_max, tres_usage_in_tot, tres_usage_in_ave) SELECT job_db_inx, seq, 'PRIVATE', nodelist, 1, 2, 3, time_start, time_end, 1799, 1250000, " +
		"'2=209715200', '2=419430400', '2=209715200' FROM lab_job_table, seq_0_to_1" + where)
	want := func(from string, r *job.Run, gpus job.GPUTime) {
		t.Helper()
		used := r.Used()
		if used.CPUTime.Value != 3600500*time.Millisecond || used.Memory.Value != 800*job.MiB || used.MemoryIsPartial || r.GPUTime() != gpus {
			t.Errorf("%s gives the figures %q", from, r.Use)
		}
	}
	want("the collector", &c.awaitRun(id + "_3")[0].Facts, job.GPUTime{})

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, `{"total_time": 3600, "nodes": {"a100-1": {"gpu_utilization": {"0": 50, "1": 0}}}}`)
	c.check(w.Close())
	c.sql("UPDATE lab_job_table SET admin_comment = 'a|b\\nJS1:" + base64.StdEncoding.EncodeToString(packed.Bytes()) + "'" + where)
	measured := job.GPUTime{Measured: 7200, Idle: 3600, Busy: 1800}
	want("the collector's next round", &c.awaitRun(id + "_3")[0].Facts, measured)

	for _, line := range []string{strings.Replace(sacct.Command, "-S FROM -E TO", "-j "+id, 1), "sacct --local -a -D --json -j " + id} {
		file, err := accounting.Open(strings.NewReader(c.printed(line)))
		c.check(err)
		var last job.Run
		c.check(file.Read(time.UTC, func(e *record.Entry) error {
			last = e.Run
			return nil
		}))
		want(line, &last, measured)
	}
}
