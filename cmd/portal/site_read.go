package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/stores"
	"gpuportal/web/api"
)

const whereSitesAre = `It reads from the first of these that there is: the portal in --server; the database that --data, --demo or DATABASE_URL names;
the portal in PORTAL_URL; the database in the default directory; the built-in ones. Standard error says which. No database is made.`

// siteReader chooses where a command that only reads finds the sites.
type siteReader struct {
	database databaseFlags
	server   serverFlag
}

// siteReading is what a command does with each place that sites can be in.
type siteReading struct {
	atPortal   func(remote) error
	inDatabase func(*catalog.Catalog) error
	builtIn    func() error
}

func (r *siteReader) register(cmd *cobra.Command) {
	r.database.register(cmd)
	r.server.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("server", "data")
	cmd.MarkFlagsMutuallyExclusive("server", "demo")
}

func (r *siteReader) read(cmd *cobra.Command, reading siteReading) error {
	say := func(from source) { cmd.PrintErrln(escapeControls("Reading from " + from.String())) }
	if r.server.address != "" || r.server.isSet() && !r.database.named() {
		portal, err := r.server.remoteOrSocket()
		if err != nil {
			return err
		}
		say(portal.source())
		return reading.atPortal(portal)
	}
	config, noDirectory := r.database.config()
	if noDirectory == nil {
		database := source{fromDatabase, config.DataDir}
		if config.URL != "" {
			database.Location = "DATABASE_URL"
		}
		err := withStores(cmd, &r.database, func(all stores.Stores) error {
			say(database)
			return reading.inDatabase(all.Catalog)
		})
		if !errors.Is(err, postgres.ErrNoDatabase) || r.database.looksMistyped() {
			return err
		}
		cmd.PrintErrln(escapeControls("There is no database in " + database.Location))
	}
	say(source{Kind: fromProgram})
	return reading.builtIn()
}

func newSiteExportCommand() *cobra.Command {
	var reader siteReader
	cmd := &cobra.Command{
		Use:   "export SITE",
		Short: "Print the revision in force as a site file",
		Long:  "Print the revision in force as a site file. A portal needs a token with the scope policy:read in PORTAL_TOKEN.\n\n" + whereSitesAre,
		Example: `  portal site export SITE > site.yaml
  portal site export --server https://portal.example.org SITE > site.yaml`,
		Args: takesOne("SITE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := strings.ToLower(args[0])
			out := cmd.OutOrStdout()
			return reader.read(cmd, siteReading{
				atPortal:   func(portal remote) error { return exportFromPortal(cmd.Context(), out, portal, id) },
				inDatabase: func(sites *catalog.Catalog) error { return exportSite(out, sites.Sites(time.Now()), id) },
				builtIn:    func() error { return exportSite(out, builtinSites(), id) },
			})
		},
	}
	reader.register(cmd)
	return cmd
}

func exportSite(out io.Writer, sites []*site.Site, id string) error {
	at := slices.IndexFunc(sites, func(s *site.Site) bool { return s.ID == id })
	if at < 0 {
		return fmt.Errorf("there is no site %s; see portal site list", job.Quote(id))
	}
	file, err := sitefile.Marshal(sites[at])
	if err == nil {
		_, err = out.Write(file)
	}
	return err
}

func exportFromPortal(ctx context.Context, out io.Writer, portal remote, id string) error {
	route := portal.siteRoute(id, "revisions")
	newest, err := callRemote[api.RevisionList](ctx, portal, http.MethodGet, route, nil)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(newest.Revisions, func(r api.Revision) bool { return r.State == "in_force" })
	if at < 0 {
		return portal.errNoPortal("with no revision in force")
	}
	file, err := portal.send(ctx, http.MethodGet, route.JoinPath(strconv.Itoa(newest.Revisions[at].Number), "site.yaml"), nil)
	if err == nil {
		_, err = out.Write(file)
	}
	return err
}

func newSiteListCommand() *cobra.Command {
	var reader siteReader
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the sites and, in a database, their revisions in force",
		Long:  "List the sites and, in a database, their revisions in force.\n\n" + whereSitesAre,
		Example: `  portal site list
  portal site list --demo`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
			return reader.read(cmd, siteReading{
				atPortal:   func(portal remote) error { return listPortalSites(cmd.Context(), out, portal) },
				inDatabase: func(sites *catalog.Catalog) error { return listRevisions(out, sites, time.Now()) },
				builtIn:    func() error { return listSites(out, job.Each(builtinSites(), api.SummaryOf)) },
			})
		},
	}
	reader.register(cmd)
	return cmd
}

const siteHeadings = "SITE\tNAME\tSCHEDULER\tUNIT"

func siteColumns(s api.SiteSummary) string {
	return strings.Join([]string{s.ID, s.Name, s.Scheduler.Title(), s.Unit}, "\t")
}

func listRevisions(out io.Writer, sites *catalog.Catalog, now time.Time) error {
	rows := []string{siteHeadings + "\tREVISION\tSINCE\tBY"}
	for _, s := range sites.Sites(now) {
		r, _ := sites.History(s.ID).At(now)
		rows = append(rows, fmt.Sprintf("%s\t%d\t%s\t%s", siteColumns(api.SummaryOf(s)), r.Number, r.From.UTC().Format("2006-01-02 15:04 MST"), r.By))
	}
	return printRows(out, rows)
}

func listSites(out io.Writer, sites []api.SiteSummary) error {
	return printRows(out, append([]string{siteHeadings}, job.Each(sites, siteColumns)...))
}

func listPortalSites(ctx context.Context, out io.Writer, portal remote) error {
	sites, err := listRemote(ctx, portal, "sites", url.Values{}, func(l api.SiteList) ([]api.SiteSummary, api.Page) { return l.Sites, l.Page })
	if err != nil {
		return err
	}
	return listSites(out, sites)
}

func printRows(out io.Writer, rows []string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, escapeControls(strings.Join(rows, "\n")))
	return table.Flush()
}
