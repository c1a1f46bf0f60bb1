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

// WriteFilter writes the cli_filter.lua that asks the service at a socket about a site's jobs.
func WriteFilter(out io.Writer, siteID, socket string) error {
	filter, err := template.New("filter").Funcs(template.FuncMap{"lua": luaString}).Parse(filterText)
	if err != nil {
		return err
	}
	return filter.Execute(out, struct {
		Socket, Address, NoValue string
		Sent                     []string
		Seconds                  float64
	}{
		Socket: socket, Address: "http://localhost" + filterRoute + url.PathEscape(siteID),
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
