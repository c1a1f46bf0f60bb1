package accounting_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/job"
)

// ranStep is a step of a job that ran for an hour on two nodes. Times are in seconds from the job's start, and memory is in MiB.
type ranStep struct{ from, until, tasks, cpu, total, largest int }

const begun = 1767600000

func stepsAsText(steps []ranStep) string {
	text := "JobID|State|Start|End|AllocTRES|NTasks|TotalCPU|MaxRSS|TRESUsageInTot\n1|COMPLETED|1767600000|1767603600|cpu=8,node=2||00:00:00||\n"
	for i, s := range steps {
		text += fmt.Sprintf("1.%d|COMPLETED|%d|%d||%d|00:%02d.250|%dK|cpu=00:00:01,mem=%dM\n", i, begun+s.from, begun+s.until, s.tasks, s.cpu, s.largest<<10, s.total)
	}
	return text
}

// stepsAsJSON follows 22.05, whose job has no CPU time of its own and whose microseconds pass a million.
func stepsAsJSON(steps []ranStep) string {
	listed := job.Each(steps, func(s ranStep) string {
		return fmt.Sprintf(`{"tasks": {"count": %d}, "time": {"start": %d, "end": %d, "total": {"seconds": %d, "microseconds": 1250000}},
			"tres": {"requested": {"max": [{"type": "mem", "count": %d}], "total": [{"type": "mem", "name": null, "count": %d}]}}}`,
			s.tasks, begun+s.from, begun+s.until, s.cpu-1, s.largest<<20, s.total<<20)
	})
	return `{"jobs": [{"job_id": 1, "state": {"current": "COMPLETED"}, "time": {"start": 1767600000, "end": 1767603600, "total": {"seconds": 0}},
		"tres": {"allocated": [{"type": "cpu", "count": 8}, {"type": "node", "count": 2}]}, "steps": [` + strings.Join(listed, ",") + `]}]}`
}

func TestMemoryIsWhatStepsHeldAtOnce(t *testing.T) {
	batch := ranStep{0, 3600, 1, 1, 10, 10}
	for name, c := range map[string]struct {
		steps   []ranStep
		mib     job.Size
		partial bool
	}{
		"two tasks beside the script":       {[]ranStep{batch, {5, 3000, 2, 9, 415, 208}}, 425, false},
		"one step after another":            {[]ranStep{batch, {0, 1000, 1, 9, 300, 300}, {1000, 2000, 1, 9, 200, 200}}, 310, false},
		"steps side by side":                {[]ranStep{batch, {0, 1001, 1, 9, 300, 300}, {1000, 2000, 1, 9, 200, 200}}, 510, false},
		"one task, and a sum from its end":  {[]ranStep{{0, 3600, 1, 9, 3, 300}}, 300, false},
		"four tasks, and a sum from theirs": {[]ranStep{{0, 3600, 4, 9, 400, 300}}, 400, true},
		"work too brief for the polls":      {[]ranStep{batch, {0, 20, 1, 9, 0, 0}}, 10, true},
		"over a terabyte":                   {[]ranStep{{0, 3600, 4, 9, 4 << 20, 1 << 20}}, 4 << 20, false},
	} {
		t.Run(name, func(t *testing.T) {
			text, json := read(t, stepsAsText(c.steps)).runs[0], read(t, stepsAsJSON(c.steps)).runs[0]
			same(t, text.Use, json.Use)
			used := text.Used()
			same(t, job.Some(c.mib*job.MiB), used.Memory)
			same(t, c.partial, used.MemoryIsPartial)
			milliseconds := job.Sum(c.steps, func(s ranStep) int { return 1000*s.cpu + 250 })
			same(t, job.Some(time.Duration(milliseconds)*time.Millisecond), used.CPUTime)
		})
	}
}

func TestFewerColumnsGiveLess(t *testing.T) {
	const header, ran = "JobID|State|Start|End|AllocTRES|TotalCPU|MaxRSS\n", "|COMPLETED|1767600000|1767603600|cpu=4|"
	for name, c := range map[string]struct {
		rows string
		want job.Use
	}{
		"-X":                          {"1" + ran + "00:00:00|\n", ""},
		"years of CPU time":           {"1" + ran + "4000-00:00:01|\n", "total_cpu=345600001"},
		"the script's one task":       {"1" + ran + "|\n1.batch" + ran + "|1.50K\n", "max.mem=1536 tot.mem=1536"},
		"the largest of untold tasks": {"1" + ran + "|\n1.0" + ran + "|2K\n", "floor.mem=2048 max.mem=2048"},
		"another job's step":          {"1" + ran + "|\n2.batch" + ran + "00:05|2K\n", ""},
	} {
		t.Run(name, func(t *testing.T) { same(t, c.want, read(t, header+c.rows).runs[0].Use) })
	}
}

func TestStepsAddTheirCountersAndKeepTheirPeaks(t *testing.T) {
	got := read(t, "JobID|State|Start|End|Suspended|JobName|TotalCPU|TRESUsageInTot|Comment\n"+
		"1|COMPLETED|1767600000|1767603600|00:00:05|a|01:01.500||\n"+
		"1.batch|COMPLETED|1767600000|1767603600||batch|00:01.000|fs/disk=10,gres/gpuutil=0|\n"+
		"1.0|COMPLETED|1767600000|1767603600||a|b|01:00.500|fs/disk=20,gres/gpuutil=90|\n")
	same(t, "suspended=5 tot.fs/disk=30 tot.gres/gpuutil=90 total_cpu=61.5", got.runs[0].Use)
	same(t, 0, got.summary.GPUSecondsMeasured)
}

var idleBlob = "JS1:" + base64.StdEncoding.EncodeToString([]byte(gzipped(`{"nodes": {"n1": {"gpu_utilization": {"0": 0}}}}`)))

// commented is a table of three jobs, of which the second has a comment in the column whose name is given.
func commented(header, column, comment string) string {
	text := header + "\n"
	for id, own := range []string{"", comment, ""} {
		values := map[string]string{
			"JobID": fmt.Sprint(id + 1), "State": "COMPLETED", "Start": "1767600000", "End": "1767603600",
			"AllocTRES": "gres/gpu=1,node=1", "TotalCPU": "00:05", "JobName": "train", column: own,
		}
		text += strings.Join(job.Each(strings.Split(header, "|"), func(name string) string { return values[name] }), "|") + "\n"
	}
	return text
}

func TestACommentBreaksNoRowAndLeavesNoText(t *testing.T) {
	const facts = "JobID|State|Start|End|AllocTRES"
	for _, header := range []string{
		"AdminComment|" + facts + "|TotalCPU|JobName|Comment", "JobID|Comment|AdminComment|State|Start|End|AllocTRES|JobName|TotalCPU",
		facts + "|JobName|TotalCPU|Comment|AdminComment", facts + "|TotalCPU|AdminComment|Comment|JobName", facts + "|TotalCPU|JobName|AdminComment|Comment|",
	} {
		for _, comment := range []string{
			"%s", "PRIVATE %s PRIVATE", "PRIVATE|%s|PRIVATE", "PRIVATE\n%s", "%s\nPRIVATE", "PRIVATE|PRIVATE\nPRIVATE\n%s|PRIVATE", `"PRIVATE" %s`,
		} {
			for _, column := range []string{"AdminComment", "Comment"} {
				content := commented(header, column, fmt.Sprintf(comment, idleBlob))
				got := read(t, content)
				if len(got.runs) != 3 || got.rejected != nil || strings.Contains(fmt.Sprint(got), "PRIVATE") {
					t.Errorf("%s\ngives %+v", content, got)
					continue
				}
				// A blob is left out where a separator puts in doubt whose text it is.
				idle, sure := got.summary.GPUSecondsIdle == 3600, !strings.Contains(comment, "|")
				if column == "Comment" && idle || column == "AdminComment" && sure && !idle || got.runs[1].Use.Figure(job.StepsCPU) != "5" {
					t.Errorf("%s\ngives the figures %q", content, got.runs[1].Use)
				}
			}
		}
	}
}

func TestAnyCommentIsReadUnderASecretDelimiterAndInJSON(t *testing.T) {
	comment := "PRIVATE|1|COMPLETED\n" + idleBlob + "|\nPRIVATE"
	table := strings.ReplaceAll(commented("JobID|State|Start|End|AllocTRES|AdminComment|JobName|", "AdminComment", "@"), "|", secret)
	json := `{"jobs": [` + jsonJob(fmt.Sprintf(`"job_id": 1, "comment": {"administrator": %q, "job": "PRIVATE"}`, comment)) + "]}"
	for _, content := range []string{strings.Replace(table, "@", comment, 1), json} {
		got := read(t, content)
		same(t, 3600, got.summary.GPUSecondsIdle)
		same(t, nil, got.rejected)
		same(t, false, strings.Contains(fmt.Sprint(got), "PRIVATE"))
	}
}

func TestARejectedRowShowsNoneOfItsComment(t *testing.T) {
	got := read(t, "JobID|Comment|State|Start|End\n1|a|PRIVATE|b|c\nd|COMPLETED|1767600000|1767603600\n")
	same(t, []int{2, 3}, got.rejected)
	same(t, false, strings.Contains(got.messages, "PRIVATE"))
}

func TestABlobThatCannotBeReadIsNoticedOnceAndRejectsNoRow(t *testing.T) {
	var jobs []string
	for id, comment := range []string{"JS1:Short", "JS1:None", strings.ToLower(idleBlob), strings.ToLower(idleBlob)} {
		jobs = append(jobs, jsonJob(fmt.Sprintf(`"job_id": %d, "comment": {"administrator": %q}`, id+1, comment)))
	}
	got := read(t, `{"jobs": [`+strings.Join(jobs, ",")+"]}")
	same(t, []int64{4, 0, 0}, []int64{int64(got.summary.Runs), int64(got.summary.RejectedRows), got.summary.GPUSecondsMeasured})
	same(t, 1, strings.Count(got.messages, "lower case"))
}

func TestAltairsHookGivesEachGPUItsMean(t *testing.T) {
	const used = " resources_used.GPU_"
	record := strings.Replace(pbsRecord("E", "7.s"), " resources_used.walltime",
		used+"endTime_per_node_gpu=a:(gpu0:Tue Sep 03 23:27:26 2019+gpu1:Tue Sep 03 23:27:26 2019)"+
			used+"maxGpuMemoryUsed_per_node_gpu=a:(gpu0:1.5GB+gpu1:0.0B)+b-2:(gpu3:*B)"+
			used+"smUtilization_average_per_node_gpu=a:(gpu0:57%+gpu1:0%)+b-2:(gpu3:*%)+no,host:(gpu0:0%)"+
			used+"smUtilization_maxValue_per_node_gpu=a:(gpu0:100%+gpu1:0%)"+
			used+"startTime_per_node_gpu=a:(gpu0:Tue Sep 03 23:26:22 2019) resources_used.mem=5kb resources_used.walltime", 1)
	got, plain := read(t, record).runs[0], read(t, pbsRecord("E", "7.s")).runs[0]
	same(t, []job.GPUUse{
		{Node: "a", Mean: job.Some(57.0), Seen: 100, PeakMemory: job.Some(1536 * job.MiB)},
		{Node: "a", Device: 1, Mean: job.Some(0.0), Seen: 100, PeakMemory: job.Some[job.Size](0)},
		{Node: "b-2", Device: 3},
	}, got.Used().GPUs)
	same(t, job.Some(5*job.KiB), got.Used().Memory)
	got.Use = plain.Use
	same(t, plain, got)
}

func TestAJobsOwnerCannotWriteTheHooksFigures(t *testing.T) {
	forged := pbsRecord("E", "7.s", "jobname=a resources_used.GPU_smUtilization_average_per_node_gpu=a:(gpu0:99%)", "session=1")
	same(t, nil, read(t, forged).runs[0].Used().GPUs)
}
