package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/usage/backtest"
)

func newSiteBacktestCommand() *cobra.Command {
	var siteName string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "backtest --site SITE FILE…",
		Short: "Compare a site's estimates with what its finished jobs were given; needs no database",
		Long: `Estimate each finished job from what it asked for, and compare that hourly price with the price of what it was given.
The misses are grouped by cause, with the setting that would explain them. It exits with 1 if some estimate was wrong.

A FILE is a PBS accounting log, or the output of sacct, parsable or JSON. It may be compressed with gzip, and - is standard input.
Slurm shows a job's request best in its submit line, which sacct --json has from 23.02 on. This command has it in every version:

  ` + sacct.RequestsCommand,
		Example: `  portal site backtest --site site.yaml /var/spool/pbs/server_priv/accounting/202610*
  sacct -a -X -D --json -S 2026-10-01 | portal site backtest --site site.yaml --json -`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			chosen, err := localSite(siteName)
			if err != nil {
				return err
			}
			collectLessOften()
			tally := backtest.NewTally(chosen.local)
			err = eachAccountingFile(cmd, paths, func(in *accountingInput) error {
				return tally.AddFile(in, func(e *record.Entry) { in.report(e.Line, e.Message, e.Kind == record.Rejected) })
			})
			if err != nil && !errors.Is(err, errInputFault) {
				return err
			}
			report := tally.Report()
			if report.Wrong > 0 {
				err = errInputFault
			}
			if asJSON {
				return cmp.Or(json.NewEncoder(cmd.OutOrStdout()).Encode(report), err)
			}
			return cmp.Or(printBacktest(cmd.OutOrStdout(), report), err)
		},
	}
	cmd.Flags().StringVar(&siteName, "site", "", "the `SITE`: a built-in one, or the path of a site file")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	_ = cmd.MarkFlagRequired("site") // The flag exists.
	return cmd
}

func printBacktest(out io.Writer, r backtest.Report) error {
	lines := []string{r.Headline(), ""}
	for _, share := range r.Shares() {
		lines = append(lines, fmt.Sprintf("%-17s%9s  %s", share.Verdict.Title()+":", job.Number(share.Runs), share.Meaning))
	}
	for _, c := range r.Causes {
		lines = append(lines, "", c.Verdict.Title()+", "+job.Count(c.Runs, "run")+": "+c.Summary)
		add := func(title, text string) {
			if text != "" {
				lines = append(lines, fmt.Sprintf("  %-14s%s", title, text))
			}
		}
		add("Setting:", c.Setting)
		add("In the site:", string(c.Path))
		for _, e := range c.Examples {
			add("Job:", e.Job)
			add("  asked for", e.Asked)
			add("  estimated", e.Estimated)
			add("  was given", e.Given)
		}
	}
	_, err := fmt.Fprintln(out, strings.Join(job.Each(lines, escapeControls), "\n"))
	return err
}
