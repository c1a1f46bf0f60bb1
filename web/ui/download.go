package ui

import (
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"

	"gpuportal/internal/table"
	"gpuportal/web/link"
)

// WantsFile reports whether the address of a list asks for it as a file, as the links that Downloads draws do.
// The page's own handler then answers with SendList, so the file has the page's guard and filters.
func WantsFile(r *http.Request) bool {
	return r.Method != http.MethodPost && r.URL.Query().Has(link.KeyFormat)
}

// WantsList is WantsFile for the list that link.Named chose.
func WantsList(r *http.Request, list string) bool {
	return WantsFile(r) && r.URL.Query().Get(link.KeyList) == list
}

// RenderOrSend answers with the page of a list, or with its file if that is asked for.
func RenderOrSend(w http.ResponseWriter, r *http.Request, page templ.Component, file table.Table) {
	if WantsFile(r) {
		SendList(w, r, file)
	} else {
		Render(w, r, http.StatusOK, page)
	}
}

// SendList answers a request that WantsFile. The file is named after the site, if the page is about one, and the table.
func SendList(w http.ResponseWriter, r *http.Request, t table.Table) {
	SendListAs(w, r, strings.ToLower(t.Name), t)
}

// SendListAs is SendList with another name in place of the table's.
func SendListAs(w http.ResponseWriter, r *http.Request, name string, t table.Table) {
	format, err := table.ParseFormat(r.URL.Query().Get(link.KeyFormat))
	if err != nil {
		Refuse(w, r, http.StatusBadRequest, "No such format", "A list can be downloaded with format=csv or format=xlsx.")
		return
	}
	visit := VisitOf(r.Context())
	if visit.Site != nil {
		name = visit.Site.ID + "_" + name
	}
	SendTable(w, r, name, format, t)
}

// SendTable replies with a table as a file to save. The name, which has no extension, may hold users' text.
func SendTable(w http.ResponseWriter, r *http.Request, name string, format table.Format, t table.Table) {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, name)
	VisitOf(r.Context()).AllowTime()
	file := &download{reply: w, name: name + "." + string(format), format: format}
	err := t.Write(file, format)
	switch {
	case err == nil:
	case !file.begun:
		Fail(w, r, err)
	default:
		VisitOf(r.Context()).Log.WarnContext(r.Context(), "a download was cut off", "path", r.URL.Path, "error", err)
		// A file that merely stopped would pass for a whole one.
		panic(http.ErrAbortHandler)
	}
}

// download makes the reply a file at its first byte, so that a read that fails before then still gets a page.
type download struct {
	reply  http.ResponseWriter
	name   string
	format table.Format
	begun  bool
}

// Write gives up on a download that has stalled, since it may hold a database connection.
func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		Attach(d.reply, d.name, d.format.MediaType())
		d.begun = true
	}
	_ = http.NewResponseController(d.reply).SetWriteDeadline(time.Now().Add(time.Minute)) // Without one, it just waits.
	return d.reply.Write(p)
}
