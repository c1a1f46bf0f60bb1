package link

import (
	"net/url"
	"strconv"
)

// The admins' list of sites, and where one is begun.
const (
	Sites   = "/admin/sites"
	NewSite = "/admin/new-site"
)

// Policy is where a site's draft is edited. Its other admin pages lie under it.
func Policy(siteID string) string { return Sites + "/" + url.PathEscape(siteID) }

// Review shows what a draft changes, and publishes it.
func Review(siteID string) string { return Policy(siteID) + "/review" }

// TryDraft is the job builder on a site's draft.
func TryDraft(siteID string) string { return Policy(siteID) + "/build" }

// Drift compares a site with its scheduler.
func Drift(siteID string) string { return Policy(siteID) + "/drift" }

// DriftAccounts takes a listing of accounts or groups.
func DriftAccounts(siteID string) string { return Drift(siteID) + "/accounts" }

// Revisions is a site's history.
func Revisions(siteID string) string { return Policy(siteID) + "/revisions" }

// Revision shows what one revision changed.
func Revision(siteID string, number int) string {
	return Revisions(siteID) + "/" + strconv.Itoa(number)
}
