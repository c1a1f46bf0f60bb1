package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
)

// Gate checks API tokens. Its zero value will do where only open routes are called.
type Gate struct {
	Accounts *account.Store
	Projects *allocation.Store
	Log      *slog.Logger
	// Closed makes the public routes need a token too.
	Closed bool
	// LongRunning gives a request that has passed the gate longer than usual.
	LongRunning func(http.Handler) http.Handler
}

// admitted is what the gate knows of a request that it has let through.
type admitted struct {
	token  account.Token
	viewer access.Viewer
}

type admittedKey struct{}

func tokenOf(ctx context.Context) account.Token { return ctx.Value(admittedKey{}).(admitted).token }

// viewer returns whom the token acts as, to hand to a read.
func viewer(ctx context.Context) access.Viewer { return ctx.Value(admittedKey{}).(admitted).viewer }

// caller returns the same person, to hand to a change.
func caller(ctx context.Context) *account.Person { return viewer(ctx).Person }

// allows reports whether the request came with a token that has a scope.
func allows(ctx context.Context, scope account.Scope) bool {
	who, _ := ctx.Value(admittedKey{}).(admitted)
	return slices.Contains(who.token.Scopes, scope)
}

// schedulerUser returns the caller's name in a site's scheduler. It is empty for a visitor and for a service.
func schedulerUser(ctx context.Context, siteID string) string {
	who, _ := ctx.Value(admittedKey{}).(admitted)
	if who.token.Owner == nil {
		return ""
	}
	return who.token.Owner.SchedulerUsers[siteID]
}

// demand returns an API whose operations need a token that has the scope, and serves any {site} in their path.
func (g Gate) demand(api huma.API, scope account.Scope, freshness account.Freshness) huma.API {
	const scheme = "token"
	api.OpenAPI().Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		scheme: {Type: "http", Scheme: "bearer", Description: "A personal or service token, made in the portal."},
	}
	guarded := huma.NewGroup(api)
	guarded.UseSimpleModifier(func(op *huma.Operation) { op.Security = []map[string][]string{{scheme: {string(scope)}}} })
	guarded.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		ctx.SetHeader("Cache-Control", "no-store")
		who, refusal := g.check(ctx, scope, freshness)
		if refusal == nil {
			next(huma.WithValue(ctx, admittedKey{}, who))
			return
		}
		if refusal.GetStatus() == http.StatusUnauthorized {
			ctx.SetHeader("WWW-Authenticate", "Bearer")
		}
		_ = huma.WriteErr(api, ctx, refusal.GetStatus(), refusal.Error())
	})
	return guarded
}

func (g Gate) longRunning(ctx huma.Context, next func(huma.Context)) {
	r, w := humachi.Unwrap(ctx)
	g.LongRunning(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { next(ctx) })).ServeHTTP(w, r)
}

// unlessOpen returns the API for what is public while the portal is not closed.
func (g Gate) unlessOpen(api huma.API) huma.API {
	if g.Closed {
		return g.demand(api, account.Estimate, account.Remembered)
	}
	return api
}

// knowing is unlessOpen for a route that has more to say to someone it knows. An open portal takes a token that it
// would refuse for none, so that a public route still answers when the token has expired or the database is down.
func (g Gate) knowing(api huma.API) huma.API {
	if g.Closed || g.Accounts == nil {
		return g.unlessOpen(api)
	}
	open := huma.NewGroup(api)
	open.UseMiddleware(func(ctx huma.Context, next func(huma.Context)) {
		if ctx.Header("Authorization") != "" {
			who, _ := g.identify(ctx, account.Remembered)
			ctx = huma.WithValue(ctx, admittedKey{}, who)
		}
		next(ctx)
	})
	return open
}

// Secret returns the token in an Authorization header, or nothing.
func Secret(header string) string {
	scheme, secret, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

func (g Gate) check(ctx huma.Context, scope account.Scope, freshness account.Freshness) (admitted, huma.StatusError) {
	if Secret(ctx.Header("Authorization")) == "" {
		return admitted{}, huma.Error401Unauthorized(fmt.Sprintf(
			"This needs an API token with the scope %s, in the header Authorization: Bearer TOKEN.", scope))
	}
	who, refusal := g.identify(ctx, freshness)
	if refusal == nil && !slices.Contains(who.token.Scopes, scope) {
		return admitted{}, huma.Error403Forbidden(fmt.Sprintf("The token %s lacks the scope %s.", job.Quote(who.token.Name), scope))
	}
	return who, refusal
}

// identify finds whom the token acts as at the site in the path, whatever its scopes.
func (g Gate) identify(ctx huma.Context, freshness account.Freshness) (admitted, huma.StatusError) {
	token, err := g.Accounts.Token(ctx.Context(), Secret(ctx.Header("Authorization")), freshness)
	switch siteID, user := ctx.Param("site"), ctx.Header(hook.UserHeader); {
	case errors.Is(err, errcode.ErrNotFound):
		return admitted{}, huma.Error401Unauthorized("The token is unknown, has expired or was revoked.")
	case err != nil:
		return admitted{}, g.unchecked(ctx, err)
	case siteID != "" && !token.Serves(siteID):
		return admitted{}, huma.Error403Forbidden(fmt.Sprintf("The token %s serves only %s.", job.Quote(token.Name), token.Site))
	case slices.Contains(token.Scopes, account.Hook):
		if token, err = token.For(user); err != nil {
			return admitted{}, huma.Error403Forbidden(fmt.Sprintf("The token %s is a submit hook's, and serves nothing else. It needs the header %s, and %s.",
				job.Quote(token.Name), hook.UserHeader, err))
		}
	case user != "":
		return admitted{}, huma.Error403Forbidden(fmt.Sprintf("The token %s lacks the scope %s, so it cannot act for the user in the header %s.",
			job.Quote(token.Name), account.Hook, hook.UserHeader))
	}
	v := access.Viewer{Person: token.ActsAs()}
	// A remembered token is for the routes that must need no database.
	if freshness == account.Checked {
		if v, err = g.Projects.Viewer(ctx.Context(), v.Person); err != nil {
			return admitted{}, g.unchecked(ctx, err)
		}
	}
	return admitted{token, v}, nil
}

func (g Gate) unchecked(ctx huma.Context, err error) huma.StatusError {
	g.Log.ErrorContext(ctx.Context(), "could not check a token", "error", err)
	return huma.Error503ServiceUnavailable("The portal could not check the token. Try again in a moment.")
}
