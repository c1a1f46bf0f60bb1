package allocation

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres"
	"gpuportal/internal/postgres/db"
)

// placeholders are what people write where there is nothing to write yet, as Fold leaves it.
var placeholders = strings.Fields(`
	tbd tba tbc todo tobedetermined tobedecided tobeconfirmed tobeannounced tobeadvised tobenamed tobehired
	none nobody noone no nil null nan na nn notapplicable notassigned unassigned unknown pending vacant empty blank x xx xxx
	kein keine keiner niemand offen unbekannt entfällt ka aucun aucune néant inconnu àdéfinir àconfirmer
	ninguno ninguna nadie pendiente pordefinir nessuno dadefinire nenhum geen nvt brak нет 无 待定 なし 未定`)

// Fold keeps only the letters and digits of a text, in lower case, so that N/A, n.a. and NA are one word.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// IsPlaceholder reports whether a text stands for nothing, as TBD, none and a dash do. A spreadsheet's #N/A is an error instead.
func IsPlaceholder(text string) bool {
	onlyMarks := text != "" && strings.Trim(text, "-–—?./* ") == ""
	return onlyMarks || !strings.HasPrefix(text, "#") && slices.Contains(placeholders, Fold(text))
}

var (
	ownName    = regexp.MustCompile(`^(\p{Lu}\.)*(\p{Lu}\p{Ll}+[-.]?)+$|[^\x00-\x7f]`)
	headCount  = regexp.MustCompile(`^\d{1,3}$`)
	references = strings.Fields("same ditto idem all everyone others various yes")
)

// otherReading says what a typed word is more likely to be than a user name. It is empty for most.
func otherReading(word string) string {
	switch {
	case IsPlaceholder(word):
		return "a placeholder"
	case strings.Contains(word, "@"):
		return "an e-mail address"
	case strings.ContainsAny(word, "/+"):
		return "several people"
	case slices.Contains(references, Fold(word)):
		return "a remark"
	case headCount.MatchString(word):
		return "a number of people"
	case ownName.MatchString(word):
		return "a person's own name"
	}
	return ""
}

// checkTypedUser refuses a word that is unlikely to be a user name, unless the site has a user of that very name.
func (s *Store) checkTypedUser(ctx context.Context, siteID, name string) error {
	reading := otherReading(name)
	lower := strings.ToLower(name)
	if reading == "" && name == lower {
		return nil
	}
	known, err := s.q.KnownUserNames(ctx, db.KnownUserNamesParams{SiteID: siteID, Names: []string{name, lower}})
	switch {
	case err != nil || slices.Contains(known, name):
		return err
	case len(known) > 0:
		return errcode.Refuse(FieldUser, "%s differs only in case from the user %s; spell it as the scheduler does", job.Quote(name), lower)
	case reading == "":
		return nil
	}
	return errcode.Refuse(FieldUser, "%s looks like %s, and not a user name such as ab123; "+
		"if it is one, add them after their first job, or once an admin has given it to their account", job.Quote(name), reading)
}

// isNobody reports whether a typed name is a placeholder that no user of the site happens to have.
func (s *Store) isNobody(ctx context.Context, siteID string, n Newcomer) (bool, error) {
	if !n.Typed || !IsPlaceholder(n.User) {
		return false, nil
	}
	known, err := s.q.KnownUserNames(ctx, db.KnownUserNamesParams{SiteID: siteID, Names: []string{postgres.Storable(n.User)}})
	return len(known) == 0, err
}
