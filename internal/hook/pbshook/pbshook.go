// Package pbshook writes the hook with which a PBS server asks the portal about each job.
package pbshook

import (
	_ "embed"
	"io"
	"net/url"
	"strconv"
	"text/template"

	"gpuportal/internal/hook"
	"gpuportal/internal/scheduler/pbs/qmgr"
)

//go:embed hook.py
var source string

var script = template.Must(template.New("hook.py").Parse(source))

// blanks are what hook.py leaves open.
type blanks struct{ QuotedURL, UserHeader, Hook, Price string }

// Write writes the hook in Python. It posts to route, which is that of a site's submissions.
func Write(w io.Writer, route *url.URL) error {
	return script.Execute(w, blanks{
		// Python reads such a string as Go does.
		QuotedURL:  strconv.QuoteToASCII(route.String()),
		UserHeader: hook.UserHeader,
		Hook:       qmgr.OwnHook,
		Price:      qmgr.PriceResource,
	})
}
