package awards

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/membership"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

const (
	formLoad = "load"

	fieldFile     allocation.Field = "file"
	fieldDates    allocation.Field = "dates"
	fieldDecimals allocation.Field = "decimals"
	fieldAward    allocation.Field = "award"
	fieldOnly     allocation.Field = "only"
	fieldExcept   allocation.Field = "except"
	// A preview carries its file, so the server keeps nothing between the two steps.
	fieldContent allocation.Field = "content"
	fieldName    allocation.Field = "filename"

	// largestForm holds a file that was previewed, and one that replaces it.
	largestForm = 3 * membership.MaxSize
)

// Template sends an empty spreadsheet with the right headings.
func Template(w http.ResponseWriter, r *http.Request) {
	name, kind, write := "projects.csv", "text/csv; charset=utf-8", sheet.WriteCSVTemplate
	if r.URL.Query().Get("format") == "xlsx" {
		name, kind, write = "projects.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", sheet.WriteXLSXTemplate
	}
	var content bytes.Buffer
	if ui.Failed(w, r, write(&content)) {
		return
	}
	ui.Attach(w, name, kind)
	_, _ = content.WriteTo(w)
}

// loadFile is what was read of a spreadsheet, or of a listing of accounts or groups.
type loadFile struct {
	sheet.Sheet
	// kind is empty unless it is a listing.
	kind    membership.Kind
	leftOut []membership.LeftOut
}

// Upload shows the form that takes a file.
func Upload(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, loadPage(form.New(formLoad, nil), nil, loadFile{}))
}

// Load previews a file or, once its preview is confirmed, loads it.
func (p Pages) Load(w http.ResponseWriter, r *http.Request) {
	f, content, err := readUpload(w, r)
	var listing membership.Listing
	if err == nil {
		listing, err = membership.Read(content, ui.VisitOf(r.Context()).Site)
	}
	read := loadFile{kind: listing.Kind}
	if errors.Is(err, membership.ErrNoListing) {
		options := sheet.Options{Dates: sheet.Convention(f.Text(fieldDates)), Decimals: sheet.Convention(f.Text(fieldDecimals)), Award: f.Text(fieldAward)}
		read.Sheet, err = sheet.Read(content, ui.VisitOf(r.Context()).Site, options)
	}
	switch {
	case err != nil && read.AwardChoices != nil:
		f.Fault(fieldAward, err)
	case err != nil:
		f.Fault(fieldFile, err)
		f.Set(fieldContent, "")
	case read.kind != "":
		if read, err = p.choose(r.Context(), f, listing); ui.Failed(w, r, err) {
			return
		}
	}
	if !f.OK() {
		ui.Render(w, r, f.Status(), loadPage(f, nil, read))
	} else if plan, pending := p.previewOrLoad(w, r, f, read.Rows); pending {
		ui.Render(w, r, f.Status(), loadPage(f, plan, read))
	}
}

// choose returns the rows that the form takes of a listing. What is wrong with the choice goes into the form.
func (p Pages) choose(ctx context.Context, f *form.Form, listing membership.Listing) (chosen loadFile, err error) {
	chosen.kind, chosen.Notes = listing.Kind, listing.Notes
	choice := membership.Choice{Only: patterns(f, fieldOnly), Except: patterns(f, fieldExcept)}
	chosen.Rows, chosen.leftOut, err = p.Projects.ListedRows(ctx, ui.Viewer(ctx), ui.VisitOf(ctx).Site.ID, listing, choice)
	if _, refused := errors.AsType[*errcode.Error](err); refused {
		f.Fault(fieldOnly, err)
		return chosen, nil
	}
	return chosen, err
}

func patterns(f *form.Form, field allocation.Field) membership.Patterns {
	parsed, err := membership.ParsePatterns(f.Text(field))
	if err != nil {
		f.Fault(field, err)
	}
	return parsed
}

// readUpload returns the file that was chosen, or else the one that was previewed. There is a form even with an error.
func readUpload(w http.ResponseWriter, r *http.Request) (*form.Form, []byte, error) {
	r.Body = http.MaxBytesReader(w, r.Body, int64(largestForm))
	err := r.ParseMultipartForm(int64(largestForm)) //nolint:gosec // The body is bounded on the line above.
	f := form.Of(formLoad, r.PostForm)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return f, nil, membership.ErrTooLarge
	}
	file, about, err := r.FormFile(string(fieldFile))
	if err != nil {
		content, err := base64.StdEncoding.DecodeString(f.Text(fieldContent))
		if err != nil || len(content) == 0 {
			return f, nil, errors.New("choose a file")
		}
		return f, content, nil
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	f.Set(fieldContent, base64.StdEncoding.EncodeToString(content))
	f.Set(fieldName, job.Quote(about.Filename))
	// A new file has had no preview.
	f.Set(fieldConfirm, "")
	return f, content, err
}
