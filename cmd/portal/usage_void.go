package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
	"gpuportal/internal/usage"
)

func newUsageImportsCommand() *cobra.Command {
	var flags databaseFlags
	var siteID string
	cmd := &cobra.Command{
		Use:     "imports --site SITE",
		Short:   "List a site's imports, the latest first",
		Example: `  portal usage imports --site SITE`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withSite(cmd, &flags, siteID, func(all stores.Stores, s *site.Site) error {
				imports, err := all.Ledger.Imports(cmd.Context(), access.Operator(), s.ID)
				if err != nil {
					return err
				}
				out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(out, "NUMBER\tWHEN\tWHO\tRUNS\tCHARGED\tSTATE\tFROM")
				for _, i := range imports {
					fmt.Fprintf(out, "%d\t%s\t%s\t%s\t%s\t%s\t%s\n", i.Number, s.Moment(i.At), i.By, job.Number(i.Imported), i.Charged.Exact(), i.State(), escapeControls(i.Source()))
				}
				return out.Flush()
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&siteID, "site", "", "the `SITE` whose imports to list")
	return cmd
}

func newUsageVoidCommand() *cobra.Command {
	var flags databaseFlags
	var siteID, reason string
	var preview bool
	cmd := &cobra.Command{
		Use:   "void --site SITE --reason TEXT NUMBER",
		Short: "Undo an import",
		Long: `Undo an import, whole or not at all. The runs that it added leave the ledger, unless another import reported them too,
and the facts that it added to other runs are taken away. A closed month stays as it is, and the first open month is corrected.`,
		Example: `  portal usage void --site SITE --preview 12
  portal usage void --site SITE --reason "Wrong time zone" 12`,
		Args: takesOne("NUMBER"),
		RunE: func(cmd *cobra.Command, args []string) error {
			number, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("%s is not the number of an import; see portal usage imports", job.Quote(args[0]))
			}
			return withSite(cmd, &flags, siteID, func(all stores.Stores, s *site.Site) error {
				var done usage.Voiding
				if preview {
					done, err = all.Ledger.PreviewVoid(cmd.Context(), access.Operator(), s.ID, number)
				} else {
					done, err = all.Ledger.Void(cmd.Context(), account.Operator(), s.ID, number, reason)
				}
				if errors.Is(err, errcode.ErrNotFound) {
					return fmt.Errorf("%s has no import %d; see portal usage imports", s.ID, number)
				} else if err != nil {
					return err
				}
				return printVoiding(cmd.OutOrStdout(), number, done, preview)
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&siteID, "site", "", "the `SITE` that has the import")
	cmd.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` that is kept with the correction")
	cmd.Flags().BoolVar(&preview, "preview", false, "say what it would do, and change nothing")
	return cmd
}

func printVoiding(out io.Writer, number int, v usage.Voiding, preview bool) error {
	headline := v.Outcome(number)
	if preview {
		headline = fmt.Sprintf("Voiding import %d would remove %s and %s. Nothing was changed.", number, job.Count(v.Removed, "run"), v.Words("give back", "charge"))
	}
	lines := append([]string{headline}, v.Remarks()...)
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}
