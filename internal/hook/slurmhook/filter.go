// Package slurmhook holds the filter that sbatch runs, and the service on the login node that asks the portal for it.
//
// Every user can read the filter, so the service holds the token, and learns from the kernel who is calling.
package slurmhook

import (
	_ "embed"
	"fmt"
	"io"
	"net/url"
	"strings"
	"text/template"
	"time"

	"gpuportal/internal/scheduler/slurm"
)

// FilterTime is the longest that the filter holds up a job.
const FilterTime = 2 * time.Second

//go:embed cli_filter.lua
var filterText string

// Filter says whom a cli_filter.lua asks about which jobs.
type Filter struct {
	Site, Socket string
	// Cluster is needed only at a site that has several.
	Cluster string
}

// Write writes the cli_filter.lua.
func (f Filter) Write(out io.Writer) error {
	address := url.URL{Scheme: "http", Host: "localhost", Path: filterRoute + f.Site}
	if f.Cluster != "" {
		address.RawQuery = url.Values{"cluster": {f.Cluster}}.Encode()
	}
	filter, err := template.New("filter").Funcs(template.FuncMap{"lua": luaString}).Parse(filterText)
	if err != nil {
		return err
	}
	return filter.Execute(out, struct {
		Socket, Address, NoValue string
		Sent                     []string
		Seconds                  float64
	}{
		Socket: f.Socket, Address: address.String(),
		NoValue: slurm.NoValue, Sent: slurm.FilterValues(), Seconds: FilterTime.Seconds(),
	})
}

// luaString quotes text with decimal escapes, which are the only ones that Lua 5.1 has for any byte.
func luaString(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03d`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
