package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

func newClusterCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "cluster",
		Short:   "Inspect a scheduler's listings of nodes and jobs",
		Example: `  portal cluster inspect nodes.json jobs.json`,
	}, newClusterInspectCommand())
}

func newClusterInspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect FILE…",
		Short: "Count the nodes, GPUs and jobs in listings; needs no database",
		Long: `Count the nodes, GPUs and jobs in listings, as portal collect would read them.

A FILE is the output of qstat -f -t -F json, pbsnodes -av -F json, squeue --json, sinfo --json or
scontrol --json show nodes. It may be compressed with gzip, and - is standard input.
Nodes are hosts. Each task of an array counts as a job, and waiting ones are queued, held or deferred.`,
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
	l, err := listing.Read(text)
	if l.Of == record.Other {
		in.cmd.PrintErrln(escapeControls(in.name + ": this lists neither nodes nor jobs"))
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
	_, err := fmt.Fprintf(out, "Nodes:          %s\nGPUs:           %s\nGPUs assigned:  %s\nRunning jobs:   %s\nWaiting jobs:   %s\n",
		job.Number(s.Nodes), job.Number(s.GPUs), job.Number(s.GPUsAssigned), job.Number(s.Running), job.Number(s.Waiting))
	return err
}
