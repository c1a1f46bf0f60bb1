package submit

import (
	"bytes"
	"html"
	"net/http"
	"regexp"
	"strings"

	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// Stamp adds the hidden fields to each form that a page posts. It comes before Once, so that a page which is sent again has new keys.
func (f Forms) Stamp(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(&stamper{ResponseWriter: w, visit: ui.VisitOf(r.Context()), closed: f.Closed}, r)
	})
}

type stamper struct {
	http.ResponseWriter
	visit  *ui.Visit
	closed bool
}

// Unwrap lets a handler reach the connection's deadlines.
func (s *stamper) Unwrap() http.ResponseWriter { return s.ResponseWriter }

// Write is given a page whole, as ui.Render sends it. Users' text cannot pass for a tag, because templates escape it.
func (s *stamper) Write(page []byte) (int, error) {
	if !strings.HasPrefix(s.Header().Get("Content-Type"), "text/html") {
		return s.ResponseWriter.Write(page)
	}
	written := 0
	for at := 0; ; {
		start := bytes.Index(page[at:], []byte("<form "))
		if start < 0 {
			n, err := s.ResponseWriter.Write(page[written:])
			return written + n, err
		}
		start += at
		at = start + 1 + max(0, bytes.IndexByte(page[start:], '>'))
		if !s.needsKey(page[start:at]) {
			continue
		}
		// The fields go first, so that an upload's key arrives before its files.
		stamped := append(bytes.Clone(page[written:at]), s.fields(page, start)...)
		if _, err := s.ResponseWriter.Write(stamped); err != nil { //nolint:gosec // The fields are escaped.
			return written, err
		}
		written = at
	}
}

var actionPath = regexp.MustCompile(` action="([^"?#]*)`)

func (s *stamper) needsKey(tag []byte) bool {
	if !bytes.Contains(tag, []byte(` method="post"`)) || bytes.Contains(tag, []byte(" data-has-key")) {
		return false
	}
	action := actionPath.FindSubmatch(tag)
	return action == nil || !builderPath.Match(action[1]) && (s.closed || !checkerPath.Match(action[1]))
}

// fields are those of the form that begins at start.
func (s *stamper) fields(page []byte, start int) string {
	fields := hidden(form.KeyField, string(newKey(s.visit.Typist)))
	if s.visit.Typist == "" {
		return fields
	}
	drawn, _, _ := bytes.Cut(page[start:], []byte("</form>"))
	described := outlineOf(page, drawn)
	if len(described.Controls) == 0 {
		return fields
	}
	return fields + hidden(outlineField, described.String())
}

func hidden(name, value string) string {
	return `<input type="hidden" name="` + name + `" value="` + html.EscapeString(value) + `">`
}
