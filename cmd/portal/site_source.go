package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

const whosePrices = `With --server, or else PORTAL_URL, a site's id means that portal's current policy, and PORTAL_TOKEN holds an API token if it needs one.
Without either it means a built-in site, and any other id is asked of a login node's service, if there is one.
A site file is always read here. The output says whose prices it shows.`

type sourceKind string

const (
	fromProgram  sourceKind = "built_in"
	fromFile     sourceKind = "file"
	fromPortal   sourceKind = "portal"
	fromDatabase sourceKind = "database"
)

// source says whose rates and limits a command shows. Programs rely on its JSON.
type source struct {
	Kind sourceKind `json:"kind"`
	// Location is the file's path, the portal's address or where the database is.
	Location string `json:"location,omitempty"`
}

// String follows the word "from".
func (s source) String() string {
	switch s.Kind {
	case fromFile:
		return "the site file " + s.Location
	case fromPortal:
		return "the portal at " + s.Location
	case fromDatabase:
		return "the database in " + s.Location
	default:
		return "this program's built-in sites"
	}
}

// pricesLine says whose prices a text shows. Only a portal's are sure to be current.
func (s source) pricesLine() string {
	if s.Kind == fromProgram {
		return "Prices are from " + s.String() + ". For your centre's current ones, set PORTAL_URL or give --server.\n"
	}
	return "Prices are from " + s.String() + "\n"
}

// siteFlags choose the site of a command that prices something.
type siteFlags struct {
	name   string
	server serverFlag
}

func (f *siteFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "site", "", "the `SITE`: "+strings.Join(builtin.IDs(), ", ")+", another of the portal's, or the path of a site file")
	f.server.register(cmd)
}

// chosenSite is a site that is at hand, or else the portal to ask about it.
type chosenSite struct {
	source source
	local  *site.Site
	portal remote
	id     string
}

// choose reads a site file itself. It leaves an id to the portal if one is named, and only otherwise takes it for a built-in site.
// An id that is not built in is left to this machine's service.
func (f *siteFlags) choose() (chosenSite, error) {
	id := strings.ToLower(f.name)
	builtIn := slices.Contains(builtin.IDs(), id)
	canAsk := f.server.isSet() || !builtIn && hasUsualSocket()
	if !canAsk || !builtIn && isPath(f.name) {
		return localSite(f.name)
	}
	portal, err := f.server.remoteOrSocket()
	if err != nil {
		return chosenSite{}, err
	}
	portal.hidesSocket = portal.hidesSocket && !builtIn
	return chosenSite{source: portal.source(), portal: portal, id: id}, nil
}

// localSite reads a built-in site or a site file.
func localSite(name string) (chosenSite, error) {
	id := strings.ToLower(name)
	if slices.Contains(builtin.IDs(), id) {
		s, err := builtin.Load(id)
		return chosenSite{source: source{Kind: fromProgram}, local: s}, err
	}
	s, err := sitefile.Load(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return chosenSite{}, fmt.Errorf("there is no site %s: %s", job.Quote(name), siteChoices())
	case err != nil:
		return chosenSite{}, fmt.Errorf("the site file %s cannot be used:\n%w", job.Quote(name), err)
	}
	return chosenSite{source: source{fromFile, name}, local: s}, nil
}

// isPath reports whether a name is that of a file, or has what no site's id has.
func isPath(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir() || strings.ContainsAny(name, "./")
}

func siteChoices() string {
	return "give " + job.List(append(builtin.IDs(), "the path of a site file"), "or")
}

func builtinSites() []*site.Site {
	var sites []*site.Site
	for _, id := range builtin.IDs() {
		s, err := builtin.Load(id)
		if err == nil {
			sites = append(sites, s)
		}
	}
	return sites
}
