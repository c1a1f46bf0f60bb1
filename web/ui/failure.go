package ui

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/postgres"
)

// Failure is an error as pages and the API answer it.
type Failure struct {
	Status         int
	Title, Message string
	// RetryAfter is a number of seconds, or empty.
	RetryAfter string
}

// FailureOf is the one place where an error becomes HTTP. It logs an error that is not the caller's doing, and tells them no more than that.
func FailureOf(ctx context.Context, err error) Failure {
	// A page answers 404 to another site's admin. The API answers 403, so that a program's author learns that the token is at fault.
	if errors.Is(err, account.ErrNotAdmin) && inAPI(ctx) {
		err = access.ErrNotOfSite
	}
	if refusal, refused := errors.AsType[*errcode.Error](err); refused {
		return Failure{Status: statuses[refusal.Code], Title: "Nothing was changed", Message: Sentence(refusal)}
	}
	if errors.Is(err, errcode.ErrNotFound) && inAPI(ctx) {
		return Failure{Status: http.StatusNotFound, Message: "There is nothing at this address that the token may see."}
	}
	if errors.Is(err, errcode.ErrNotFound) {
		return Failure{Status: http.StatusNotFound, Title: "No such page", Message: "There is nothing at this address."}
	}
	logFailure(ctx, err)
	switch {
	case ctx.Err() != nil:
		return Failure{Status: http.StatusServiceUnavailable, Title: "That took too long", Message: "The portal stopped waiting. Try again, or ask for less at once."}
	case postgres.Unreachable(err):
		return Failure{
			Status: http.StatusServiceUnavailable, Title: "The database does not answer", RetryAfter: "10",
			Message: "This needs the portal's database, which is down or restarting. Try again in a moment. The job builder and the checker still work.",
		}
	}
	return Failure{Status: http.StatusInternalServerError, Title: "Something went wrong", Message: "The portal could not do that, and has logged why. Try again in a moment."}
}

func inAPI(ctx context.Context) bool { return strings.HasPrefix(VisitOf(ctx).Path, "/api/") }

var statuses = map[errcode.Code]int{
	errcode.Invalid:   http.StatusUnprocessableEntity,
	errcode.Forbidden: http.StatusForbidden,
	errcode.Conflict:  http.StatusConflict,
	errcode.Throttled: http.StatusTooManyRequests,
}

// Fail answers a request with the page for an error.
func Fail(w http.ResponseWriter, r *http.Request, err error) {
	failure := FailureOf(r.Context(), err)
	if failure.RetryAfter != "" {
		w.Header().Set("Retry-After", failure.RetryAfter)
	}
	Refuse(w, r, failure.Status, failure.Title, failure.Message)
}

// Failed answers the request if err is not nil, and reports whether it did.
func Failed(w http.ResponseWriter, r *http.Request, err error) bool {
	if err != nil {
		Fail(w, r, err)
	}
	return err != nil
}

// NotFound answers for what does not exist, or is not the visitor's to know of.
func NotFound(w http.ResponseWriter, r *http.Request) { Fail(w, r, errcode.ErrNotFound) }

func logFailure(ctx context.Context, err error) {
	if errors.Is(context.Cause(ctx), context.Canceled) {
		return
	}
	visit := VisitOf(ctx)
	visit.Log.ErrorContext(ctx, "request failed", "method", visit.Method, "path", visit.Path, "error", err)
}
