package policy

import (
	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/site"
)

// Authorize is the gate of every read and change of one site's policy, here and in the packages below. The site need not exist yet.
func Authorize(who *account.Person, siteID string) error {
	if !site.IsID(siteID) {
		return errcode.ErrNotFound
	}
	if !who.Administers(siteID) {
		return account.ErrNotAdmin
	}
	return nil
}

// AuthorizeAdding is the gate of adding a site, and of hiding one.
func AuthorizeAdding(who *account.Person) error {
	if !who.AdministersPortal() {
		return errcode.Forbid("only an admin of the whole portal, or a service's token for all sites, adds or hides sites")
	}
	return nil
}
