package ledger

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

// The limits of one upload.
const (
	largestUpload = form.LargestUpload
	mostFiles     = 1000
	// mostProblems is how many are listed. The rest are counted.
	mostProblems = 1000
)

// previewField is in the address and not the form, since the files are read as they arrive.
const previewField = "preview"

var tooLarge = "An upload may be " + largestUpload.String() + " at most. Compress the files with gzip, send fewer at a time, or use portal usage import."

// upload is what became of the files of one request.
type upload struct {
	*usage.Importing
	preview          bool
	files            []uploadedFile
	listed, unlisted int
	// fault is why it stopped early.
	fault string
}

type uploadedFile struct {
	name string
	// fault is one of the file as a whole.
	fault    string
	problems []usage.Diagnostic
}

// Upload imports each file as it is read, so a large one is kept neither in memory nor on disk.
func (p Pages) Upload(w http.ResponseWriter, r *http.Request) {
	visit := ui.VisitOf(r.Context())
	u, status := &upload{preview: r.URL.Query().Has(previewField)}, http.StatusOK
	visit.Unchanged = u.preview
	in := usage.Import{Site: visit.Site.ID, By: visit.Person, Preview: u.preview, Diagnostic: u.note}
	var err error
	if in.IsProject, err = p.Projects.IsProject(r.Context(), ui.Viewer(r.Context()), in.Site); err == nil {
		u.Importing, err = p.Ledger.Begin(in)
	}
	if err != nil {
		ui.Fail(w, r, err)
		return
	}
	err = u.receive(w, r)
	if err := u.Finish(r.Context()); err != nil {
		ui.Fail(w, r, err)
		return
	}
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	refusal, refused := errors.AsType[uploadError](err)
	switch {
	case overLimit:
		status, u.fault = http.StatusRequestEntityTooLarge, tooLarge
	case refused:
		status, u.fault = http.StatusBadRequest, string(refusal)
	case err != nil:
		ui.VisitOf(r.Context()).Log.ErrorContext(r.Context(), "an upload stopped", "error", err)
		status, u.fault = http.StatusInternalServerError, "The import stopped, and the portal has logged why. "+sendAgain
		if postgres.Unreachable(err) {
			status, u.fault = http.StatusServiceUnavailable, "The import stopped because the database does not answer. "+sendAgain
		}
	}
	// The result is shown even if the database has gone since.
	imports, err := p.Ledger.Imports(r.Context(), visit.Viewer, in.Site)
	if err != nil {
		visit.Log.WarnContext(r.Context(), "could not list the imports", "error", err)
	}
	ui.Render(w, r, status, importsPage(u, pageOfImports(r, imports)))
}

// uploadError is a fault of the request, in whole sentences.
type uploadError string

func (f uploadError) Error() string { return string(f) }

const (
	sendAgain = "Send the same files again: only what is missing will be added."

	errNoFile = uploadError("Choose a file to import.")
	errCutOff = uploadError("The upload was cut off. " + sendAgain)
)

func (u *upload) receive(w http.ResponseWriter, r *http.Request) error {
	if r.ContentLength > int64(largestUpload) {
		return &http.MaxBytesError{Limit: int64(largestUpload)}
	}
	r.Body = http.MaxBytesReader(w, r.Body, int64(largestUpload))
	parts, err := r.MultipartReader()
	if err != nil {
		return errNoFile
	}
	for {
		switch part, err := parts.NextPart(); {
		case err == io.EOF && u.files == nil: // A wrapped EOF is a form that was cut off.
			return errNoFile
		case err == io.EOF:
			return nil
		case err != nil:
			return errors.Join(errCutOff, err)
		case part.FileName() == "":
		case len(u.files) == mostFiles:
			return uploadError("An upload may hold " + job.Count(mostFiles, "file") + " at most. Send the rest in another.")
		default:
			if err := u.importFile(r.Context(), part); err != nil {
				return err
			}
		}
	}
}

func (u *upload) importFile(ctx context.Context, part *multipart.Part) (err error) {
	u.files = append(u.files, uploadedFile{name: part.FileName()})
	body := &arriving{Reader: part}
	_, err = u.File(ctx, part.FileName(), body)
	if _, inFile := errors.AsType[record.FileError](err); inFile && body.err == nil {
		u.files[len(u.files)-1].fault, err = err.Error(), nil
	}
	return cmp.Or(body.err, err)
}

func (u *upload) note(problem usage.Diagnostic) {
	if u.listed == mostProblems {
		u.unlisted++
		return
	}
	file := &u.files[len(u.files)-1]
	u.listed, file.problems = u.listed+1, append(file.problems, problem)
}

// arriving tells a failure of the upload from a fault in the file.
type arriving struct {
	io.Reader
	err error
}

func (a *arriving) Read(p []byte) (int, error) {
	n, err := a.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		a.err = errors.Join(errCutOff, err)
		return n, a.err
	}
	return n, err
}

// tone is good only if every row went in.
func (u *upload) tone() ui.Tone {
	failed := len(u.Held)
	for _, f := range u.files {
		if f.fault != "" {
			failed++
		}
	}
	switch {
	case u.Imported+u.Duplicates == 0 && failed+u.RejectedRows > 0:
		return ui.Bad
	case u.fault != "" || failed+u.RejectedRows+u.Disagreements > 0:
		return ui.Warn
	}
	return ui.Good
}
