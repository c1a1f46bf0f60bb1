package account

import (
	"encoding/json"
	"slices"
	"time"

	"gpuportal/internal/job"
)

// HeldName is one spell for which a person had a scheduler user name.
type HeldName struct {
	Site, User string
	// KnownAs is what all their runs at the site are counted under: their user name now, or a label if they have none.
	KnownAs string
	// First and Last are the days whose runs are theirs. Each is a date on the site's calendar, as midnight in UTC.
	// First is zero for the name's first holder, and Last while they have it.
	First, Last time.Time
}

// Current reports whether they still have the name.
func (n HeldName) Current() bool { return n.Last.IsZero() }

// Days words the days whose runs are theirs.
func (n HeldName) Days() string {
	const layout = "2 Jan 2006"
	switch {
	case n.First.IsZero() && n.Current():
		return "from the start"
	case n.First.IsZero():
		return "until " + n.Last.Format(layout)
	case n.Current():
		return "from " + n.First.Format(layout)
	case n.Last.Before(n.First):
		return "for no whole day"
	}
	return "from " + n.First.Format(layout) + " to " + n.Last.Format(layout)
}

// HeldNames are a person's user names, the oldest first.
type HeldNames []HeldName

// ReadHeldNames reads the column held_names, which is null for someone who never had one.
func ReadHeldNames(column []byte) HeldNames {
	var names HeldNames
	_ = json.Unmarshal(column, &names) // The database writes it, so only null fails.
	return names
}

// At returns those of one site.
func (all HeldNames) At(siteID string) HeldNames {
	return slices.DeleteFunc(slices.Clone(all), func(n HeldName) bool { return n.Site != siteID })
}

// Current returns the name that they have now, among those of one site. It is empty if they have none.
func (all HeldNames) Current() string {
	at := slices.IndexFunc(all, HeldName.Current)
	if at < 0 {
		return ""
	}
	return all[at].User
}

// Former returns the other names that they had, among those of one site.
func (all HeldNames) Former() []string {
	var former []string
	for _, n := range all {
		if n.User != all.Current() {
			former = job.AppendNew(former, n.User)
		}
	}
	return former
}

// KnownAs returns what their runs are counted under, among the names of one site. It is empty if they never had one.
func (all HeldNames) KnownAs() string {
	if len(all) == 0 {
		return ""
	}
	return all[0].KnownAs
}

// Include reports whether they ever had a name.
func (all HeldNames) Include(user string) bool {
	return slices.ContainsFunc(all, func(n HeldName) bool { return n.User == user })
}

// Cover reports whether the runs of a user name on a day are theirs.
func (all HeldNames) Cover(user string, day time.Time) bool {
	return slices.ContainsFunc(all, func(n HeldName) bool {
		return n.User == user && (n.First.IsZero() || !day.Before(n.First)) && (n.Current() || !day.After(n.Last))
	})
}

// OnlyName returns the names of someone who has had one name from the start.
func OnlyName(siteID, user string) HeldNames {
	return HeldNames{{Site: siteID, User: user, KnownAs: user}}
}
