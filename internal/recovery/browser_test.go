package recovery_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// browser keeps its cookies from one server to another, since they share a host. It follows no redirect.
type browser struct{ client *http.Client }

// reply has no status, and the error as its body, if none came.
type reply struct {
	status int
	body   string
}

func newBrowser() browser {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return browser{&http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: stay, Timeout: timeout}}
}

func signIn(s *server, login string) browser {
	s.t.Helper()
	b := newBrowser()
	b.post(s, link.SignIn, url.Values{"login": {login}, "password": {webtest.Password}}).want(s.t, http.StatusSeeOther)
	return b
}

func (b browser) get(s *server, path string) reply { return replyOf(b.client.Get(s.url + path)) }

func (b browser) post(s *server, path string, form url.Values) reply {
	return replyOf(b.client.PostForm(s.url+path, form))
}

func (b browser) upload(s *server, path, content string) reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(io.WriteString(must(form.CreateFormFile("files", "accounting")), content))
	must(0, form.Close())
	return replyOf(b.client.Post(s.url+path, form.FormDataContentType(), &body))
}

// estimate asks the price of two hours of one GH200.
func estimate(s *server) reply {
	const job = `{"args": ["-q", "gpu_normal", "-l", "walltime=2:00:00", "-l", "select=1:ncpus=4:ngpus=1:mem=24gb:model=gh200"]}`
	return replyOf(newBrowser().client.Post(s.url+"/api/v1/sites/"+siteID+"/estimate", "application/json", strings.NewReader(job)))
}

func replyOf(response *http.Response, err error) reply {
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: err.Error()}
	}
	return reply{response.StatusCode, string(body)}
}

func (r reply) says(phrase string) bool { return strings.Contains(r.body, phrase) }

func (r reply) want(t testing.TB, status int, phrases ...string) {
	t.Helper()
	if r.status != status {
		t.Fatalf("status %d, want %d: %s", r.status, status, r)
	}
	for _, phrase := range phrases {
		if !r.says(phrase) {
			t.Errorf("the reply lacks %q: %s", phrase, r)
		}
	}
}

func (r reply) String() string {
	if _, main, found := strings.Cut(r.body, "<main"); found {
		return main[:min(len(main), 3000)]
	}
	return r.body
}
