package submit

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"gpuportal/internal/job"
	"gpuportal/web/form"
)

const (
	// largestHeld covers every upload but a long accounting file, which is imported as it arrives and charges no run twice.
	largestHeld = 32 * job.MiB
	// largestUpload is the most that any route takes.
	largestUpload = 2 * job.GiB
)

// sentForm is what a request carries.
type sentForm struct {
	// key is empty for a request that no page of the portal's sent.
	key       key
	values    url.Values
	multipart bool
	files     []sentFile
	// whole is false for a body too large to hold. The values are then those at its start.
	whole bool
}

type sentFile struct {
	field, name string
	digest      []byte
}

var errCutOff = errors.New("the form did not arrive whole")

// read waits for the form, and leaves the body for the handler to read again.
func (f Forms) read(w http.ResponseWriter, r *http.Request) (*sentForm, error) {
	if r.ContentLength > int64(largestUpload) {
		return &sentForm{}, nil
	}
	var body bytes.Buffer
	rest := r.Body
	defer func() { r.Body = replacedBody{io.MultiReader(&body, rest), rest} }()
	readUpTo := func(limit job.Size) (*sentForm, error) {
		if _, err := body.ReadFrom(io.LimitReader(rest, int64(limit)+1-int64(body.Len()))); err != nil {
			return nil, errors.Join(errCutOff, err)
		}
		sent := parse(r.Header.Get("Content-Type"), body.Bytes())
		sent.whole = body.Len() <= int(limit)
		return sent, nil
	}
	sent, err := readUpTo(form.LargestText)
	if err != nil || sent.whole || !sent.multipart || sent.key == "" {
		return sent, err
	}
	// No guard has run yet, and a stranger must not take up memory or time.
	personID, err := f.Store.PersonOf(r.Context(), sent.key.typist())
	if err != nil || personID == 0 {
		return sent, err
	}
	f.AllowTime(w, r)
	if r.ContentLength > int64(largestHeld) {
		return sent, nil
	}
	return readUpTo(largestHeld)
}

type replacedBody struct {
	io.Reader
	io.Closer
}

// parse takes what it can. Refusing a malformed form is left to its handler.
func parse(contentType string, body []byte) *sentForm {
	sent := &sentForm{values: url.Values{}}
	kind, parameters, _ := mime.ParseMediaType(contentType)
	switch kind {
	case "application/x-www-form-urlencoded":
		sent.values, _ = url.ParseQuery(string(body))
	case "multipart/form-data":
		sent.multipart = true
		sent.readParts(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	}
	sent.key = readKey(sent.values.Get(form.KeyField))
	return sent
}

func (s *sentForm) readParts(parts *multipart.Reader) {
	for {
		part, err := parts.NextPart()
		if err != nil {
			return
		}
		if part.FileName() != "" {
			content := sha256.New()
			_, _ = io.Copy(content, part) // A file that is cut short ends the parts.
			s.files = append(s.files, sentFile{part.FormName(), part.FileName(), content.Sum(nil)})
			continue
		}
		text, err := io.ReadAll(part)
		if err != nil {
			return
		}
		// A file field that was left empty has a type, and no value.
		if len(text) > 0 || part.Header.Get("Content-Type") == "" {
			s.values.Add(part.FormName(), string(text))
		}
	}
}

// secret is the same for a form that is sent again, and differs if anything in it was changed. The key is among the values.
func (s *sentForm) secret(r *http.Request) []byte {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %s", r.URL.RequestURI(), s.values.Encode())
	for _, file := range s.files {
		fmt.Fprintf(sum, " %q %q %x", file.field, file.name, file.digest)
	}
	return sum.Sum(nil)
}
