package account

import (
	"cmp"
	"net/mail"
	"regexp"
	"strings"
	"unicode/utf8"

	"gpuportal/internal/audit"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
)

// Details say who a person is.
type Details struct {
	// Login is kept in lower case, and never changes.
	Login string
	// Name left empty becomes the login.
	Name string
	// Email may be empty. No two people share one.
	Email string
}

const (
	longestLogin   = 64
	longestName    = 100
	longestEmail   = 254
	longestBrowser = 1000
)

var loginPattern = regexp.MustCompile(`^[a-z0-9_][a-z0-9._-]*$`)

func foldLogin(login string) string { return strings.ToLower(strings.TrimSpace(login)) }

// Clean returns the details as they would be kept, or an *errcode.Error.
func (d Details) Clean() (Details, error) {
	d.Login = foldLogin(d.Login)
	d.Email = strings.TrimSpace(d.Email)
	d.Name = cmp.Or(strings.Join(strings.Fields(d.Name), " "), d.Login)
	if len(d.Login) > longestLogin || !loginPattern.MatchString(d.Login) {
		return d, errcode.Refuse("login", "%s cannot be a login: use up to 64 of a–z, 0–9, dot, hyphen and underscore, with no dot or hyphen first", job.Quote(d.Login))
	}
	if d.Email != "" && !isEmail(d.Email) {
		return d, errcode.Refuse("email", "%s is not an e-mail address such as name@example.org", job.Quote(d.Email))
	}
	return d, checkLine("name", d.Name, longestName)
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && len(text) <= longestEmail
}

func checkLine(field, text string, longest int) error {
	if length := utf8.RuneCountInString(text); length > longest {
		return errcode.Refuse(field, "the %s has %s, and may have %s", field, job.Count(length, "character"), job.Number(longest))
	}
	if !audit.IsLine(text) {
		return errcode.Refuse(field, "the %s %s holds a character that cannot be shown", field, job.Quote(text))
	}
	return nil
}
