package api

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/errcode"
)

// Paging is the input that every list takes.
type Paging struct {
	Cursor string `query:"cursor" doc:"The next_cursor of the page before, which had the same filters."`
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"100" doc:"The size of a page."`
}

// Page is the part of a list's reply that leads on.
type Page struct {
	NextCursor string `json:"next_cursor,omitempty" doc:"Left out on the last page."`
}

var errBadCursor = errcode.Refuse("cursor", "the cursor is not one that this list gave")

// cursorPrefix keeps other text, such as a page number, from passing for a cursor.
const cursorPrefix = "1:"

// pageBefore leads on from a place in a list's own terms, or nowhere from an empty one.
func pageBefore(place string) Page {
	if place == "" {
		return Page{}
	}
	return Page{base64.RawURLEncoding.EncodeToString([]byte(cursorPrefix + place))}
}

// place is what pageBefore was given, and is empty for the first page.
func (p Paging) place() (string, error) {
	decoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	place, prefixed := strings.CutPrefix(string(decoded), cursorPrefix)
	if p.Cursor != "" && (err != nil || !prefixed) {
		return "", errBadCursor
	}
	return place, nil
}

// number reads a place that is a whole number, and gives 0 for the first page.
func (p Paging) number() (int64, error) {
	place, err := p.place()
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseInt(cmp.Or(place, "0"), 10, 64)
	if err != nil || number < 0 {
		return 0, errBadCursor
	}
	return number, nil
}

// pageOf orders a whole list by a key that no two items share, and cuts a page out. Items that come or go shift no other.
func pageOf[T any](all []T, p Paging, key func(T) string) ([]T, Page, error) {
	after, err := p.place()
	if err != nil {
		return nil, Page{}, err
	}
	rest := slices.DeleteFunc(append([]T{}, all...), func(item T) bool { return key(item) <= after })
	slices.SortFunc(rest, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	if len(rest) <= p.Limit {
		return rest, Page{}, nil
	}
	return rest[:p.Limit], pageBefore(key(rest[p.Limit-1])), nil
}

// pageOfFixed cuts a page out of a list that never changes, and keeps its order.
func pageOfFixed[T any](all []T, p Paging) ([]T, Page, error) {
	skipped, err := p.number()
	if err != nil || skipped > int64(len(all)) {
		return nil, Page{}, errBadCursor
	}
	if end := int(skipped) + p.Limit; end < len(all) {
		return all[skipped:end], pageBefore(strconv.Itoa(end)), nil
	}
	return all[skipped:], Page{}, nil
}

// byNames is a key that orders by the first name, and then by the second.
func byNames(first, second string) string { return first + "\x00" + second }

func oldestFirst(number int64) string { return fmt.Sprintf("%019d", number) }

func newestFirst(number int64) string { return oldestFirst(math.MaxInt64 - number) }
