package main

import (
	"errors"
	"net/url"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
	"gpuportal/web/jobs"
)

func newLedgerExportCommand() *cobra.Command {
	var flags booksFlags
	var from, to, by, formatName string
	cmd := &cobra.Command{
		Use:   "export --site SITE (--month MONTH | --from DAY --to DAY)",
		Short: "Write what a whole site was charged, as CSV or XLSX",
		Long: `Write what a whole site was charged to standard output, with a line for each project and unit.
The export of a closed month never changes.`,
		Example: `  portal ledger export --site SITE --month 2026-11
  portal ledger export --site SITE --from 2026-10-01 --to 2026-12-31 --by member --format xlsx > quarter.xlsx`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			span, err := exportSpan(flags.month, from, to)
			if err != nil {
				return err
			}
			format, err := table.ParseFormat(formatName)
			if err != nil {
				return err
			}
			return flags.withSite(cmd, func(store *books.Store, s *site.Site) error {
				export, err := store.Export(cmd.Context(), access.Operator(), s.ID, span, books.Grouping(by))
				if err != nil {
					return err
				}
				file, err := export.File(format)
				if err == nil {
					_, err = cmd.OutOrStdout().Write(file)
				}
				return err
			})
		},
	}
	flags.registerWithMonth(cmd)
	cmd.Flags().StringVar(&from, "from", "", "the first `DAY`, such as 2026-10-01")
	cmd.Flags().StringVar(&to, "to", "", "the last `DAY`")
	cmd.Flags().StringVar(&by, "by", string(books.ByProject), "the `KEY` of a line: project or member")
	cmd.Flags().StringVar(&formatName, "format", string(table.CSV), "the `FORMAT`: csv or xlsx")
	return cmd
}

func exportSpan(month, from, to string) (allocation.Span, error) {
	if month != "" && from == "" && to == "" {
		parsed, err := books.ParseMonth(month)
		return parsed.Span(), err
	}
	span, err := jobs.Days(url.Values{"from": {from}, "to": {to}}, allocation.Span{})
	if err == nil && (month != "" || span.First == 0 || span.Last == 0) {
		err = errors.New("give either --month, or both --from and --to")
	}
	return span, err
}
