// Package reference draws the API's OpenAPI description as a page.
package reference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/web/ui"
)

// Page serves a description that is complete by the first request.
type Page struct{ Description *huma.OpenAPI }

// Show draws the page.
func (p Page) Show(w http.ResponseWriter, r *http.Request) { ui.Render(w, r, http.StatusOK, page(p)) }

// routes returns those under one heading, in order of address.
func (p Page) routes(tag string) []*huma.Operation {
	var all []*huma.Operation
	for _, address := range slices.Sorted(maps.Keys(p.Description.Paths)) {
		item := p.Description.Paths[address]
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil && slices.Contains(op.Tags, tag) {
				all = append(all, op)
			}
		}
	}
	return all
}

func (p Page) schemas() map[string]*huma.Schema { return p.Description.Components.Schemas.Map() }

// scopeOf is empty for a route that needs no token.
func scopeOf(op *huma.Operation) string {
	var scopes []string
	for _, scheme := range op.Security {
		for _, needed := range scheme {
			scopes = append(scopes, needed...)
		}
	}
	return strings.Join(scopes, " ")
}

// field is a parameter of a route, or a property of an object.
type field struct {
	name, note, description string
	schema                  *huma.Schema
}

func parametersOf(op *huma.Operation) []field {
	fields := make([]field, len(op.Parameters))
	for i, p := range op.Parameters {
		fields[i] = field{p.Name, p.In, cmp.Or(p.Description, p.Schema.Description), p.Schema}
		if p.Required && p.In != "path" {
			fields[i].note += ", required"
		}
	}
	return fields
}

// propertiesOf lists those that are always there, in the order of a reply, and then the rest by name.
func propertiesOf(object *huma.Schema) []field {
	var fields []field
	for _, name := range object.Required {
		fields = append(fields, field{name, "", object.Properties[name].Description, object.Properties[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		if !slices.Contains(object.Required, name) {
			fields = append(fields, field{name, "optional", object.Properties[name].Description, object.Properties[name]})
		}
	}
	return fields
}

// kind words a type, round the name of an object if it holds one.
type kind struct{ before, object, after string }

func kindOf(s *huma.Schema) kind {
	switch {
	case s.Ref != "":
		return kind{object: path.Base(s.Ref)}
	case len(s.OneOf) > 0:
		return kind{object: path.Base(s.OneOf[0].Ref), after: " or null"}
	case s.Items != nil:
		item := kindOf(s.Items)
		return kind{"list of " + item.before, item.object, item.after}
	}
	k := kind{before: s.Type}
	if s.Type == huma.TypeString {
		k.before = cmp.Or(s.Format, s.Type)
	}
	if s.Nullable {
		k.after = " or null"
	}
	return k
}

// bounds words the values that a field takes, with code between backticks.
func bounds(s *huma.Schema) string {
	var sentences, values []string
	for _, value := range s.Enum {
		values = append(values, fmt.Sprintf("`%v`", value))
	}
	if values != nil {
		sentences = append(sentences, "One of "+job.List(values, "or")+".")
	}
	if s.Minimum != nil && s.Maximum != nil {
		sentences = append(sentences, fmt.Sprintf("From %v to %v.", *s.Minimum, *s.Maximum))
	}
	if s.Default != nil {
		sentences = append(sentences, fmt.Sprintf("The default is `%v`.", s.Default))
	}
	if len(s.Examples) > 0 && s.Format == "" {
		sentences = append(sentences, fmt.Sprintf("For example, `%v`.", s.Examples[0]))
	}
	return strings.Join(sentences, " ")
}

// body is what a route takes, or one of the ways in which it succeeds.
type body struct {
	title   string
	kind    kind
	example string
}

func bodiesOf(op *huma.Operation) []body {
	var bodies []body
	if op.RequestBody != nil {
		bodies = append(bodies, bodyOf("Takes", op.RequestBody.Content))
	}
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if strings.HasPrefix(status, "2") {
			bodies = append(bodies, bodyOf("Gives "+status, op.Responses[status].Content))
		}
	}
	return bodies
}

func bodyOf(title string, content map[string]*huma.MediaType) body {
	b := body{title: title, kind: kind{before: "no body"}}
	for mediaType, media := range content {
		b.kind = kindOf(media.Schema)
		if b.kind.object == "" {
			b.kind.before = mediaType
		}
		if text, err := json.MarshalIndent(media.Example, "", "  "); err == nil && media.Example != nil {
			b.example = string(text)
		}
	}
	return b
}
