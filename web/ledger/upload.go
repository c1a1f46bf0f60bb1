package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"

	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/usage"
	"gpuportal/web/ui"
)

// The limits of one upload.
const (
	largestUpload = 2 * job.GiB
	mostFiles     = 1000
	// mostProblems is how many are listed. The rest are counted.
	mostProblems = 1000
)

var tooLarge = "An upload may be " + largestUpload.String() + " at most. Compress the files with gzip, send fewer at a time, or use portal usage import."

// upload is what became of the files of one request.
type upload struct {
	usage.Report
	files            []uploadedFile
	listed, unlisted int
	others           otherServers
	// fault is why it stopped early.
	fault string
}

type uploadedFile struct {
	name string
	usage.Report
	// fault is one of the file as a whole.
	fault    string
	problems []usage.Diagnostic
}

// Import shows the form.
func (p Pages) Import(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, importPage(nil))
}

// Upload imports each file as it is read, so a large one is kept neither in memory nor on disk.
func (p Pages) Upload(w http.ResponseWriter, r *http.Request) {
	u, status := &upload{}, http.StatusOK
	err := p.receive(w, r, u)
	// What went in stays in, even if the browser has gone.
	if err := p.record(context.WithoutCancel(r.Context()), u); err != nil {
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
	ui.Render(w, r, status, importPage(u))
}

// uploadError is a fault of the request, in whole sentences.
type uploadError string

func (f uploadError) Error() string { return string(f) }

const (
	sendAgain = "Send the same files again: only what is missing will be added."

	errNoFile = uploadError("Choose a file to import.")
	errCutOff = uploadError("The upload was cut off. " + sendAgain)
)

func (p Pages) receive(w http.ResponseWriter, r *http.Request, u *upload) error {
	if r.ContentLength > int64(largestUpload) {
		return &http.MaxBytesError{Limit: int64(largestUpload)}
	}
	r.Body = http.MaxBytesReader(w, r.Body, int64(largestUpload))
	parts, err := r.MultipartReader()
	if err != nil {
		return errNoFile
	}
	in := usage.Import{Site: ui.VisitOf(r.Context()).Site.ID, OtherServer: u.others.take}
	if in.IsProject, err = p.Projects.IsProject(r.Context(), ui.Viewer(r.Context()), in.Site); err != nil {
		return err
	}
	for {
		switch part, err := parts.NextPart(); {
		case err == io.EOF && u.files == nil: // A wrapped EOF is a form that was cut off.
			return errNoFile
		case err == io.EOF:
			return nil
		case err != nil:
			return errors.Join(errCutOff, err)
		case part.FormName() == ownServerField:
			if err := u.others.vouchFor(part); err != nil {
				return errors.Join(errCutOff, err)
			}
		case part.FileName() == "":
		case len(u.files) == mostFiles:
			return uploadError("An upload may hold " + job.Count(mostFiles, "file") + " at most. Send the rest in another.")
		default:
			if err := p.importFile(r.Context(), in, part, u); err != nil {
				return err
			}
		}
	}
}

func (p Pages) importFile(ctx context.Context, in usage.Import, part *multipart.Part, u *upload) (err error) {
	file := uploadedFile{name: part.FileName()}
	in.Diagnostic = func(problem usage.Diagnostic) {
		if u.listed == mostProblems {
			u.unlisted++
		} else {
			u.listed, file.problems = u.listed+1, append(file.problems, problem)
		}
	}
	body := &arriving{Reader: part}
	file.Report, err = p.Ledger.ImportFile(ctx, in, body)
	if _, inFile := errors.AsType[record.FileError](err); inFile && body.err == nil {
		file.fault, err = err.Error(), nil
	}
	u.Add(file.Report)
	u.files = append(u.files, file)
	return cmp.Or(body.err, err)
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

func (p Pages) record(ctx context.Context, u *upload) error {
	if u.Imported+u.Filled == 0 {
		return nil
	}
	visit := ui.VisitOf(ctx)
	from := job.Count(len(u.files), "file")
	if len(u.files) == 1 {
		from = job.Quote(u.files[0].name)
	}
	summary := fmt.Sprintf("Imported %s from %s", job.Count(u.Imported, "run"), from)
	return p.Ledger.RecordImport(ctx, visit.Person, visit.Site.ID, summary, visit.Now)
}

// tone is good only if every row went in.
func (u *upload) tone() ui.Tone {
	failed := len(u.others.leftOut)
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
