package submit

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/account/submission"
	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/ui"
)

const (
	// browserCookie holds the secret with which this browser's kept forms are encrypted.
	browserCookie ui.Cookie = "kept_secret"
	// waitingCookie holds the id of the latest, for a sign-in that has lost its way there, as by a forgotten password.
	waitingCookie ui.Cookie = "kept_form"

	// largestKept has room for a spreadsheet's preview, which carries its file as text.
	largestKept = 4 * job.MiB
)

// keptForm is a form that waits for its person to sign in.
type keptForm struct {
	// Action is where it was sent, and Page where it was sent from.
	Action, Page string
	Outline      outline
	// Values is nil where there was no typing that may be kept.
	Values    url.Values
	Multipart bool
	// Files holds the names of those that came with each field. Their content is not kept.
	Files url.Values
}

// TypedByAnother reports whether a request is a form that was drawn for someone other than the visit's person.
func TypedByAnother(r *http.Request) bool {
	sent, read := r.Context().Value(sentKey{}).(*sentForm)
	return read && sent.key.typist() != "" && sent.key.typist() != ui.VisitOf(r.Context()).Typist
}

// Keep stores a form whose person is not signed in, and returns the address at which they can go on with it.
// It stores only a form that the portal drew for someone, so a visitor can store nothing. For other requests the address is empty.
func (f Forms) Keep(w http.ResponseWriter, r *http.Request) (address string, err error) {
	ui.VisitOf(r.Context()).Unchanged = true
	sent, read := r.Context().Value(sentKey{}).(*sentForm)
	if !read && r.Method == http.MethodPost {
		sent, err = f.read(w, r)
	}
	if errors.Is(err, errCutOff) {
		return "", nil
	}
	switch {
	case sent == nil || err != nil:
		return "", err
	case builderPath.MatchString(r.URL.Path) && sent.whole:
		// The builder's address holds its whole form.
		return r.URL.Path + "?" + sent.values.Encode(), nil
	case sent.key.typist() == "":
		return "", nil
	}
	return f.store(w, r, sent)
}

func (f Forms) store(w http.ResponseWriter, r *http.Request, sent *sentForm) (address string, err error) {
	ctx := r.Context()
	personID, err := f.Store.PersonOf(ctx, sent.key.typist())
	if err != nil || personID == 0 {
		return "", err
	}
	secret := cmp.Or(browserCookie.Get(r), rand.Text())
	id := keptID(secret, sent.key)
	sealed, err := submission.Seal(sent.toKeep(r), []byte(secret+id))
	if err == nil {
		err = f.Store.Keep(ctx, id, personID, sealed)
	}
	if err != nil {
		return "", err
	}
	browserCookie.Set(w, r, secret, submission.KeptLife)
	waitingCookie.Set(w, r, id, submission.KeptLife)
	if !sent.whole {
		// A browser shows no reply until it has sent everything.
		_, _ = io.CopyN(io.Discard, r.Body, int64(largestUpload))
	}
	return link.KeptForms + id, nil
}

func keptID(secret string, k key) string {
	sum := sha256.Sum256([]byte(secret + " " + string(k)))
	return hex.EncodeToString(sum[:16])
}

func (s *sentForm) toKeep(r *http.Request) keptForm {
	kept := keptForm{
		Action: r.URL.RequestURI(), Page: cmp.Or(ui.VisitOf(r.Context()).Address, link.Home),
		Outline: readOutline(s.values.Get(outlineField)), Multipart: s.multipart, Files: url.Values{},
	}
	cutShort := !s.whole && len(s.files) == 0
	if len(kept.Outline.Controls) == 0 || kept.Outline.hasPassword() || cutShort || s.textSize() > largestKept {
		return keptForm{Page: kept.Page}
	}
	kept.Values = s.values
	for _, file := range s.files {
		kept.Files.Add(file.field, file.name)
	}
	return kept
}

func (s *sentForm) textSize() job.Size {
	size := 0
	for name, values := range s.values {
		size += len(name) + len(strings.Join(values, " "))
	}
	for _, file := range s.files {
		size += len(file.field) + len(file.name)
	}
	return job.Size(size)
}

func (f Forms) forgetKept(r *http.Request, sent *sentForm) {
	secret := browserCookie.Get(r)
	if secret != "" {
		tidy(r, func(ctx context.Context) error { return f.Store.Forget(ctx, keptID(secret, sent.key)) })
	}
}

// Waiting returns the address of a form that this browser sent while signed out and has not yet gone back to, if there is one.
func Waiting(r *http.Request) string {
	id := waitingCookie.Get(r)
	if id == "" {
		return ""
	}
	return link.KeptForms + url.PathEscape(id)
}

// Resume shows a kept form to the person who typed it, in the browser that sent it. Only their own click sends it on.
func (f Forms) Resume(w http.ResponseWriter, r *http.Request) {
	id := chi.URLParam(r, "form")
	var sealed submission.Sealed
	if _, err := hex.DecodeString(id); err == nil {
		if sealed, err = f.Store.Kept(r.Context(), id, ui.VisitOf(r.Context()).Person.ID); err != nil {
			ui.Fail(w, r, err)
			return
		}
	}
	waitingCookie.Clear(w, r)
	kept, opened := submission.Open[keptForm](sealed, []byte(browserCookie.Get(r)+id))
	switch {
	case !opened:
		ui.Render(w, r, http.StatusOK, gonePage())
	case kept.Values == nil:
		ui.Render(w, r, http.StatusOK, notKeptPage(kept.Page))
	default:
		ui.Render(w, r, http.StatusOK, keptPage(kept))
	}
}
