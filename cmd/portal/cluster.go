package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

func newClusterCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "cluster",
		Short:   "Inspect a scheduler's listings of nodes, jobs and reservations",
		Example: `  portal cluster inspect nodes.json jobs.json`,
	}, newClusterInspectCommand())
}

func newClusterInspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE…",
		Short: "Count the nodes, GPUs, jobs and reservations in listings; needs no database",
		Long: `Count the nodes, GPUs, jobs and reservations in listings, as portal collect would read them.

A FILE is the output of one of these commands. It may be compressed with gzip, and - is standard input.

  PBS:    pbsnodes -av -F json   qstat -f -t -F json   pbs_rstat -f
  Slurm:  scontrol --json show nodes   sinfo --json   squeue --json   scontrol show reservations   scontrol show config

Nodes are hosts. Each task of an array counts as a job, and waiting ones are queued, held or deferred.
Planned jobs are the waiting ones for which the scheduler keeps nodes. A reservation that repeats counts once for
each of its times in 14 days. Times that name no zone are read in this machine's, or in the one that TZ names.`,
		Example: `  portal cluster inspect nodes.json jobs.json
  squeue --json | portal cluster inspect --json -`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			var listings []record.Listing
			err := eachAccountingFile(cmd, paths, func(in *accountingInput) error {
				l, err := readListing(in)
				listings = append(listings, l)
				return err
			})
			if err != nil && !errors.Is(err, errInputFault) {
				return err
			}
			return cmp.Or(printCounts(cmd.OutOrStdout(), listing.Summarise(listings...), asJSON), err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func readListing(in *accountingInput) (record.Listing, error) {
	text, err := io.ReadAll(io.LimitReader(in, int64(listing.MaxSize)+1))
	if err != nil {
		return record.Listing{}, err
	}
	l, err := listing.ReadIn(text, time.Local)
	if l.Of == record.Other {
		in.cmd.PrintErrln(escapeControls(in.name + ": this lists no nodes, jobs or reservations"))
	}
	if l.Caveat != "" {
		in.cmd.PrintErrln(escapeControls(in.name + ": " + l.Caveat))
	}
	for _, problem := range l.Problems {
		in.faulty = true
		in.cmd.PrintErrln(escapeControls(in.name + ": " + problem))
	}
	return l, err
}

func printCounts(out io.Writer, s listing.Summary, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(out).Encode(s)
	}
	reservations := "not listed"
	if s.ListsReservations || s.Reservations > 0 {
		reservations = fmt.Sprintf("%s (%s for maintenance)", job.Number(s.Reservations), job.Number(s.Maintenance))
	}
	text := fmt.Sprintf("Nodes:          %s\nGPUs:           %s\nGPUs assigned:  %s\n", job.Number(s.Nodes), job.Number(s.GPUs), job.Number(s.GPUsAssigned))
	text += fmt.Sprintf("Running jobs:   %s\nWaiting jobs:   %s\n", job.Number(s.Running), job.Number(s.Waiting))
	text += fmt.Sprintf("Planned jobs:   %s\nReservations:   %s\n", job.Number(s.Planned), reservations)
	if s.NoBackfill {
		text += "Backfill:       off, so no job starts ahead of one that waits\n"
	}
	_, err := io.WriteString(out, text)
	return err
}
