package web_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"gpuportal/internal/job"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

// ownAffairs are the addresses at which the finance role may send a form: each only works something out, or changes what is their own.
var ownAffairs = []string{
	"/profile", "/signin", "/signout", "/alerts/read", "/sites/", link.Reconcile,
	"/api/v1/sites/{site}/estimate", "/api/v1/sites/{site}/plan", "/api/v1/sites/{site}/reconciliation",
}

func isOwnAffair(path string) bool {
	return slices.ContainsFunc(ownAffairs, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func TestFinanceMayChangeOnlyItsOwnAffairs(t *testing.T) {
	for route, allowed := range admitted {
		method, pattern, _ := strings.Cut(route, " ")
		if method != http.MethodGet && slices.Contains(allowed, finance) && !isOwnAffair(pattern) {
			t.Errorf("%s admits %s", route, finance)
		}
	}
}

func TestFinanceIsOfferedNothingThatItCannotUse(t *testing.T) {
	w := newWorld(t)
	w.Import(spendtest.Site, spendtest.Log(
		spendtest.Run{ID: 20, User: "zoe", Group: "stray", End: "2027-02-01 12:00", Hours: 1},
		spendtest.Run{ID: 21, User: "zoe", End: "2027-02-01 12:00", Hours: 1, Vnodes: "(unlisted:ncpus=4:ngpus=1)", Queue: "unlisted"},
	))
	browser := w.As(w.people[finance])
	tried := map[string]bool{}
	for route, allowed := range admitted {
		if !strings.HasPrefix(route, "GET ") || strings.Contains(route, " /api") || !slices.Contains(allowed, finance) {
			continue
		}
		page := w.ask(finance, route, w.Project).Page
		for _, form := range page.Find("form[method=post]").EachIter() {
			if action := form.AttrOr("action", ""); !isOwnAffair(action) {
				t.Errorf("%s has a form for %s", route, action)
			}
		}
		addresses := page.Find("a[href^='/']").Map(func(_ int, a *goquery.Selection) string { return a.AttrOr("href", "") })
		for _, address := range job.Each(addresses, func(text string) *url.URL { return spendtest.Must(url.Parse(text)) }) {
			if tried[address.Path] || strings.HasPrefix(address.Path, link.SignIn) {
				continue
			}
			tried[address.Path] = true
			if reply := browser.Get(address.RequestURI()); refused(route, reply) {
				t.Errorf("%s leads to %s, which gives %d", route, address, reply.Status)
			}
		}
	}
}
