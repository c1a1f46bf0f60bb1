package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func newLedgerCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "ledger",
		Short:   "Check the ledger of runs",
		Example: `  portal ledger verify`,
	}, newLedgerVerifyCommand(), newLedgerReconcileCommand())
}

func newLedgerVerifyCommand() *cobra.Command {
	var flags databaseFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Recompute every total from its runs",
		Long:  "Recompute every daily total from its runs, and list those that differ. It changes nothing, and may run at any time.",
		Example: `  portal ledger verify
  portal ledger verify --data /var/lib/portal`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withStores(cmd, &flags, func(all stores.Stores) error {
				found, err := all.Ledger.Verify(cmd.Context())
				if err != nil {
					return err
				}
				return printVerification(cmd.OutOrStdout(), found)
			})
		},
	}
	flags.register(cmd)
	return cmd
}

func printVerification(out io.Writer, v usage.Verification) error {
	if len(v.Wrong) == 0 {
		_, err := fmt.Fprintf(out, "Every total is the sum of its runs: %s, %s.\n", job.Count(int(v.Totals), "daily total"), job.Count(int(v.Runs), "run"))
		return err
	}
	describe := func(s usage.Sums) string {
		return fmt.Sprintf("%s, %s GPU-seconds, amount %s (idle %s, failed %s, timed out %s)",
			job.Count(int(s.Runs), "run"), s.GPUSeconds, s.Amount, s.IdleGPUs, s.Failed, s.TimedOut)
	}
	for _, w := range v.Wrong {
		fmt.Fprintf(out, "%s %s, project %q, user %q, queue %q, model %q, unit %q\n  kept:      %s\n  from runs: %s\n",
			w.Of.Site, w.Of.Day, w.Of.Project, w.Of.User, w.Of.Queue, w.Of.Model, w.Of.Unit, describe(w.Kept), describe(w.FromRuns))
	}
	fmt.Fprintf(out, "Totals that are not the sum of their runs: %s\n", job.Number(len(v.Wrong)))
	return errInputFault
}
