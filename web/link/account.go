package link

import (
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// Addresses for signing in, and for those who have.
const (
	SignIn         = "/signin"
	DemoSignIn     = "/signin/demo"
	SingleSignOn   = "/signin/oidc"
	SignOnCallback = "/signin/oidc/callback"
	ForgotPassword = "/signin/forgot"
	ChoosePassword = "/signin/password"
	SignOut        = "/signout"
	// KeptForms is followed by the id of a form that was sent after its session had ended.
	KeptForms = "/kept/"

	Projects = "/projects"
	MyJobs   = "/jobs"

	Profile         = "/profile"
	ProfilePassword = "/profile/password"
	ProfileSessions = "/profile/sessions/revoke"
	PersonalTokens  = "/profile/tokens"

	Admin         = "/admin"
	People        = "/admin/people"
	NewPerson     = "/admin/people/new"
	ServiceTokens = "/admin/tokens"
	Changes       = "/admin/changes"
)

// Person is an admin's page about someone.
func Person(id int64) string { return People + "/" + strconv.FormatInt(id, 10) }

// PasswordLink is a one-time link to choose a password. The secret is in the query, which the portal never logs.
func PasswordLink(secret string) string { return ChoosePassword + "?key=" + url.QueryEscape(secret) }

// ThenTo adds to a sign-in address where to go afterwards.
func ThenTo(address, next string) string {
	if next == "" {
		return address
	}
	return address + "?next=" + url.QueryEscape(next)
}

// Local returns an address that came from outside if it is a path on this portal, and otherwise nothing.
func Local(address string) string {
	path, _, _ := strings.Cut(address, "?")
	// Browsers read a backslash as a slash, and drop tabs and line ends.
	if !strings.HasPrefix(path, "/") || strings.Contains(path, "//") || strings.Contains(path, `\`) ||
		strings.ContainsFunc(address, unicode.IsControl) {
		return ""
	}
	return address
}
