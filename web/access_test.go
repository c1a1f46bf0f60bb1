package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/books"
	"gpuportal/internal/builder"
	"gpuportal/internal/job"
	"gpuportal/web"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
	"gpuportal/web/webtest"
)

// role is someone's relation to the project s1001 at Cabeus, which owns every id in the table.
type role string

const (
	visitor        role = "a visitor"
	outsider       role = "someone in no project"
	formerMember   role = "a former member"
	otherPI        role = "another project's PI"
	otherSiteAdmin role = "another site's admin"
	member         role = "a member"
	manager        role = "a manager"
	pi             role = "the PI"
	finance        role = "the site's finance reader"
	siteAdmin      role = "the site's admin"
	portalAdmin    role = "the portal's admin"
)

var (
	nobody      = []role{}
	siteAdmins  = []role{siteAdmin, portalAdmin}
	siteReaders = append([]role{finance}, siteAdmins...)
	anyAdmin    = append([]role{otherSiteAdmin}, siteAdmins...)
	leaders     = append([]role{pi}, siteAdmins...)
	overseers   = append([]role{manager, finance}, leaders...)
	insiders    = append([]role{member}, overseers...)
	knownAtSite = append([]role{outsider, formerMember, otherPI}, insiders...)
	signedIn    = append([]role{otherSiteAdmin}, knownAtSite...)
	applicants  = slices.DeleteFunc(slices.Clone(signedIn), func(r role) bool { return r == finance })
	everyone    = append([]role{visitor}, signedIn...)
)

// admitted says who may use each route. Everyone else must be refused.
var admitted = map[string][]role{
	"GET /healthz":                       everyone,
	"GET /readyz":                        everyone,
	"GET /static/{asset}":                everyone,
	"GET /":                              everyone,
	"GET /api/openapi.json":              everyone,
	"GET /api/openapi.yaml":              everyone,
	"GET /api/openapi-3.0.json":          everyone,
	"GET /api/openapi-3.0.yaml":          everyone,
	"POST /api/v1/sites/{site}/estimate": everyone,
	"POST /api/v1/sites/{site}/plan":     everyone,
	"GET /api/v1/sites/{site}/queues":    everyone,
	"GET /api/v1/sites/{site}/jobs":      signedIn,
	"GET /api/v1/balances":               signedIn,

	"GET /api":                                                        everyone,
	"GET /api-reference":                                              everyone,
	"GET /api/v1/sites":                                               everyone,
	"GET /api/v1/sites/{site}":                                        everyone,
	"GET /api/v1/sites/{site}/queues/windows":                         everyone,
	"GET /api/v1/sites/{site}/jobs/{job}/offers":                      insiders,
	"GET /api/v1/sites/{site}/balances/ondemand":                      siteReaders,
	"GET /api/v1/projects":                                            signedIn,
	"POST /api/v1/sites/{site}/projects":                              siteAdmins,
	"GET /api/v1/sites/{site}/projects/{project}":                     insiders,
	"GET /api/v1/sites/{site}/projects/{project}/members":             overseers,
	"POST /api/v1/sites/{site}/projects/{project}/members":            leaders,
	"DELETE /api/v1/sites/{site}/projects/{project}/members/{member}": leaders,
	"GET /api/v1/sites/{site}/projects/{project}/entries":             overseers,
	"POST /api/v1/sites/{site}/projects/{project}/entries":            siteAdmins,
	"GET /api/v1/sites/{site}/projects/{project}/audit":               overseers,
	"GET /api/v1/sites/{site}/requests":                               signedIn,
	"POST /api/v1/sites/{site}/projects/{project}/requests":           leaders,
	"POST /api/v1/sites/{site}/requests/{request}/approve":            siteAdmins,
	"POST /api/v1/sites/{site}/requests/{request}/decline":            siteAdmins,
	"GET /api/v1/sites/{site}/runs":                                   knownAtSite,
	"GET /api/v1/sites/{site}/runs/{run}":                             overseers,
	"GET /api/v1/sites/{site}/usage/names":                            knownAtSite,
	"GET /api/v1/jobs/mine":                                           {outsider, formerMember, otherPI, member, manager, pi},
	"GET /api/v1/sites/{site}/usage":                                  knownAtSite,
	"GET /api/v1/sites/{site}/revisions":                              siteAdmins,
	"POST /api/v1/sites/{site}/revisions":                             siteAdmins,
	"GET /api/v1/sites/{site}/revisions/{revision}/site.yaml":         siteAdmins,
	"GET /api/v1/sites/{site}/revisions/{revision}/diff":              siteAdmins,
	"GET /api/v1/sites/{site}/draft":                                  siteAdmins,
	"GET /api/v1/audit":                                               anyAdmin,

	"POST /api/v1/sites/{site}/projects/{project}/references":             siteAdmins,
	"POST /api/v1/sites/{site}/projects/{project}/rename":                 siteAdmins,
	"POST /api/v1/sites/{site}/projects/{project}/periods":                siteAdmins,
	"POST /api/v1/sites/{site}/projects/{project}/periods/{period}":       siteAdmins,
	"DELETE /api/v1/sites/{site}/projects/{project}/periods/{period}":     siteAdmins,
	"POST /api/v1/sites/{site}/projects/{project}/members/{member}":       leaders,
	"POST /api/v1/sites/{site}/projects/{project}/members/{member}/cap":   leaders,
	"DELETE /api/v1/sites/{site}/projects/{project}/members/{member}/cap": leaders,
	"GET /api/v1/sites/{site}/projects/{project}/caps":                    insiders,
	"GET /api/v1/sites/{site}/projects/{project}/blocks":                  insiders,
	"POST /api/v1/sites/{site}/projects/{project}/blocks":                 siteAdmins,
	"DELETE /api/v1/sites/{site}/projects/{project}/blocks/{block}":       siteAdmins,
	"GET /api/v1/sites/{site}/projects/{project}/statement":               overseers,
	"GET /api/v1/sites/{site}/projects/{project}/alerts":                  overseers,
	"POST /api/v1/sites/{site}/projects/{project}/alerts":                 leaders,
	"POST /api/v1/sites/{site}/requests":                                  applicants,
	"GET /api/v1/sites/{site}/requests/{request}":                         overseers,
	"POST /api/v1/sites/{site}/requests/{request}/withdraw":               {pi},

	"GET /api/v1/policies":                                    anyAdmin,
	"POST /api/v1/sites":                                      {portalAdmin},
	"POST /api/v1/sites/{site}/hidden":                        {portalAdmin},
	"POST /api/v1/sites/{site}/draft":                         siteAdmins,
	"DELETE /api/v1/sites/{site}/draft":                       siteAdmins,
	"GET /api/v1/sites/{site}/draft/site.yaml":                siteAdmins,
	"GET /api/v1/sites/{site}/draft/commands":                 siteAdmins,
	"POST /api/v1/sites/{site}/draft/publish":                 siteAdmins,
	"GET /api/v1/sites/{site}/draft/impact":                   siteAdmins,
	"POST /api/v1/sites/{site}/draft/impact":                  siteAdmins,
	"GET /api/v1/sites/{site}/draft/impact/runs":              siteAdmins,
	"GET /api/v1/sites/{site}/draft/impact/projects":          siteAdmins,
	"GET /api/v1/sites/{site}/draft/impact/jobs":              siteAdmins,
	"GET /api/v1/sites/{site}/revisions/{revision}/commands":  siteAdmins,
	"POST /api/v1/sites/{site}/revisions/{revision}/restore":  siteAdmins,
	"POST /api/v1/sites/{site}/revisions/{revision}/reopen":   siteAdmins,
	"POST /api/v1/sites/{site}/revisions/{revision}/withdraw": siteAdmins,
	"GET /api/v1/sites/{site}/repricings":                     siteAdmins,
	"GET /api/v1/sites/{site}/repricings/preview":             siteAdmins,
	"POST /api/v1/sites/{site}/repricings":                    siteAdmins,
	"GET /api/v1/sites/{site}/accuracy":                       siteAdmins,
	"GET /api/v1/sites/{site}/drift":                          siteAdmins,
	"GET /api/v1/sites/{site}/drift/accounts":                 siteAdmins,
	"POST /api/v1/sites/{site}/drift/accounts":                siteAdmins,
	"GET /api/v1/sites/{site}/drift/commands":                 siteAdmins,
	"POST /api/v1/sites/{site}/drift/take":                    siteAdmins,
	"GET /api/v1/sites/{site}/unmatched/codes":                siteReaders,
	"GET /api/v1/sites/{site}/unmatched/causes":               siteReaders,
	"GET /api/v1/sites/{site}/unmatched/unfunded":             siteReaders,
	"GET /api/v1/sites/{site}/nodes":                          signedIn,
	"GET /api/v1/sites/{site}/queues/history":                 signedIn,

	"GET /api/v1/sites/{site}/collector":                  nobody,
	"POST /api/v1/sites/{site}/submissions":               nobody,
	"POST /api/v1/sites/{site}/servers/{server}/limits":   nobody,
	"POST /api/v1/sites/{site}/servers/{server}/snapshot": nobody,
	"POST /api/v1/sites/{site}/servers/{server}/runs":     nobody,

	"GET /api/v1/sites/{site}/roster":                                    siteReaders,
	"GET /api/v1/sites/{site}/report":                                    siteReaders,
	"POST /api/v1/sites/{site}/reconciliation":                           siteReaders,
	"POST /api/v1/sites/{site}/renewals/preview":                         siteAdmins,
	"POST /api/v1/sites/{site}/renewals":                                 siteAdmins,
	"GET /admin/usage/months":                                            siteReaders,
	"GET /admin/usage/months/{month}":                                    siteReaders,
	"POST /admin/usage/months/{month}/close":                             siteAdmins,
	"POST /admin/usage/months/{month}/reopen":                            siteAdmins,
	"GET /admin/usage/export":                                            siteReaders,
	"GET /api/v1/sites/{site}/months":                                    siteReaders,
	"GET /api/v1/sites/{site}/months/{month}/checklist":                  siteReaders,
	"GET /api/v1/sites/{site}/months/{month}/statements":                 siteReaders,
	"POST /api/v1/sites/{site}/months/{month}/close":                     siteAdmins,
	"POST /api/v1/sites/{site}/months/{month}/reopen":                    siteAdmins,
	"GET /api/v1/sites/{site}/export":                                    siteReaders,
	"GET /api/v1/sites/{site}/projects/{project}/statements":             overseers,
	"GET /api/v1/sites/{site}/projects/{project}/statements/{statement}": overseers,

	"GET /admin/report":           siteReaders,
	"GET /admin/usage/reconcile":  siteReaders,
	"POST /admin/usage/reconcile": siteReaders,
	"GET /admin/projects/renew":   siteAdmins,
	"POST /admin/projects/renew":  siteAdmins,

	"GET /sites/{site}/":                      everyone,
	"GET /sites/{site}/build":                 everyone,
	"POST /sites/{site}/build":                everyone,
	"GET /sites/{site}/build/script":          everyone,
	"GET /sites/{site}/plan":                  everyone,
	"GET /sites/{site}/check":                 everyone,
	"POST /sites/{site}/check":                everyone,
	"GET /sites/{site}/queues":                everyone,
	"GET /sites/{site}/queues/nodes":          everyone,
	"GET /sites/{site}/queues/node":           everyone,
	"GET /sites/{site}/queues/jobs":           signedIn,
	"GET /sites/{site}/saved":                 signedIn,
	"POST /sites/{site}/saved":                signedIn,
	"POST /sites/{site}/saved/{saved}/delete": {member},

	"GET /signin":         everyone,
	"POST /signin":        everyone,
	"GET /signin/forgot":  everyone,
	"POST /signin/forgot": everyone,
	"POST /signout":       everyone,
	// These need a one-time link, the demo or an identity provider, and no role stands in for that.
	"GET /signin/password":      nobody,
	"POST /signin/password":     nobody,
	"POST /signin/demo":         nobody,
	"GET /signin/oidc":          nobody,
	"GET /signin/oidc/callback": nobody,

	"GET /kept/{form}":              signedIn,
	"GET /profile":                  signedIn,
	"POST /profile/password":        signedIn,
	"POST /profile/sessions/revoke": {member},
	"GET /profile/tokens":           signedIn,
	"POST /profile/tokens":          signedIn,
	"POST /profile/tokens/revoke":   {member},
	"GET /alerts":                   signedIn,
	"POST /alerts/read":             signedIn,
	"GET /jobs":                     signedIn,
	"GET /jobs/{run}":               overseers,

	"GET /projects":                               signedIn,
	"GET /projects/new":                           applicants,
	"POST /projects/new":                          applicants,
	"GET /projects/{id}/":                         insiders,
	"GET /projects/{id}/jobs":                     insiders,
	"GET /projects/{id}/statement":                overseers,
	"GET /projects/{id}/statement.csv":            overseers,
	"GET /projects/{id}/statement.xlsx":           overseers,
	"GET /projects/{id}/blocks":                   insiders,
	"POST /projects/{id}/blocks":                  siteAdmins,
	"POST /projects/{id}/blocks/undo":             siteAdmins,
	"GET /projects/{id}/history":                  overseers,
	"GET /projects/{id}/alerts":                   overseers,
	"POST /projects/{id}/alerts":                  leaders,
	"GET /projects/{id}/members":                  overseers,
	"POST /projects/{id}/members":                 leaders,
	"GET /projects/{id}/members/{member}":         leaders,
	"POST /projects/{id}/members/{member}":        leaders,
	"POST /projects/{id}/members/{member}/cap":    leaders,
	"POST /projects/{id}/members/{member}/remove": leaders,
	"GET /projects/{id}/requests":                 overseers,
	"GET /projects/{id}/requests/more":            leaders,
	"POST /projects/{id}/requests/more":           leaders,
	"GET /projects/{id}/requests/renewal":         leaders,
	"POST /projects/{id}/requests/renewal":        leaders,
	"GET /requests/{request}":                     overseers,
	"POST /requests/{request}/withdraw":           {pi},

	"GET /admin":                           siteAdmins,
	"GET /admin/changes":                   siteAdmins,
	"GET /admin/people":                    anyAdmin,
	"GET /admin/people/new":                anyAdmin,
	"POST /admin/people/new":               anyAdmin,
	"GET /admin/people/{person}":           anyAdmin,
	"POST /admin/people/{person}/access":   siteAdmins,
	"POST /admin/people/{person}/mistake":  siteAdmins,
	"POST /admin/people/{person}/details":  siteAdmins,
	"POST /admin/people/{person}/disabled": siteAdmins,
	"POST /admin/people/{person}/link":     siteAdmins,
	"POST /admin/people/{person}/signout":  siteAdmins,
	"GET /admin/tokens":                    anyAdmin,
	"POST /admin/tokens":                   siteAdmins,
	"POST /admin/tokens/revoke":            siteAdmins,

	"GET /admin/sites":                                       anyAdmin,
	"GET /admin/new-site":                                    {portalAdmin},
	"POST /admin/new-site":                                   {portalAdmin},
	"POST /admin/sites/{site}/hidden":                        {portalAdmin},
	"POST /admin/sites/{site}/build":                         siteAdmins,
	"GET /admin/sites/{site}/build":                          siteAdmins,
	"GET /admin/sites/{site}/review":                         siteAdmins,
	"GET /admin/sites/{site}/draft.yaml":                     siteAdmins,
	"POST /admin/sites/{site}/load":                          siteAdmins,
	"POST /admin/sites/{site}/publish":                       siteAdmins,
	"POST /admin/sites/{site}/discard":                       siteAdmins,
	"GET /admin/sites/{site}/revisions":                      siteAdmins,
	"GET /admin/sites/{site}/revisions/{revision}":           siteAdmins,
	"GET /admin/sites/{site}/revisions/{revision}/site.yaml": siteAdmins,
	"POST /admin/sites/{site}/revisions/{revision}/restore":  siteAdmins,
	"POST /admin/sites/{site}/revisions/{revision}/reopen":   siteAdmins,
	"POST /admin/sites/{site}/revisions/{revision}/withdraw": siteAdmins,

	"GET /admin/sites/{site}/accuracy":    siteAdmins,
	"GET /admin/sites/{site}/drift":       siteAdmins,
	"POST /admin/sites/{site}/drift":      siteAdmins,
	"GET /admin/sites/{site}/impact":      siteAdmins,
	"POST /admin/sites/{site}/impact":     siteAdmins,
	"GET /admin/sites/{site}/impact/jobs": siteAdmins,

	"POST /admin/sites/{site}/drift/accounts": siteAdmins,
	"GET /admin/sites/{site}/reprice":         siteAdmins,
	"POST /admin/sites/{site}/reprice":        siteAdmins,

	"GET /admin/sites/{site}/":                    siteAdmins,
	"GET /admin/sites/{site}/edit/{kind}":         siteAdmins,
	"POST /admin/sites/{site}/edit/{kind}":        siteAdmins,
	"GET /admin/sites/{site}/edit/{kind}/retire":  siteAdmins,
	"POST /admin/sites/{site}/edit/{kind}/retire": siteAdmins,
	"POST /admin/sites/{site}/edit/{kind}/raise":  siteAdmins,

	"GET /admin/requests":                               anyAdmin,
	"GET /admin/requests/{request}":                     siteAdmins,
	"POST /admin/requests/{request}/approve":            siteAdmins,
	"POST /admin/requests/{request}/decline":            siteAdmins,
	"GET /admin/projects":                               siteReaders,
	"GET /admin/projects/new":                           siteAdmins,
	"POST /admin/projects/new":                          siteAdmins,
	"GET /admin/projects/template":                      anyAdmin,
	"GET /admin/projects/load":                          siteAdmins,
	"POST /admin/projects/load":                         siteAdmins,
	"GET /admin/projects/from-runs":                     siteAdmins,
	"POST /admin/projects/from-runs":                    siteAdmins,
	"GET /admin/projects/{id}/":                         siteAdmins,
	"POST /admin/projects/{id}/":                        siteAdmins,
	"POST /admin/projects/{id}/entries":                 siteAdmins,
	"POST /admin/projects/{id}/periods":                 siteAdmins,
	"GET /admin/projects/{id}/periods/{period}":         siteAdmins,
	"POST /admin/projects/{id}/periods/{period}":        siteAdmins,
	"POST /admin/projects/{id}/periods/{period}/remove": siteAdmins,
	"GET /admin/usage":                                  siteReaders,
	"GET /admin/usage/jobs":                             siteReaders,
	"GET /admin/usage/unmatched":                        siteReaders,
	"GET /admin/usage/import":                           siteReaders,
	"POST /admin/usage/import":                          siteAdmins,

	"GET /admin/usage/imports/{import}":               siteReaders,
	"GET /admin/usage/imports/{import}/void":          siteReaders,
	"POST /admin/usage/imports/{import}/void":         siteAdmins,
	"POST /admin/usage/unmatched/held":                siteAdmins,
	"GET /admin/usage/refund":                         siteAdmins,
	"POST /admin/usage/refund":                        siteAdmins,
	"GET /admin/usage/corrections":                    siteReaders,
	"GET /admin/usage/corrections/{correction}":       siteReaders,
	"POST /admin/usage/corrections/{correction}/undo": siteAdmins,
	"POST /jobs/{run}/refund":                         siteAdmins,
	"POST /admin/projects/{id}/disown":                siteAdmins,

	"GET /api/v1/sites/{site}/imports":                        siteReaders,
	"POST /api/v1/sites/{site}/imports":                       siteAdmins,
	"GET /api/v1/sites/{site}/imports/{import}":               siteReaders,
	"GET /api/v1/sites/{site}/imports/{import}/void":          siteReaders,
	"POST /api/v1/sites/{site}/imports/{import}/void":         siteAdmins,
	"GET /api/v1/sites/{site}/unmatched/held":                 siteReaders,
	"POST /api/v1/sites/{site}/unmatched/held/admit":          siteAdmins,
	"POST /api/v1/sites/{site}/unmatched/held/discard":        siteAdmins,
	"GET /api/v1/sites/{site}/refunds/preview":                siteReaders,
	"POST /api/v1/sites/{site}/refunds":                       siteAdmins,
	"GET /api/v1/sites/{site}/corrections":                    siteReaders,
	"GET /api/v1/sites/{site}/corrections/{correction}/runs":  siteReaders,
	"POST /api/v1/sites/{site}/corrections/{correction}/undo": siteAdmins,
	"POST /api/v1/sites/{site}/projects/{project}/disown":     siteAdmins,
}

func TestEveryRouteAdmitsOnlyItsRoles(t *testing.T) {
	w := newWorld(t)
	var routes []string
	spendtest.Must(0, chi.Walk(w.Router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes = append(routes, method+" "+pattern)
		return nil
	}))
	for route := range admitted {
		if !slices.Contains(routes, route) {
			t.Errorf("%s has a row, and is no route", route)
		}
	}
	for _, route := range routes {
		allowed, listed := admitted[route]
		if !listed {
			t.Errorf("%s has no row in the table", route)
			continue
		}
		for _, who := range everyone {
			reply := w.ask(who, route, w.Project)
			switch wanted := slices.Contains(allowed, who); {
			case reply.Status >= http.StatusInternalServerError, refused(route, reply) == wanted:
				t.Errorf("%s as %s gives %d %s: %.200s", route, who, reply.Status, reply.Location(), reply.Text("main"))
			case (route == "GET /jobs" || route == "GET /api/v1/sites/{site}/runs") && who == formerMember: // Their own old jobs name it.
			case !slices.Contains(insiders, who) && strings.Contains(reply.Body, "s1001"):
				t.Errorf("%s tells %s of the project", route, who)
			}
		}
		// An id of this project's must not open under another project, even for one who may see both.
		if strings.Contains(route, "{id}") && strings.Count(route, "{") > 1 || strings.Contains(route, "{project}") && strings.Count(route, "{") > 2 {
			if reply := w.ask(portalAdmin, route, w.other); !refused(route, reply) {
				t.Errorf("%s under another project gives %d: %.200s", route, reply.Status, reply.Text("main"))
			}
		}
	}
}

func TestUnderAPrefixNoRouteLeadsOutsideIt(t *testing.T) {
	w := newWorld(t, func(c *web.Config) { c.URL += "/gpu" })
	outside := func(address string) bool {
		return strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "/gpu/")
	}
	for route, allowed := range admitted {
		if strings.Contains(route, " /api/") || len(allowed) == 0 {
			continue
		}
		// The first role sees the least, and the last the most.
		for _, who := range [...]role{everyone[0], allowed[0], allowed[len(allowed)-1]} {
			reply := w.ask(who, route, w.Project)
			if slices.Contains(allowed, who) && refused(route, reply) || outside(reply.Location()) {
				t.Errorf("%s as %s gives %d %s", route, who, reply.Status, reply.Location())
			}
			for _, element := range reply.Page.Find("*").Nodes {
				for _, a := range element.Attr {
					if a.Key != "value" && a.Key != "placeholder" && outside(a.Val) {
						t.Errorf("%s as %s has %s=%q", route, who, a.Key, a.Val)
					}
				}
			}
		}
	}
}

func refused(route string, reply *webtest.Reply) bool {
	return slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, reply.Status) ||
		strings.HasPrefix(reply.Location(), link.SignIn) && route != "POST "+link.SignOut
}

type world struct {
	*spendtest.Portal
	t      *testing.T
	other  allocation.Project
	people map[role]*account.Person
	tokens map[role]string
	made   int
}

func newWorld(t *testing.T, adjust ...func(*web.Config)) *world {
	p := spendtest.Start(t, adjust...).Fill()
	w := &world{Portal: p, t: t, other: spendtest.Must(p.Projects.ByCode(t.Context(), access.Operator(), spendtest.Site, "s2002")), tokens: map[role]string{}}
	w.people = map[role]*account.Person{
		outsider: p.Person("outsider", spendtest.Site), formerMember: p.Find("bob"), otherPI: p.Find("dan"),
		member: p.Find("cat"), manager: p.Find("max"), pi: p.Find("ann"), finance: p.Finance("finance", spendtest.Site),
		otherSiteAdmin: p.SiteAdmin("other-admin", "imperial"), siteAdmin: p.SiteAdmin("site-admin", spendtest.Site), portalAdmin: p.PortalAdmin("admin"),
	}
	for who, person := range w.people {
		w.tokens[who] = p.Token(person, account.ReadBalances, account.ReadJobs, account.Estimate, account.ReadProjects, account.WriteProjects,
			account.ReadUsage, account.WriteUsage, account.ReadPolicy, account.WritePolicy, account.ReadAudit)
	}
	return w
}

var parameter = regexp.MustCompile(`\{\w+\}`)

// ask sends a request in a session of its own, about things that are made for it, so that none sees what another changed.
func (w *world) ask(who role, route string, project allocation.Project) *webtest.Reply {
	method, pattern, _ := strings.Cut(route, " ")
	client := w.As(w.people[who])
	if token := w.tokens[who]; token != "" {
		client.Header.Set("Authorization", "Bearer "+token)
	}
	if strings.HasPrefix(pattern, "/api/") {
		return w.askAPI(client, method, pattern, project)
	}
	path := w.address(pattern, project)
	if method == http.MethodGet {
		return client.Get(path)
	}
	return client.Post(path, w.formFor(pattern))
}

func (w *world) address(pattern string, project allocation.Project) string {
	query := "?site=" + spendtest.Site
	if strings.HasSuffix(pattern, "/queues/node") {
		query += "&server=pbspl4&name=cab01" // It is the node of addWaitingJob.
	}
	return parameter.ReplaceAllStringFunc(pattern, func(name string) string { return w.fill(name, project) }) + query
}

func (w *world) fill(name string, project allocation.Project) string {
	ctx, operator := w.t.Context(), account.Operator()
	w.made++
	fresh := fmt.Sprintf("user%03d", w.made)
	var id int64
	switch name {
	case "{site}":
		return spendtest.Site
	case "{project}":
		return project.Code
	case "{server}":
		return "pbspl4"
	case "{kind}":
		return "queues"
	case "{form}":
		return "gone"
	case "{asset}":
		return "portal.css"
	case "{month}":
		return "2025-09"
	case "{statement}":
		spendtest.Must(w.Books.Close(ctx, operator, spendtest.Site, books.MonthOf(w.Past.First)))
		id = 1
	case "{revision}":
		id = 1
	case "{id}":
		id = project.ID
	case "{run}":
		id = w.RunID("3")
	case "{job}":
		return w.addWaitingJob()
	case "{person}":
		id = w.Person(fresh, spendtest.Site).ID
	case "{saved}":
		id = spendtest.Must(w.Projects.SaveJob(ctx, w.people[member], spendtest.Site, fresh, builder.Form{}, w.Project.ID))
	case "{period}":
		day := spendtest.Day("2030-01-01").Time().AddDate(0, 0, w.made).Format("2006-01-02")
		id = w.AddPeriod(w.Project, day, day).ID
	case "{import}":
		id = int64(w.addImport())
	case "{correction}":
		id = w.addRefund()
	case "{block}":
		id = w.addBlock()
	case "{member}":
		spendtest.Must(0, w.Projects.AddMember(ctx, operator, w.Project, allocation.Newcomer{User: fresh, Role: access.Member}, "test"))
		members := spendtest.Must(w.Projects.Members(ctx, access.Operator(), w.Project))
		id = members[slices.IndexFunc(members, func(m allocation.Member) bool { return m.User == fresh })].ID
	case "{request}":
		for _, waiting := range spendtest.Must(w.Projects.Requests(ctx, access.Operator(), allocation.RequestFilter{Site: w.Project.Site})) {
			_ = w.Projects.Decline(ctx, operator, waiting.ID, "test") // Most are decided already.
		}
		terms := allocation.Terms{Span: w.Current.Span, Amounts: allocation.Amounts{"SBU": job.Whole(1)}}
		id = spendtest.Must(w.Projects.Apply(ctx, w.people[pi], allocation.Application{Kind: allocation.More, Project: w.Project, Terms: terms, Justification: "test"}, ""))
	default:
		w.t.Fatalf("no value for %s", name)
	}
	return strconv.FormatInt(id, 10)
}

// formFor fills in the forms whose fields, and not whose address, say what they act on.
func (w *world) formFor(pattern string) url.Values {
	ctx, form := w.t.Context(), url.Values{}
	newestToken := func(owner *account.Person, kind account.TokenKind, siteID string) string {
		w.made++
		request := account.TokenRequest{Name: strconv.Itoa(w.made), Kind: kind, Site: siteID, Scopes: []account.Scope{account.Estimate}, Days: 1}
		secret := spendtest.Must(w.Accounts.NewToken(ctx, owner, request))
		return strconv.FormatInt(spendtest.Must(w.Accounts.Token(ctx, secret, account.Checked)).ID, 10)
	}
	switch pattern {
	case "/profile/tokens/revoke":
		form.Set("token", newestToken(w.people[member], account.Personal, ""))
	case "/admin/tokens/revoke":
		form.Set("token", newestToken(account.Operator(), account.Service, spendtest.Site))
	case "/profile/sessions/revoke":
		w.As(w.people[member])
		form.Set("session", strconv.FormatInt(spendtest.Must(w.Accounts.Sessions(ctx, w.people[member]))[0].ID, 10))
	case "/admin/tokens":
		form = url.Values{"name": {"hook"}, "site": {spendtest.Site}, "scope": {string(account.Estimate)}, "days": {"30"}}
	case "/admin/people/{person}/mistake":
		form.Set("mistake", fmt.Sprintf("%s user%03d", spendtest.Site, w.made))
	case "/admin/people/{person}/access":
		w.made++
		form.Set("user:"+spendtest.Site, fmt.Sprintf("user%03d", w.made))
	}
	return form
}
