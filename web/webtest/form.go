package webtest

import (
	"bytes"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/web/form"
)

// Form holds what a browser would send of one drawing of a form.
type Form struct {
	Action string
	Values url.Values
	// Files holds the content of the file that is chosen in each field.
	Files map[string]string

	multipart bool
	client    *Client
}

// Form finds the form that a selector matches or lies in, with some fields, given as name and text in turn, typed over.
func (r *Reply) Form(selector string, typed ...string) *Form {
	t := r.client.portal.t
	t.Helper()
	element := r.Page.Find(selector).Closest("form")
	if element.Length() != 1 {
		t.Fatalf("%d forms match %s: %s", element.Length(), selector, r.Text("main"))
	}
	f := &Form{
		Action: element.AttrOr("action", ""), Values: url.Values{}, Files: map[string]string{},
		multipart: element.Is("[enctype='multipart/form-data']"), client: r.client,
	}
	for _, control := range element.Find("input[name], textarea, select").Not("[type=file], [type=checkbox]:not([checked]), [type=radio]:not([checked])").EachIter() {
		f.Values.Add(control.AttrOr("name", ""), valueOf(control))
	}
	for pair := range slices.Chunk(typed, 2) {
		if element.Find("[name='"+pair[0]+"']").Length() == 0 {
			t.Fatalf("the form has no field %q", pair[0])
		}
		f.Values.Set(pair[0], pair[1])
	}
	return f
}

func valueOf(control *goquery.Selection) string {
	switch {
	case control.Is("textarea"):
		return control.Text()
	case control.Is("select"):
		return control.Find("[selected]").AttrOr("value", control.Find("option").AttrOr("value", ""))
	}
	return control.AttrOr("value", "")
}

// Send sends the form from the client that it was drawn for.
func (f *Form) Send() *Reply {
	f.client.portal.t.Helper()
	return f.SendAs(f.client)
}

// SendAs sends the form from any client.
func (f *Form) SendAs(c *Client) *Reply {
	c.portal.t.Helper()
	contentType, body := f.Encode()
	return c.Do(http.MethodPost, f.Action, contentType, body)
}

// Encode returns the request's body. As in a browser, an upload begins with its key and has a new boundary each time.
func (f *Form) Encode() (contentType string, body io.Reader) {
	if !f.multipart {
		return "application/x-www-form-urlencoded", strings.NewReader(f.Values.Encode())
	}
	p, content, values := f.client.portal, new(bytes.Buffer), maps.Clone(f.Values)
	parts := multipart.NewWriter(content)
	p.must(parts.WriteField(form.KeyField, values.Get(form.KeyField)))
	values.Del(form.KeyField)
	for name := range values {
		for _, value := range values[name] {
			p.must(parts.WriteField(name, value))
		}
	}
	for name, text := range f.Files {
		file, err := parts.CreateFormFile(name, "upload.txt")
		p.must(err)
		_, err = io.WriteString(file, text)
		p.must(err)
	}
	p.must(parts.Close())
	return parts.FormDataContentType(), content
}
