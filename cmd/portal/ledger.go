package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"gpuportal/internal/books"
	"gpuportal/internal/job"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func newLedgerCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "ledger",
		Short: "Close months, export charges, and check the ledger of runs",
		Example: `  portal ledger close --site SITE --month 2026-11
  portal ledger export --site SITE --month 2026-11
  portal ledger verify`,
	}, newLedgerMonthsCommand(), newLedgerCloseCommand(), newLedgerReopenCommand(), newLedgerExportCommand(),
		newLedgerVerifyCommand(), newLedgerReconcileCommand())
}

func newLedgerVerifyCommand() *cobra.Command {
	var flags databaseFlags
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Recompute every total from its runs",
		Long:  "Recompute every daily total from its runs, and every closed month from the ledger, and list what differs.\nIt changes nothing, and may run at any time.",
		Example: `  portal ledger verify
  portal ledger verify --data /var/lib/portal`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withStores(cmd, &flags, func(all stores.Stores) error {
				found, err := all.Ledger.Verify(cmd.Context())
				if err != nil {
					return err
				}
				months, err := all.Books.Verify(cmd.Context())
				if err != nil {
					return err
				}
				return cmp.Or(printVerification(cmd.OutOrStdout(), found), printMonthsVerified(cmd.OutOrStdout(), months))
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
		return fmt.Sprintf("%s, %s GPU-seconds (measured %d, idle %d, busy %d), amount %s (idle %s, unused %s, failed %s, timed out %s)",
			job.Count(int(s.Runs), "run"), s.GPUSeconds, s.GPUTime.Measured, s.GPUTime.Idle, s.GPUTime.Busy,
			s.Amount, s.IdleGPUs, s.UnusedGPUs, s.Failed, s.TimedOut)
	}
	for _, w := range v.Wrong {
		fmt.Fprintf(out, "%s %s, project %q, user %q, queue %q, model %q, unit %q\n  kept:      %s\n  from runs: %s\n",
			w.Of.Site, w.Of.Day, w.Of.Project, w.Of.User, w.Of.Queue, w.Of.Model, w.Of.Unit, describe(w.Kept), describe(w.FromRuns))
	}
	fmt.Fprintf(out, "Totals that are not the sum of their runs: %s\n", job.Number(len(v.Wrong)))
	return errInputFault
}

func printMonthsVerified(out io.Writer, v books.Verification) error {
	if v.Months == 0 {
		return nil
	}
	if len(v.Wrong) == 0 {
		_, err := fmt.Fprintf(out, "What was frozen agrees with the ledger and its late lines: %s.\n", job.Count(v.Months, "closed month"))
		return err
	}
	for _, w := range v.Wrong {
		fmt.Fprintf(out, "%s %s, %s, project %q, unit %q\n  frozen less the ledger: runs %d, amount %s\n", w.Site, w.Month, w.Of, w.Project, w.Unit, w.Runs, w.Amount)
	}
	fmt.Fprintf(out, "Frozen lines that differ from the ledger: %s\n", job.Number(len(v.Wrong)))
	return errInputFault
}
