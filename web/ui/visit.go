// Package ui holds what the pages share: their frame, their small parts, and how they are sent.
package ui

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Visit is what every page may know of the request that it answers.
type Visit struct {
	Method, Path string
	// Now is read once, so that a whole page shows one revision of each site.
	Now time.Time
	// Sites are the ones to list. AllSites has the hidden ones too.
	Sites, AllSites []*site.Site
	// History gives the revisions of any site.
	History func(siteID string) catalog.History
	// Site is the one that the page is about, or nil.
	Site *site.Site
	// LastSite is the one that this browser was last at, or nil.
	LastSite *site.Site
	// Viewer has its Memberships only on routes for those signed in. Its Person is nil for a visitor.
	access.Viewer
	// SessionID is their session, on routes for those signed in.
	SessionID int64
	// Typist stands for their session in the key of each form that is drawn for them.
	Typist string
	// HiddenFields returns those of a form, whose controls have been drawn. FormKeys holds the keys that it has given.
	HiddenFields func(v *Visit, action string, controls []byte) templ.Component
	FormKeys     []string
	// Title is that of the page being drawn.
	Title string
	// CountUnread counts their unread alerts, at the cost of a query.
	CountUnread func() (int, error)
	// Address is where to return after signing in, if anywhere.
	Address string
	// PortalURL is the portal's public address with no final slash, if one is set.
	PortalURL string
	Demo      bool
	Log       *slog.Logger
	// AllowTime lifts the limit on how long the request may take, for work over a whole ledger.
	AllowTime func()
	// Unchanged is set by a handler that takes a form and changes nothing, as for a preview. The same form then gets a new answer.
	Unchanged bool

	flash string
}

// SiteByID returns a site, hidden or not, or nil.
func (v *Visit) SiteByID(id string) *site.Site {
	for _, s := range v.AllSites {
		if s.ID == id {
			return s
		}
	}
	return nil
}

// Administered lists the sites that the person is an admin of. Hidden ones count only if there is no other.
func (v *Visit) Administered() []*site.Site {
	return v.sitesWhere(func(r access.Rights) bool { return r.Administer })
}

// Overseen is Administered with the sites where they have the finance role.
func (v *Visit) Overseen() []*site.Site {
	return v.sitesWhere(func(r access.Rights) bool { return r.SeeSite })
}

func (v *Visit) sitesWhere(allowed func(access.Rights) bool) []*site.Site {
	among := func(sites []*site.Site) []*site.Site {
		return slices.DeleteFunc(slices.Clone(sites), func(s *site.Site) bool { return !allowed(v.At(s.ID)) })
	}
	if listed := among(v.Sites); len(listed) > 0 {
		return listed
	}
	return among(v.AllSites)
}

// AdminRole words what someone is an admin of, which may be nothing.
func (v *Visit) AdminRole(p *account.Person) string {
	if p.PortalAdmin {
		return "the portal"
	}
	var names []string
	for _, s := range v.AllSites {
		if p.Administers(s.ID) {
			names = append(names, s.Name)
		}
	}
	return job.List(names, "and")
}

// FinanceRole words the sites where someone has the finance role, which may be none.
func (v *Visit) FinanceRole(p *account.Person) string {
	var names []string
	for _, s := range v.AllSites {
		if slices.Contains(p.FinanceOf, s.ID) {
			names = append(names, s.Name)
		}
	}
	return job.List(names, "and")
}

// AdminOptions offers the sites that the person is an admin of.
func (v *Visit) AdminOptions() []Option {
	return job.Each(v.Administered(), func(s *site.Site) Option { return Option{Value: s.ID, Label: s.Name} })
}

// PickedSite is the one that the top bar shows. It is nil only for a visitor who has been to none of several.
func (v *Visit) PickedSite() *site.Site {
	if v.Site == nil && len(v.Sites) == 1 {
		return v.Sites[0]
	}
	if picked := cmp.Or(v.Site, v.LastSite); picked != nil || v.Person == nil || len(v.Sites) == 0 {
		return picked
	}
	for _, s := range v.Sites {
		if rights := v.At(s.ID); rights.User != "" || rights.SeeSite {
			return s
		}
	}
	return v.Sites[0]
}

type visitKey struct{}

// WithVisit returns a context that carries the visit.
func WithVisit(ctx context.Context, v *Visit) context.Context {
	return context.WithValue(ctx, visitKey{}, v)
}

// VisitOf returns the visit that the router put into a request's context.
func VisitOf(ctx context.Context) *Visit { return ctx.Value(visitKey{}).(*Visit) }

// Viewer returns whoever made the request, to hand to a read.
func Viewer(ctx context.Context) access.Viewer { return VisitOf(ctx).Viewer }

// ChooseSite makes the one of some sites that the query names the visit's own, or answers the request.
// Where the query names none, it is the one in the top bar, or else the first.
func ChooseSite(w http.ResponseWriter, r *http.Request, among []*site.Site) bool {
	visit := VisitOf(r.Context())
	chosen := visit.PickedSite()
	if query := r.URL.Query(); query.Has("site") {
		chosen = visit.SiteByID(query.Get("site"))
	} else if len(among) > 0 && !slices.Contains(among, chosen) {
		chosen = among[0]
	}
	if !slices.Contains(among, chosen) {
		NotFound(w, r)
		return false
	}
	visit.Site = chosen
	return true
}
