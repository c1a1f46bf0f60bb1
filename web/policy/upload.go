package policy

import (
	"errors"
	"mime/multipart"
	"net/http"
	"strings"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
	"gpuportal/web/link"
	"gpuportal/web/policy/frame"
	"gpuportal/web/ui"
)

const (
	filesField    = "files"
	largestUpload = 32 * job.MiB
)

// uploaded reads a form, and returns the files that came with it.
func uploaded(w http.ResponseWriter, r *http.Request) ([]*multipart.FileHeader, error) {
	r.Body = http.MaxBytesReader(w, r.Body, int64(largestUpload))
	err := r.ParseMultipartForm(int64(largestUpload)) //nolint:gosec // The body is bounded on the line above.
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errcode.Refuse(filesField, "the files are larger than the portal's limit of %s", largestUpload)
	}
	if r.MultipartForm == nil {
		return nil, nil
	}
	return r.MultipartForm.File[filesField], nil
}

// readSiteFile returns sitefile.Faults for a bad file.
func readSiteFile(files []*multipart.FileHeader) (*site.Site, error) {
	if len(files) != 1 {
		return nil, errcode.Refuse(filesField, "choose one site file")
	}
	file, err := files[0].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return sitefile.Read(file)
}

func readConfiguration(uploads []*multipart.FileHeader, factors setting.FactorChoice) (setting.Import, error) {
	if len(uploads) == 0 {
		return setting.Import{}, errcode.Refuse(filesField, "choose the scheduler's files")
	}
	files := make([]config.File, len(uploads))
	for i, upload := range uploads {
		content, err := upload.Open()
		if err != nil {
			return setting.Import{}, err
		}
		defer content.Close()
		files[i] = config.File{Name: upload.Filename, Content: content}
	}
	made, err := config.SiteWith(files, factors)
	if fault, bad := errors.AsType[config.Fault](err); bad {
		return setting.Import{}, errcode.Refuse(filesField, "nothing was made: %s", strings.TrimSuffix(fault.Error(), "."))
	} else if err != nil {
		return setting.Import{}, err
	}
	return *made, nil
}

// Load makes an uploaded site file the draft.
func (p Pages) Load(w http.ResponseWriter, r *http.Request) {
	id := frame.DraftOf(r).Site.ID
	files, err := uploaded(w, r)
	var loaded *site.Site
	if err == nil {
		loaded, err = readSiteFile(files)
	}
	if err == nil {
		err = p.Drafts.Load(r.Context(), frame.Person(r), id, loaded)
	}
	if err != nil {
		p.showReview(w, r, err)
		return
	}
	ui.Done(w, r, link.Review(id), "The file is loaded. Nothing changes for users until you publish.")
}
