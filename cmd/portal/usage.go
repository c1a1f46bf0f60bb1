package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/site"
)

const accountingFiles = `A FILE is a PBS accounting log, or the output of sacct, parsable or JSON. It may be compressed with gzip,
and - is standard input. A row that cannot be read is reported with its line, and the rest are read.

On Slurm, give the output of sacct -a -D --json, or make the file with this command, which is far smaller and in whose
output no job's name can pass for a row. With -X, sacct leaves out the CPU time and memory that jobs used.

  ` + sacct.Command

func newUsageCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "usage",
		Short: "Inspect a scheduler's accounting, or import it into the ledger",
		Example: `  portal usage inspect 20261001
  portal usage import --site SITE 20261001`,
	}, newUsageInspectCommand(), newUsageImportCommand(), newUsageImportsCommand(), newUsageVoidCommand())
}

func newUsageInspectCommand() *cobra.Command {
	var asJSON bool
	var zoneName string
	cmd := &cobra.Command{
		Use:   "inspect FILE…",
		Short: "Say what an import would find; needs no database",
		Long:  "Say what an import would find. A run that appears more than once is counted once.\n\n" + accountingFiles,
		Example: `  portal usage inspect /var/spool/pbs/server_priv/accounting/202610*
  sacct -a -D --json -S 2026-10-01 | portal usage inspect --json -`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			var zone site.Zone
			if err := zone.UnmarshalText([]byte(zoneName)); err != nil {
				return err
			}
			tally := accounting.NewTally(zone.Location())
			err := eachAccountingFile(cmd, paths, func(in *accountingInput) error {
				file, err := accounting.Open(in)
				if err != nil {
					return err
				}
				return file.Inspect(zone.Location(), func(e *record.Entry) error {
					tally.Add(e)
					if e.Message != "" {
						in.report(e.Line, e.Message, e.Kind == record.Rejected)
					}
					return nil
				})
			})
			if err != nil && !errors.Is(err, errInputFault) {
				return err
			}
			return cmp.Or(printSummary(cmd.OutOrStdout(), tally.Summary(), asJSON), err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&zoneName, "time-zone", "UTC", "the `ZONE` of times that sacct wrote without one")
	return cmd
}

func printSummary(out io.Writer, s accounting.Summary, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(s)
	}
	_, err := fmt.Fprintf(out, "Runs:           %s\nElapsed hours:  %s\nGPU-hours:      %s\nIdle GPU-hours: %s\nUnfinished:     %s\nRejected rows:  %s\n",
		job.Number(s.Runs), hours(s.ElapsedSeconds), hours(s.GPUSeconds), idleWords(s), job.Number(s.Unfinished), job.Number(s.RejectedRows))
	return err
}

func hours(seconds int64) string { return job.Whole(seconds).Div(job.Whole(3600)).Display() }

// idleWords never calls unmeasured time busy or idle.
func idleWords(s accounting.Summary) string {
	if s.GPUSecondsMeasured == 0 {
		return "not measured"
	}
	share := job.Percent(job.Whole(s.GPUSecondsMeasured), job.Whole(s.GPUSeconds))
	return fmt.Sprintf("%s of the %s that were measured (%s of all)", hours(s.GPUSecondsIdle), hours(s.GPUSecondsMeasured), share)
}
