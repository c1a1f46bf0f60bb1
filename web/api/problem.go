package api

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/web/ui"
)

// Problem is the body of every error, in the form of RFC 9457.
type Problem struct { //nolint:errname // It is the RFC's name.
	Title  string  `json:"title" example:"Unprocessable Entity"`
	Status int     `json:"status" example:"422"`
	Detail string  `json:"detail" doc:"For people. Its wording may change." example:"Give an amount other than zero."`
	Errors []Fault `json:"errors,omitempty" doc:"The inputs at fault, where they are known."`
}

// Fault is one thing wrong with a request.
type Fault struct {
	Location string `json:"location,omitempty" example:"body.amount"`
	Line     int    `json:"line,omitempty" doc:"In a site file, from 1."`
	Message  string `json:"message"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return "application/problem+json" }

func problemOf(status int, detail string, faults ...Fault) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail, Errors: faults}
}

func invalid(detail string, faults ...Fault) *Problem {
	return problemOf(http.StatusUnprocessableEntity, detail, faults...)
}

// mistyped matches what encoding/json says of a value of the wrong type, which names Go's types.
var mistyped = regexp.MustCompile(`^json: cannot unmarshal (.+) into Go (?:struct field [^. ]*(\S*)|value) of type .*`)

const mostFaults = 20

// newProblem takes the place of huma's own errors, which would send the whole of a faulty body back.
func newProblem(status int, detail string, causes ...error) huma.StatusError {
	p := problemOf(status, detail)
	for _, cause := range causes[:min(len(causes), mostFaults)] {
		if found, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			p.Errors = append(p.Errors, faultOf(found))
		}
	}
	if len(p.Errors) > 0 {
		p.Detail = "The request is not valid: " + strings.TrimPrefix(p.Errors[0].Location+": "+p.Errors[0].Message, ": ") + "."
	}
	return p
}

func faultOf(found *huma.ErrorDetail) Fault {
	if parts := mistyped.FindStringSubmatch(found.Message); parts != nil {
		return Fault{Location: found.Location + parts[2], Message: "unexpected " + parts[1]}
	}
	return Fault{Location: found.Location, Message: found.Message}
}

// inputNames holds the API's names for the inputs that forms call otherwise.
var inputNames = strings.NewReplacer(string(allocation.FieldFirst), "first_day", string(allocation.FieldLast), "last_day")

// about moves the refusal of a store's field to the input that stands for it in a route, or to none.
func about(err error, field, input allocation.Field) error {
	if refusal, refused := errors.AsType[*errcode.Error](err); refused && refusal.Field == string(field) {
		return errcode.Refuse(string(input), "%s", refusal)
	}
	return err
}

// explain turns a handler's error into a Problem. Inputs is where the route's are.
func explain(ctx context.Context, inputs string, err error) error {
	if problem, worded := errors.AsType[*Problem](err); worded {
		return problem
	}
	failure := ui.FailureOf(ctx, err)
	problem := problemOf(failure.Status, failure.Message)
	if refusal, refused := errors.AsType[*errcode.Error](err); refused && refusal.Field != "" {
		problem.Errors = []Fault{{Location: inputs + "." + inputNames.Replace(refusal.Field), Message: refusal.Error()}}
	}
	if failure.RetryAfter != "" {
		return huma.ErrorWithHeaders(problem, http.Header{"Retry-After": {failure.RetryAfter}})
	}
	return problem
}
