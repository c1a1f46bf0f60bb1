package webtest

import (
	"gpuportal/internal/account"
	"gpuportal/internal/catalog"
	"gpuportal/internal/site"
)

// HookToken makes the token that a site's submit hook holds.
func (p *Portal) HookToken(siteID string) string {
	request := account.TokenRequest{Kind: account.Service, Name: "hook", Site: siteID, Scopes: []account.Scope{account.Hook}, Days: 100}
	secret, err := p.Accounts.NewToken(p.t.Context(), account.Operator(), request)
	p.must(err)
	return secret
}

// SetAwards publishes a revision of a site that says what it refuses.
func (p *Portal) SetAwards(siteID string, awards site.Awards) {
	inForce, _ := p.Catalog.Site(siteID, p.Now())
	next := *inForce
	next.Awards = awards
	_, err := p.Catalog.Publish(p.t.Context(), catalog.Publication{Site: &next, By: "test", Reason: "test"})
	p.must(err)
}
