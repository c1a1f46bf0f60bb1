package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
	"gpuportal/internal/usage"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

type uploadInput struct {
	AtSite
	Name    string `query:"name" default:"upload" maxLength:"255" doc:"The file's name, for the record."`
	Preview bool   `query:"preview" doc:"Report what the import would do, and change nothing."`

	size int64
	file io.Reader
}

// Resolve takes the body unread, since the file is imported as it arrives.
func (in *uploadInput) Resolve(ctx huma.Context) []error {
	r, w := humachi.Unwrap(ctx)
	in.size, in.file = r.ContentLength, http.MaxBytesReader(w, r.Body, int64(form.LargestUpload))
	return nil
}

type uploadReceipt struct {
	Import int `json:"import,omitempty" doc:"Its number. A preview has none."`
	ImportReport
	Unmatched int             `json:"unmatched" doc:"The new runs that have no project or no price."`
	Problems  []uploadProblem `json:"problems" doc:"The first 1,000, in order of line."`
}

type uploadProblem struct {
	Kind    usage.DiagnosticKind `json:"kind" enum:"rejected_row,disagreement,notice"`
	Line    int                  `json:"line"`
	Message string               `json:"message"`
}

const mostUploadProblems = 1000

func (a stored) addUpload(write section) {
	serve(write, a.overLedger(huma.Operation{
		OperationID: "import-file",
		Method:      http.MethodPost,
		Path:        importsPath,
		Summary:     "Import an accounting file, or preview its import",
		Description: "For admins. The body is a PBS accounting log or the output of sacct, plain or compressed with gzip, of up to " +
			form.LargestUpload.String() + ". A run is charged once, however often it is sent.",
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		}},
	}), opening(a.administered, a.importFile))
}

func (a stored) importFile(ctx context.Context, in *uploadInput, s *site.Site) (uploadReceipt, error) {
	errTooLarge := problemOf(http.StatusRequestEntityTooLarge, "The file is over the portal's limit of "+form.LargestUpload.String()+". Compress it with gzip.")
	if in.size > int64(form.LargestUpload) {
		return uploadReceipt{}, errTooLarge
	}
	isProject, err := a.Projects.IsProject(ctx, viewer(ctx), s.ID)
	if err != nil {
		return uploadReceipt{}, err
	}
	problems := []uploadProblem{}
	note := func(p usage.Diagnostic) {
		if len(problems) < mostUploadProblems {
			problems = append(problems, uploadProblem(p))
		}
	}
	importing, err := a.Ledger.Begin(usage.Import{Site: s.ID, By: caller(ctx), Preview: in.Preview, IsProject: isProject, Diagnostic: note})
	if err != nil {
		return uploadReceipt{}, err
	}
	report, err := importing.File(ctx, in.Name, in.file)
	if err := importing.Finish(ctx); err != nil {
		return uploadReceipt{}, err
	}
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	_, inFile := errors.AsType[record.FileError](err)
	switch {
	case overLimit:
		return uploadReceipt{}, errTooLarge
	case inFile && importing.Number != 0:
		return uploadReceipt{}, invalid(fmt.Sprintf("%s What came before that went in, as import %d.", ui.Sentence(err), importing.Number))
	case inFile:
		return uploadReceipt{}, invalid(ui.Sentence(err))
	}
	return uploadReceipt{importing.Number, importReportOf(report), report.Unmatched, problems}, err
}
