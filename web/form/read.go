package form

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/web/ui"
)

const (
	// LargestText is the most that any form without files may take.
	LargestText = 256 * job.KiB
	// LargestUpload is the most that accounting files may take at a time.
	LargestUpload = 2 * job.GiB
	small         = 64 * job.KiB
)

// Small reads a form of a few fields before its handler runs, and refuses a larger one.
func Small(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if Parse(w, r, small) {
			next.ServeHTTP(w, r)
		}
	})
}

// Parse reads a form of up to some size and reports true, or answers the request.
func Parse(w http.ResponseWriter, r *http.Request, largest job.Size) bool {
	r.Body = http.MaxBytesReader(w, r.Body, int64(largest))
	err := r.ParseForm()
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		ui.Refuse(w, r, http.StatusRequestEntityTooLarge, "Too much text", "This form takes up to "+largest.String()+", so nothing was changed.")
	} else if err != nil {
		ui.Refuse(w, r, http.StatusBadRequest, "Could not be read", "The form or its address did not arrive whole, so nothing was changed.")
	}
	return err == nil
}

// ID reads an id from an address or a form. Anything else gives one that no row has.
func ID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// Chosen reads the fields that NewPassword draws.
func Chosen(r *http.Request) account.NewPassword {
	return account.NewPassword{Password: r.PostForm.Get("password"), Again: r.PostForm.Get("again")}
}

// When words a moment in UTC, since an account belongs to no site's zone.
func When(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.UTC().Format("2 Jan 2006 15:04 MST")
}
