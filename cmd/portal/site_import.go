package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/stores"
	"gpuportal/web/link"
	"gpuportal/web/policy/changes"
)

func newSiteImportCommand() *cobra.Command {
	database := databaseFlags{creates: unlessForPortal}
	var publication policy.Publication
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Publish a site file as the next revision of its site",
		Long: `Publish a site file as the next revision of the site that its id names, or as a new site, and list what changes.

Running servers use it at once. A file with a fault changes nothing, and neither does one that says what is in force.
A scheduled revision keeps its own changes, on top of this one.

A file that puts back what another admin has changed, as one does that was exported before they published, is stopped
and the clash is listed. With --base, the file may undo anything up to that revision, and nothing after it.`,
		Example: `  portal site import site.yaml
  portal site import --reason "Rates for the new year" --data /var/lib/portal site.yaml`,
		Args: takesOne("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := readSiteFile(cmd, args[0])
			if err != nil {
				return err
			}
			return withStores(cmd, &database, func(all stores.Stores) error { return importSite(cmd, all, file, publication) })
		},
	}
	database.register(cmd)
	cmd.Flags().StringVar(&publication.Reason, "reason", "Imported from a site file.", "the `TEXT` that is kept with the revision")
	cmd.Flags().IntVar(&publication.Base, "base", 0, "the `REVISION` that you know to be in force")
	return cmd
}

func importSite(cmd *cobra.Command, all stores.Stores, file siteFile, publication policy.Publication) error {
	s, operator := file.site, account.Operator()
	// The login says who published the revision. A container's user may have none.
	if current, err := user.Current(); err == nil {
		operator.Login = cmp.Or(current.Username, operator.Login)
	}
	old := all.Catalog.History(s.ID).Current(time.Now()).Site
	revision, err := all.Policy.Import(cmd.Context(), operator, s, publication)
	problems, unusable := errors.AsType[site.FieldErrors](err)
	clash, stopped := errors.AsType[*policy.OverwriteError](err)
	result := fmt.Sprintf("Published revision %d of %s.\n", revision.Number, s.ID)
	switch {
	case unusable:
		return file.report(cmd, problems)
	case stopped:
		cmd.PrintErrf("Nothing was published, because %s:\n%s", escapeControls(clash.Error()), listChanges(clash.Comparison))
		cmd.PrintErrf("Export the site again and edit that, or give --base %d to undo these.\n", clash.Draft.Base.Number)
		return errInputFault
	case errors.Is(err, policy.ErrUnchanged):
		result = s.ID + " is unchanged.\n"
	case err != nil:
		return err
	case old != nil:
		result += listChanges(revise.Compare(old, s))
	}
	if _, err := fmt.Fprint(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	assumed, err := all.Repricings.Assumed(cmd.Context(), access.Operator(), s.ID, 0)
	if assumed.Confirmed > 0 {
		cmd.PrintErrf("%s To re-price them, open this page of the portal:\n  %s\n", assumed.Sentence(), link.Repricing(assumed.Offer))
	}
	return err
}

func listChanges(c revise.Comparison) string {
	var lines strings.Builder
	for _, row := range changes.Distinct(changes.Rows(c)) {
		lines.WriteString("  - " + escapeControls(row.Sentence()) + "\n")
	}
	return lines.String()
}
