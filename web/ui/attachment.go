package ui

import (
	"io"
	"mime"
	"net/http"
)

// Attach makes the reply a file for the browser to save.
func Attach(w http.ResponseWriter, name, mediaType string) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// SendScript replies with a batch script to save.
func SendScript(w http.ResponseWriter, name, script string) {
	Attach(w, name, "text/x-shellscript; charset=utf-8")
	_, _ = io.WriteString(w, script)
}
