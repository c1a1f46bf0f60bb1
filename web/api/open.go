package api

import (
	"cmp"
	"context"
	"fmt"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/access"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// AtSite is the input of a route about one site.
type AtSite struct {
	Site string `path:"site" doc:"The site's id."`
}

func (a API) site(id string) (*site.Site, error) {
	now := a.now()
	if s, found := a.sites.Site(id, now); found {
		return s, nil
	}
	ids := each(a.sites.Listed(now), func(s *site.Site) string { return s.ID })
	return nil, huma.Error404NotFound(fmt.Sprintf("There is no site %s. This portal has %s.", job.Quote(id), job.List(ids, "and")))
}

// siteInput is the input of a route that takes only a site and a body.
type siteInput[Body any] struct {
	AtSite
	Body Body
}

// aboutSite is the input of any route that embeds AtSite.
type aboutSite interface{ siteID() string }

func (in AtSite) siteID() string { return in.Site }

// opening gives a handler what open finds for the site that its route names. If open refuses, the handler is not called.
func opening[In aboutSite, Found, Out any](
	open func(ctx context.Context, siteID string) (Found, error),
	handle func(context.Context, In, Found) (Out, error),
) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (none Out, _ error) {
		found, err := open(ctx, in.siteID())
		if err != nil {
			return none, err
		}
		return handle(ctx, in, found)
	}
}

// inForce returns a published site to anyone.
func (a API) inForce(_ context.Context, id string) (*site.Site, error) { return a.site(id) }

// administered returns a site to its admins.
func (a API) administered(ctx context.Context, id string) (*site.Site, error) {
	s, err := a.site(id)
	if err == nil && !viewer(ctx).At(id).Administer {
		return nil, access.ErrNotOfSite
	}
	return s, err
}

// wholeSite returns a site for a report that would mislead if it held only the caller's own projects or runs.
func (a API) wholeSite(ctx context.Context, id string) (*site.Site, error) {
	s, err := a.site(id)
	return s, cmp.Or(err, viewer(ctx).At(id).MustSeeSite())
}

// chosenSites returns the site that a filter names, or all for an empty one.
func (a stored) chosenSites(id string) ([]*site.Site, error) {
	if id == "" {
		return a.Catalog.Sites(a.now()), nil
	}
	s, err := a.site(id)
	return []*site.Site{s}, err
}
