package ui

import "slices"

// unread is the top bar's count of alerts. It is left at zero on the pages that must need no database,
// and when it cannot be read, which is no reason to lose the page.
func (v *Visit) unread(page Page) int {
	mayQuery := page.UsesDatabase || !slices.Contains(siteSections[:], page.Section)
	if v.SessionID == 0 || v.CountUnread == nil || !mayQuery {
		return 0
	}
	count, err := v.CountUnread()
	if err != nil {
		return 0
	}
	return count
}
