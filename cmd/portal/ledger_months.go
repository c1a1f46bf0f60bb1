package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/books"
	"gpuportal/internal/site"
	"gpuportal/internal/stores"
)

// booksFlags choose a site's books and, for most commands, a month of them.
type booksFlags struct {
	databaseFlags
	site, month string
}

func (f *booksFlags) register(cmd *cobra.Command) {
	f.databaseFlags.register(cmd)
	cmd.Flags().StringVar(&f.site, "site", "", "the `SITE`")
}

func (f *booksFlags) registerWithMonth(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().StringVar(&f.month, "month", "", "the `MONTH` on the site's calendar, such as 2026-11")
}

func (f *booksFlags) withSite(cmd *cobra.Command, use func(*books.Store, *site.Site) error) error {
	return withSite(cmd, &f.databaseFlags, f.site, func(all stores.Stores, s *site.Site) error { return use(all.Books, s) })
}

func (f *booksFlags) withMonth(cmd *cobra.Command, use func(*books.Store, *site.Site, books.Month) error) error {
	if f.month == "" {
		return errors.New("give --month, such as 2026-11")
	}
	month, err := books.ParseMonth(f.month)
	if err != nil {
		return err
	}
	return f.withSite(cmd, func(store *books.Store, s *site.Site) error { return use(store, s, month) })
}

func newLedgerCloseCommand() *cobra.Command {
	var flags booksFlags
	var preview bool
	cmd := &cobra.Command{
		Use:   "close --site SITE --month MONTH",
		Short: "Close a month, and number its statements",
		Long: `Close a month, and any open months before it. Its statements are numbered, and they and its export never change again.
Runs and corrections that arrive later go into the first open month.

It first lists, on standard error, what is unmatched, flagged or missing. None of that prevents closing.`,
		Example: `  portal ledger close --site SITE --month 2026-11 --preview
  portal ledger close --site SITE --month 2026-11`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.withMonth(cmd, func(store *books.Store, s *site.Site, month books.Month) error {
				list, err := store.Checklist(cmd.Context(), access.Operator(), s.ID, month)
				if err != nil {
					return err
				}
				if preview && list.State != books.Closed {
					return printChecklist(cmd.OutOrStdout(), list)
				}
				var closings []books.Closing
				if list.State == books.Open {
					_ = printChecklist(cmd.ErrOrStderr(), list) // The month is closed whether or not anyone reads it.
				}
				if !preview {
					closings, err = store.Close(cmd.Context(), account.Operator(), s.ID, month)
				}
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), books.Outcome(month, closings))
				}
				return err
			})
		},
	}
	flags.registerWithMonth(cmd)
	cmd.Flags().BoolVar(&preview, "preview", false, "print the checklist, and close nothing")
	return cmd
}

func printChecklist(out io.Writer, list books.Checklist) error {
	lines := []string{"Checklist for " + list.Span.String() + ":"}
	for _, item := range list.Items {
		lines = append(lines, "- "+escapeControls(item.Text))
	}
	if len(list.Items) == 0 {
		lines = append(lines, "Nothing is unmatched, flagged or missing.")
	}
	if list.AlsoCloses() != "" {
		lines = append(lines, list.AlsoCloses())
	}
	_, err := fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

func newLedgerReopenCommand() *cobra.Command {
	var flags booksFlags
	var reason string
	cmd := &cobra.Command{
		Use:   "reopen --site SITE --month MONTH --reason TEXT",
		Short: "Reopen the latest closed month",
		Long: `Reopen the latest closed month. Its statements are withdrawn, and it takes in the late runs and corrections
that waited in the next month. Closing it again gives statements with new numbers.`,
		Example: `  portal ledger reopen --site SITE --month 2026-11 --reason 'The last week had not been imported'`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.withMonth(cmd, func(store *books.Store, s *site.Site, month books.Month) error {
				undone, err := store.Reopen(cmd.Context(), account.Operator(), s.ID, month, reason)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s.\n", undone)
				return err
			})
		},
	}
	flags.registerWithMonth(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that says why, which is kept")
	return cmd
}

func newLedgerMonthsCommand() *cobra.Command {
	var flags booksFlags
	cmd := &cobra.Command{
		Use:     "months --site SITE",
		Short:   "List a site's months, and who closed or reopened them",
		Example: `  portal ledger months --site SITE`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.withSite(cmd, func(store *books.Store, s *site.Site) error {
				months, err := store.Months(cmd.Context(), access.Operator(), s.ID)
				if err != nil {
					return err
				}
				out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				fmt.Fprintln(out, "MONTH\tSTATE\tHISTORY")
				for _, m := range months {
					fmt.Fprintf(out, "%s\t%s\t%s\n", m.Month, m.State, escapeControls(strings.Join(m.History(s), " ")))
				}
				return out.Flush()
			})
		},
	}
	flags.register(cmd)
	return cmd
}
