package sso

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"gpuportal/internal/job"
)

// FromEnvironment reads the PORTAL_OIDC_* settings. It returns nil if no issuer is named, and does not contact it.
func FromEnvironment(getenv func(string) string) (*Provider, error) {
	p := &Provider{
		Name:         cmp.Or(getenv("PORTAL_OIDC_NAME"), "single sign-on"),
		issuer:       getenv("PORTAL_OIDC_ISSUER"),
		clientID:     getenv("PORTAL_OIDC_CLIENT_ID"),
		clientSecret: getenv("PORTAL_OIDC_CLIENT_SECRET"),
		scopes:       strings.Fields(cmp.Or(getenv("PORTAL_OIDC_SCOPES"), "profile email")),
	}
	switch {
	case p.issuer == "":
		return nil, nil
	case !protectedInTransit(p.issuer):
		return nil, errors.New("PORTAL_OIDC_ISSUER must be an https:// address; http:// will do only on loopback")
	case p.clientID == "":
		return nil, errors.New("PORTAL_OIDC_ISSUER needs PORTAL_OIDC_CLIENT_ID")
	}
	if !slices.Contains(p.scopes, oidc.ScopeOpenID) {
		p.scopes = append([]string{oidc.ScopeOpenID}, p.scopes...)
	}
	var err error
	if p.InvitedOnly, err = strconv.ParseBool(cmp.Or(getenv("PORTAL_OIDC_INVITED_ONLY"), "false")); err != nil {
		return nil, errors.New("PORTAL_OIDC_INVITED_ONLY must be true or false")
	}
	p.userClaims, err = parseUserClaims(getenv("PORTAL_OIDC_USER_CLAIM"))
	return p, err
}

func protectedInTransit(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// everySite is the key of the claim for sites that have none of their own.
const everySite = ""

func parseUserClaims(setting string) (map[string]string, error) {
	claims := map[string]string{}
	for part := range strings.FieldsFuncSeq(setting, func(r rune) bool { return r == ',' }) {
		siteID, claim, forOne := strings.Cut(part, "=")
		if !forOne {
			siteID, claim = everySite, part
		}
		siteID = strings.TrimSpace(siteID)
		claim = strings.TrimSpace(claim)
		if claim == "" || claims[siteID] != "" {
			return nil, fmt.Errorf("PORTAL_OIDC_USER_CLAIM takes one CLAIM for every site, or SITE=CLAIM once for each, with commas between: %s does not fit", job.Quote(part))
		}
		claims[siteID] = claim
	}
	return claims, nil
}

// CheckSites reports a claim that is set for a site that does not exist.
func (p *Provider) CheckSites(known []string) error {
	for siteID := range p.userClaims {
		if siteID != everySite && !slices.Contains(known, siteID) {
			return fmt.Errorf("PORTAL_OIDC_USER_CLAIM names the site %s, and this portal has %s", job.Quote(siteID), job.List(known, "and"))
		}
	}
	return nil
}
