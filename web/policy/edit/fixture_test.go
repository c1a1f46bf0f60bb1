package edit_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/account"
	"gpuportal/internal/policy"
	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/webtest"
)

const (
	cabeus = "cabeus"
	normal = "gpu_normal@pbspl4"
)

// desk is a portal with an admin signed in.
type desk struct {
	*webtest.Portal
	t      *testing.T
	drafts *policy.Store
	admin  *account.Person
	client *webtest.Client
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	p := webtest.Start(t)
	admin := p.PortalAdmin("admin")
	return &desk{p, t, p.Policy, admin, p.As(admin)}
}

func (d *desk) draft(siteID string) policy.Draft {
	d.t.Helper()
	draft, err := d.drafts.Draft(d.t.Context(), account.Operator(), siteID)
	if err != nil {
		d.t.Fatal(err)
	}
	return draft
}

// wantChanges compares the draft's changes, each as "path: new value", or "path: added" and the like.
func (d *desk) wantChanges(siteID string, want ...string) {
	d.t.Helper()
	var got []string
	for _, c := range d.draft(siteID).Changes() {
		if c.Kind == "changed" || c.Kind == "restated" {
			got = append(got, string(c.Path)+": "+c.New)
		} else {
			got = append(got, string(c.Path)+": "+string(c.Kind))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		d.t.Errorf("the draft's changes (-want +got):\n%s", diff)
	}
}

func (d *desk) wantStatus(siteID string, path site.Path, want site.Status) {
	d.t.Helper()
	if got := d.draft(siteID).Site.Statuses.At(path); got != want {
		d.t.Errorf("%s is %s, want %s", path, got, want)
	}
}

// paper is a page's form, holding what a browser would send.
type paper struct {
	*webtest.Reply
	desk   *desk
	action string
	values url.Values
}

func (d *desk) open(siteID, kind, key string) *paper {
	d.t.Helper()
	return d.read(d.client.Get(link.EditPart(siteID, kind, key)).Want(http.StatusOK))
}

func (d *desk) read(reply *webtest.Reply) *paper {
	form := reply.Page.Find("main form")
	p := &paper{reply, d, form.AttrOr("action", ""), url.Values{}}
	form.Find("input[name], select, textarea").Each(func(_ int, control *goquery.Selection) {
		value := control.AttrOr("value", "")
		switch {
		case control.Is("[type=checkbox]:not([checked])"):
			return
		case control.Is("textarea"):
			value = control.Text()
		case control.Is("select"):
			value = control.Find("[selected]").AttrOr("value", control.Find("option").AttrOr("value", ""))
		}
		p.values.Add(control.AttrOr("name", ""), value)
	})
	return p
}

func (p *paper) set(name string, value ...string) *paper {
	p.desk.t.Helper()
	if p.Page.Find("main [name='"+name+"']").Length() == 0 {
		p.desk.t.Fatalf("the form has no control %s", name)
	}
	p.values[name] = value
	return p
}

// send returns the form that comes back, if one does.
func (p *paper) send(status int, phrases ...string) *paper {
	p.desk.t.Helper()
	return p.desk.read(p.desk.client.Post(p.action, p.values).Want(status, phrases...))
}

func (p *paper) save() *webtest.Reply {
	p.desk.t.Helper()
	return p.send(http.StatusSeeOther).Reply
}

func (p *paper) wantTyped(name string, want ...string) {
	p.desk.t.Helper()
	if diff := cmp.Diff(want, p.values[name]); diff != "" {
		p.desk.t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}
