package policy_test

import (
	"bytes"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

// desk is a portal, and its admin's browser. The time is noon UTC on 1 March 2027.
type desk struct {
	*webtest.Portal
	t       *testing.T
	admin   *account.Person
	browser *webtest.Client
	drafts  *policy.Store
}

func start(t *testing.T) *desk {
	p := webtest.Start(t)
	admin := p.PortalAdmin("admin")
	return &desk{p, t, admin, p.As(admin), p.Policy}
}

func (d *desk) edit(change func(*site.Site)) {
	d.t.Helper()
	if _, err := d.drafts.Edit(d.t.Context(), d.admin, "cabeus", func(s *site.Site) error { change(s); return nil }); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) setWalltime(queue string, hours int) {
	d.t.Helper()
	d.edit(func(s *site.Site) { s.Queue(queue, "").Limits.MaxWalltime = time.Duration(hours) * time.Hour })
}

func (d *desk) etag(siteID string) string {
	return d.browser.Get(link.Review(siteID)).Page.Find("[name=mark]").AttrOr("value", "")
}

func (d *desk) publish(reason, from string) *webtest.Reply {
	return d.browser.Post(link.Policy("cabeus")+"/publish", url.Values{"mark": {d.etag("cabeus")}, "reason": {reason}, "from": {from}})
}

// wantHours checks the wall times that users get in gpu_normal and gpu_devel.
func (d *desk) wantHours(normal, devel float64) {
	d.t.Helper()
	s, _ := d.Catalog.Site("cabeus", d.Now())
	if n, v := s.Queue("gpu_normal", "").Limits.MaxWalltime, s.Queue("gpu_devel", "").Limits.MaxWalltime; n.Hours() != normal || v.Hours() != devel {
		d.t.Errorf("the limits are %s and %s, want %g h and %g h", n, v, normal, devel)
	}
}

// upload sends a form with files, given by name.
func (d *desk) upload(path string, fields url.Values, files map[string]string) *webtest.Reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name := range fields {
		_ = form.WriteField(name, fields.Get(name))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		part, _ := form.CreateFormFile("files", name)
		_, _ = part.Write([]byte(files[name]))
	}
	_ = form.Close()
	return d.browser.Do(http.MethodPost, path, form.FormDataContentType(), &body)
}
