package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage/reconcile"
)

func newLedgerReconcileCommand() *cobra.Command {
	var flags databaseFlags
	var siteID string
	var given sreport.Given
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "reconcile --site SITE FILE",
		Short: "Explain each account's difference between sreport and the ledger",
		Long: `Compare what Slurm's sreport says that each account used with what the ledger charged, and explain the difference.
It changes nothing. FILE is the report AccountUtilizationByUser or UserUtilizationByAccount, or - for standard input.
A report made with -n does not say its period or unit, and needs --start, --end and --unit.`,
		Example: `  sreport -P -t seconds -T billing cluster AccountUtilizationByUser start=2026-11-01 end=2026-12-01 | portal ledger reconcile --site SITE -
  portal ledger reconcile --site SITE --start 2026-11-01 --end 2026-12-01 --unit minutes november.txt`,
		Args: takesOne("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, name, err := openInput(cmd, args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			report, err := io.ReadAll(io.LimitReader(file, int64(sreport.MaxSize)+1))
			if err != nil {
				return err
			}
			return withSite(cmd, &flags, siteID, func(all stores.Stores, s *site.Site) error {
				found, err := all.Reconciler.Compare(cmd.Context(), access.Operator(), s, report, given)
				switch {
				case err != nil:
					return reportFault(cmd, name, err)
				case asJSON:
					return json.NewEncoder(cmd.OutOrStdout()).Encode(found)
				}
				return printReconciliation(cmd.OutOrStdout(), found)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&siteID, "site", "", "the `SITE` whose Slurm made the report")
	cmd.Flags().StringVar(&given.Start, "start", "", "the `TIME` that sreport was given as start=")
	cmd.Flags().StringVar(&given.End, "end", "", "the `TIME` that sreport was given as end=")
	cmd.Flags().StringVar(&given.Unit, "unit", "", "the report's `UNIT`: seconds, minutes or hours")
	cmd.Flags().StringVar(&given.TRES, "tres", "", "the `TRES` to compare: billing, gres/gpu or cpu (default the first of these that the report has)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// reportFault puts a refusal down to the file, or to the flag that would mend it.
func reportFault(cmd *cobra.Command, name string, err error) error {
	refusal, refused := errors.AsType[*errcode.Error](err)
	switch {
	case !refused || refusal.Field == "":
		return err
	case refusal.Field != string(sreport.InReport):
		return fmt.Errorf("--%s: %w", refusal.Field, err)
	}
	cmd.PrintErrln(escapeControls(name + ": " + err.Error()))
	return errInputFault
}

func printReconciliation(out io.Writer, r reconcile.Reconciliation) error {
	lines := []string{r.Basis()}
	figures := func(name string, f reconcile.Figures) {
		lines = append(lines, "", fmt.Sprintf("%s: Slurm %s, ledger %s, difference %s",
			name, f.Scheduler.ExactFigure(""), f.Ledger.ExactFigure(""), f.Difference.ExactFigure("")))
	}
	for _, a := range r.Accounts {
		figures(cmp.Or(a.Account, "(none)"), a.Figures)
		for _, p := range a.Parts {
			details := job.Each(p.Users, func(u reconcile.UserDifference) string { return u.User + " " + u.Amount.ExactFigure("") })
			if p.Jobs > 0 {
				details = append(details, p.JobsWords()+" "+job.List(job.Each(p.Examples, func(j reconcile.ExampleJob) string { return j.Job }), "and"))
			}
			lines = append(lines, fmt.Sprintf("%18s  %s", p.Amount.ExactFigure(""), strings.Join(append([]string{p.Words}, details...), "; ")))
		}
	}
	figures("All accounts", r.Figures)
	lines = append(append(lines, r.Summary()), r.Notes...)
	_, err := fmt.Fprintln(out, strings.Join(job.Each(lines, escapeControls), "\n"))
	return err
}
