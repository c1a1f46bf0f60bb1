package check

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"

	"gpuportal/internal/job"
)

// The form's fields.
const (
	keyScript = "script"
	keyFile   = "file"
	// keyChecked holds, byte for byte, the script that the page's results are about.
	keyChecked = "checked"
	// keyTyped says that this script came through the text box.
	keyTyped = "typed"
	// The page's own script sets these: that the file was chosen after the last edit, and that pasted text had Windows line ends.
	keyFileIsNewer = "newer"
	keyPastedCRLF  = "crlf"
	keyExample     = "example"
	// Each of these names a remedy, and says what to do with it.
	keyShow     = "show"
	keyUse      = "use"
	keyDownload = "download"
	keyOpen     = "open"
)

const (
	// mostBody has room for the largest script as text, as a file and in keyChecked.
	mostBody = 5 * int64(job.MaxScriptSize)
	// A browser shows no reply until it has sent everything, so this much more is read and dropped.
	mostDropped = 64 * int64(job.MiB)
)

var errTooLarge = errors.New("the form is too large")

// submission is the script that a posted form is about.
type submission struct {
	script string
	// edited says that it is not the script that the form's buttons were drawn for.
	edited bool
	// typed says that it came through the text box, which hides its line ends.
	typed bool
	// unread names a file that was chosen, and passed over for the text.
	unread string
}

// submitted returns the script in a posted form: whichever of the text and the file is the newer.
func submitted(w http.ResponseWriter, r *http.Request) (submission, error) {
	body := r.Body
	r.Body = http.MaxBytesReader(w, body, mostBody)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(mostBody) //nolint:gosec // The body is bounded above.
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		_, _ = io.CopyN(io.Discard, body, mostDropped)
		return submission{}, errTooLarge
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return submission{}, err
	}
	sent := typedIn(r)
	file, header, err := r.FormFile(keyFile)
	if err != nil {
		return sent, nil // No file was chosen.
	}
	defer file.Close()
	// After Back, a browser still holds the file that was sent before.
	fileIsNewer := !sent.edited || strings.TrimSpace(sent.script) == "" || r.PostFormValue(keyFileIsNewer) != ""
	if !fileIsNewer || remedyAskedFor(r) != "" {
		sent.unread = header.Filename
		return sent, nil
	}
	content, err := io.ReadAll(file)
	return submission{script: string(content)}, err
}

// typedIn returns the text box's script. An uploaded file stays itself there until the user edits it.
func typedIn(r *http.Request) submission {
	// A browser sends every line end of a text box as CRLF, whatever was pasted.
	text := strings.ReplaceAll(r.PostFormValue(keyScript), "\r\n", "\n")
	checked, err := base64.StdEncoding.DecodeString(r.PostFormValue(keyChecked))
	if err == nil && editable(string(checked)) == text {
		return submission{script: string(checked), typed: r.PostFormValue(keyTyped) != ""}
	}
	return submission{script: text, edited: true, typed: true}
}

func remedyAskedFor(r *http.Request) remedyID {
	return remedyID(cmp.Or(r.PostFormValue(keyShow), r.PostFormValue(keyUse), r.PostFormValue(keyDownload), r.PostFormValue(keyOpen)))
}

var textBox = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// editable is a script as a text box holds it.
func editable(script string) string { return textBox.Replace(strings.ToValidUTF8(script, "\uFFFD")) }

func exactly(script string) string { return base64.StdEncoding.EncodeToString([]byte(script)) }
