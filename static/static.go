// Package static embeds the pages' style sheet, scripts and icon, and serves each under an address that changes with it.
package static

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed css/*.css js/*.js vendor/*.js icon.svg
var files embed.FS

// Asset is one file as a browser gets it.
type Asset string

// The assets.
const (
	Styles  Asset = "portal.css"
	Scripts Asset = "portal.js"
	Icon    Asset = "icon.svg"
)

type bundle struct {
	content []byte
	version string
}

var bundles = sync.OnceValue(func() map[Asset]bundle {
	return map[Asset]bundle{Styles: join("css/*.css"), Scripts: join("vendor/*.js", "js/*.js"), Icon: join("icon.svg")}
})

// join puts embedded files together in the order of their names. Reading them cannot fail.
func join(patterns ...string) bundle {
	var content []byte
	for _, pattern := range patterns {
		names, _ := fs.Glob(files, pattern)
		for _, name := range names {
			data, _ := files.ReadFile(name)
			content = append(content, data...)
			content = append(content, '\n')
		}
	}
	sum := sha256.Sum256(content)
	return bundle{content, hex.EncodeToString(sum[:6])}
}

// URL returns the asset's address.
func (a Asset) URL() string { return "/static/" + string(a) + "?v=" + bundles()[a].version }

// Serve answers for the addresses that URL gives.
func Serve(w http.ResponseWriter, r *http.Request) {
	name := path.Base(r.URL.Path)
	b, found := bundles()[Asset(name)]
	if !found {
		http.NotFound(w, r)
		return
	}
	// While servers are being upgraded one by one, an old one must not fill the new address for a year.
	w.Header().Set("Cache-Control", "no-cache")
	if r.URL.Query().Get("v") == b.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(b.content))
}
