package awards

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"

	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/job"
	"gpuportal/web/form"
	"gpuportal/web/ui"
)

const (
	formLoad = "load"

	fieldFile     allocation.Field = "file"
	fieldDates    allocation.Field = "dates"
	fieldDecimals allocation.Field = "decimals"
	fieldAward    allocation.Field = "award"
	// A preview carries its file, so the server keeps nothing between the two steps.
	fieldContent allocation.Field = "content"
	fieldName    allocation.Field = "filename"

	// largestForm holds a file that was previewed, and one that replaces it.
	largestForm = 3 * sheet.MaxSize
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

// Upload shows the form that takes a spreadsheet.
func Upload(w http.ResponseWriter, r *http.Request) {
	ui.Render(w, r, http.StatusOK, loadPage(form.New(formLoad, nil), nil, sheet.Sheet{}))
}

// Load previews a spreadsheet or, once its preview is confirmed, loads it.
func (p Pages) Load(w http.ResponseWriter, r *http.Request) {
	f, content, err := readUpload(w, r)
	var read sheet.Sheet
	if err == nil {
		options := sheet.Options{Dates: sheet.Convention(f.Text(fieldDates)), Decimals: sheet.Convention(f.Text(fieldDecimals)), Award: f.Text(fieldAward)}
		read, err = sheet.Read(content, ui.VisitOf(r.Context()).Site, options)
	}
	if err != nil {
		if read.AwardChoices != nil {
			f.Fault(fieldAward, err)
		} else {
			f.Fault(fieldFile, err)
			f.Set(fieldContent, "")
		}
		ui.Render(w, r, f.Status(), loadPage(f, nil, read))
		return
	}
	if plan, pending := p.previewOrLoad(w, r, f, read.Rows); pending {
		ui.Render(w, r, f.Status(), loadPage(f, plan, read))
	}
}

// readUpload returns the file that was chosen, or else the one that was previewed. There is a form even with an error.
func readUpload(w http.ResponseWriter, r *http.Request) (*form.Form, []byte, error) {
	r.Body = http.MaxBytesReader(w, r.Body, int64(largestForm))
	err := r.ParseMultipartForm(int64(largestForm)) //nolint:gosec // The body is bounded on the line above.
	f := form.Of(formLoad, r.PostForm)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return f, nil, fmt.Errorf("the file is larger than %s; split it", sheet.MaxSize)
	}
	file, about, err := r.FormFile(string(fieldFile))
	if err != nil {
		content, err := base64.StdEncoding.DecodeString(f.Text(fieldContent))
		if err != nil || len(content) == 0 {
			return f, nil, errors.New("choose a CSV or XLSX file")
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
