package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
)

// section is where routes are added: under one heading of the description, and behind one guard.
type section struct {
	api huma.API
	tag tag
}

// public is for what visitors may see while the portal is not closed.
func (a API) public(t tag) section { return section{a.gate.unlessOpen(a.huma), t} }

func (a API) scoped(t tag, scope account.Scope) section {
	return section{a.gate.demand(a.huma, scope, account.Checked), t}
}

// serve adds a route that answers with a JSON body. Its method is GET unless op has another.
func serve[In, Body any](s section, op huma.Operation, handle func(context.Context, *In) (Body, error)) {
	type reply struct{ Body Body }
	serveWhole(s, op, func(ctx context.Context, in *In) (*reply, error) {
		body, err := handle(ctx, in)
		return &reply{body}, err
	})
}

// serveWhole is serve for a handler that settles the status or the headers too.
func serveWhole[In, Out any](s section, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	op.Method = cmp.Or(op.Method, http.MethodGet)
	op.Tags = []string{string(s.tag)}
	inputs := "query"
	if op.Method == http.MethodPost {
		inputs = "body"
	}
	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, explain(ctx, inputs, err)
		}
		return out, nil
	})
}

const maxChangeBody = 64 * job.KiB

// changing describes a route that changes something by a few fields, or by none.
func (s section) changing(op huma.Operation) huma.Operation { return s.posting(op, maxChangeBody, "") }

// creating describes a route that makes something from a few fields.
func (s section) creating(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return s.changing(op)
}

// each converts a list. Its result is never nil, which JSON would write as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func seconds(d time.Duration) int64 { return int64(d / time.Second) }

func knownSeconds(d job.Optional[time.Duration]) *int64 {
	return job.Optional[int64]{Value: seconds(d.Value), Set: d.Set}.Pointer()
}
