package accounting

import (
	"regexp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

const (
	onPBS   = "take the files in server_priv/accounting"
	onSlurm = "make the file with: " + sacct.Command
)

// lookalike is something that is handed in for an accounting file, and how its start is known.
type lookalike struct{ pattern, refusal string }

var lookalikes = []lookalike{
	{`\A(BZh\d|.7zXZ\x00|\(./.)`, "this is compressed with bzip2, xz or zstd; unpack it first, since only gzip is read"},
	{`\APK\x03\x04`, "this is a zip archive or a workbook; give the scheduler's own file, or save the sheet as CSV"},
	{`(?m)^ *\d[\d_+]*(\.\w+)? *\|.*\|`, "these look like sacct's rows without their header, which -n leaves out; " + onSlurm},
	{`(?mi)^.*\bJobID.*\n *-+ -+`, "this is sacct's fixed-width table, printed without -p, which cuts long values short; " + onSlurm},
	{`(?m)^(Cluster/|Top \d+ Users|Cluster Utilization|Cluster\|Account\|Login)`, "this is a report of sreport, which has totals and no jobs; " + onSlurm},
	{`(?m)^JobId=\d`, "this is from scontrol or Slurm's job completion log, and not from sacct; " + onSlurm},
	{`(?m)^ *JOBID +PARTITION`, "this is from squeue, which knows nothing of past jobs; " + onSlurm},
	{`(?m)^ *jobs:\s*$`, "this is YAML; give sacct --json in place of --yaml"},
	{`(?m)^(sacct: (error|fatal)|Slurm accounting storage is disabled)`, "this holds an error message of sacct, and no jobs"},
	{`(?m)^Job [Ii][Dd](: | +)`, "this is from qstat, and not an accounting log; " + onPBS},
	{`(?m)^\d\d/\d\d/\d{4} [\d:.]+;[[:xdigit:]]{4};`, "this is the log of a PBS daemon, and not an accounting log; " + onPBS},
	{`(?m)^\d\d/\d\d/\d{4} [\d:.]+ +[ASLM] +`, "this is from tracejob, and not an accounting log; " + onPBS},
}

// refusalOf says what a file is that starts so, and has neither a record nor a header.
func refusalOf(head []byte) record.FileError {
	found, known := job.First(lookalikes, func(l lookalike) bool { return regexp.MustCompile(l.pattern).Match(head) })
	if known {
		return record.FileError(found.refusal)
	}
	return "this is neither a PBS accounting log nor the output of sacct with its header. On PBS, " + onPBS + ". On Slurm, " + onSlurm
}
