package awards_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/allocation/sheet"
	"gpuportal/internal/builder"
	"gpuportal/internal/usage"
	"gpuportal/web/webtest"
)

// centre is a portal on 1 March 2027 whose Cabeus has the projects of dayOne, with the ids 1 and 2.
type centre struct {
	*webtest.Portal
	t                          *testing.T
	projects                   *allocation.Store
	admin, pi, manager, member *account.Person
}

const dayOne = `Project,Title,PI,Managers,Members,Start,End,Award
s1001,Wing flutter,pi,manager,member; user004,2026-10-01,2027-09-30,50000
s2002,Plumes,rival,,,2026-10-01,2027-09-30,100
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) *centre {
	p := webtest.Start(t)
	c := &centre{
		Portal: p, t: t, projects: p.Projects, admin: p.SiteAdmin("admin", "cabeus"),
		pi: p.Person("pi", "cabeus"), manager: p.Person("manager", "cabeus"), member: p.Person("member", "cabeus"),
	}
	cabeus, _ := p.Catalog.Site("cabeus", p.Now())
	rows := must(sheet.Read([]byte(dayOne), cabeus, sheet.Options{})).Rows
	plan := must(c.projects.Preview(t.Context(), c.admin, "cabeus", rows))
	// A preview uses up ids, which the tests spell out.
	must(p.DB.Pool.Exec(t.Context(), "ALTER TABLE projects ALTER id RESTART; ALTER TABLE project_members ALTER id RESTART; ALTER TABLE award_periods ALTER id RESTART"))
	must(c.projects.Load(t.Context(), c.admin, "cabeus", rows, plan.Digest(), "Day one"))
	// Two hours of a whole A100 node cost 75.72 SBU.
	node := builder.Form{Hardware: "mil_a100", Queue: "gpu_normal", Time: "2h", Rows: []builder.Row{{Nodes: "1", GPUs: "4"}}}
	must(c.projects.SaveJob(t.Context(), c.member, "cabeus", "One node", node, 1))
	node.Time = "99h"
	must(c.projects.SaveJob(t.Context(), c.pi, "cabeus", "Too long", node, 0))
	return c
}

// run imports an hour on one A100, which costs 9.465 SBU, and ended on 28 February.
func (c *centre) run(id int, code, user string) {
	end := c.Now().AddDate(0, 0, -1).Unix()
	record := fmt.Sprintf("02/28/2027 04:00:00;E;%d.pbspl4;user=%s group=%s queue=gpu_normal start=%d end=%d Exit_status=0 "+
		"exec_vnode=(cab01[0]:ncpus=4:ngpus=1:mem=25165824kb) Resource_List.select=1:ncpus=4:ngpus=1:mem=24gb:model=mil_a100\n", id, user, code, end-3600, end)
	must(c.Ledger.ImportFile(c.t.Context(), usage.Import{Site: "cabeus"}, "test", strings.NewReader(record)))
}

// filled returns what a browser would send of a form, with some fields, given as name and text in turn, typed over.
func filled(t *testing.T, page *webtest.Reply, selector string, typed ...string) (action string, values url.Values) {
	t.Helper()
	form := page.Page.Find(selector).Closest("form")
	if form.Length() != 1 {
		t.Fatalf("%d forms match %s: %s", form.Length(), selector, page.Text("main"))
	}
	values = url.Values{}
	form.Find("input[name], textarea, select, button[name=confirm]").Each(func(_ int, control *goquery.Selection) {
		value := control.AttrOr("value", "")
		switch {
		case control.Is("textarea"):
			value = control.Text()
		case control.Is("select"):
			value = control.Find("[selected]").AttrOr("value", control.Find("option").AttrOr("value", ""))
		case control.Is("[type=checkbox][checked]"):
			value = "on"
		}
		values.Set(control.AttrOr("name", ""), value)
	})
	for i := 0; i < len(typed); i += 2 {
		if !values.Has(typed[i]) && form.Find("button[name="+typed[i]+"]").Length() == 0 {
			t.Fatalf("the form has no field %q", typed[i])
		}
		values.Set(typed[i], typed[i+1])
	}
	return form.AttrOr("action", ""), values
}

func send(t *testing.T, client *webtest.Client, page *webtest.Reply, selector string, typed ...string) *webtest.Reply {
	t.Helper()
	return client.Post(filled(t, page, selector, typed...))
}

// upload sends a form with a file, unless its content is empty.
func upload(client *webtest.Client, action string, values url.Values, content string) *webtest.Reply {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name := range values {
		must(must(parts.CreateFormField(name)).Write([]byte(values.Get(name))))
	}
	if content != "" {
		must(must(parts.CreateFormFile("file", "awards.csv")).Write([]byte(content)))
	}
	_ = parts.Close()
	return client.Do(http.MethodPost, action, parts.FormDataContentType(), &body)
}

// wantFault checks that a field kept its text, and is tied to a message.
func wantFault(t *testing.T, reply *webtest.Reply, name, kept, phrase string) {
	t.Helper()
	field := reply.Want(http.StatusUnprocessableEntity, "Nothing was changed").Page.Find("[name='" + name + "'][aria-invalid]")
	note := reply.Text("[id='" + field.AttrOr("aria-describedby", "") + "']")
	if value := field.AttrOr("value", ""); value != kept || !strings.Contains(note, phrase) {
		t.Errorf("%s holds %q and says %q, want %q and %q", name, value, note, kept, phrase)
	}
}
