package alert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/audit"
	"gpuportal/internal/job"
	"gpuportal/internal/postgres/db"
)

const (
	mostThresholds = 10
	// A balance can go below zero, so a threshold may lie past the award.
	highestThreshold = 200
	mostExpiryDays   = 365
)

// Settings say when a project's PI and managers are told. ParseThresholds and ParseExpiryDays give values that are in range.
type Settings struct {
	// Thresholds are percentages of the award, in rising order.
	Thresholds []int
	Shortfall  bool
	// ExpiryDays is how long before a period's last day they are told, or zero for never.
	ExpiryDays int
}

func defaults() Settings {
	return Settings{Thresholds: []int{50, 75, 90, 100}, Shortfall: true, ExpiryDays: 30}
}

// Off reports whether they are never told.
func (s Settings) Off() bool { return len(s.Thresholds) == 0 && !s.Shortfall && s.ExpiryDays == 0 }

// String reads "at 80% and 100% of the award and on a forecast shortfall", or "never".
func (s Settings) String() string {
	if s.Off() {
		return "never"
	}
	var occasions []string
	if len(s.Thresholds) > 0 {
		occasions = append(occasions, "at "+job.List(s.Percentages(), "and")+" of the award")
	}
	if s.Shortfall {
		occasions = append(occasions, "on a forecast shortfall")
	}
	if s.ExpiryDays > 0 {
		occasions = append(occasions, job.Count(s.ExpiryDays, "day")+" before the award ends")
	}
	return job.List(occasions, "and")
}

// Percentages words each threshold.
func (s Settings) Percentages() []string {
	return job.Each(s.Thresholds, func(percent int) string { return strconv.Itoa(percent) + "%" })
}

// ParseThresholds reads a list such as "50, 80% and 100", which may be empty.
func ParseThresholds(text string) ([]int, error) {
	var thresholds []int
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;%", r) }) {
		if strings.EqualFold(word, "and") {
			continue
		}
		percent, err := strconv.Atoi(word)
		if err != nil || percent < 1 || percent > highestThreshold {
			return nil, fmt.Errorf("%s is not a whole percentage from 1 to %d", job.Quote(word), highestThreshold)
		}
		thresholds = append(thresholds, percent)
	}
	slices.Sort(thresholds)
	thresholds = slices.Compact(thresholds)
	if len(thresholds) > mostThresholds {
		return nil, fmt.Errorf("that is %d thresholds, and a project may have %d", len(thresholds), mostThresholds)
	}
	return thresholds, nil
}

// ParseExpiryDays reads a number of days, which is zero if it is left blank.
func ParseExpiryDays(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	number := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "days"), "day")
	days, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || days < 0 || days > mostExpiryDays {
		return 0, fmt.Errorf("%s is not a whole number of days up to %d", job.Quote(text), mostExpiryDays)
	}
	return days, nil
}

// Settings returns a project's settings, or the defaults if its PI has chosen none.
func (s *Store) Settings(ctx context.Context, v access.Viewer, p allocation.Project) (Settings, error) {
	if err := p.Rights(v).MustSeeAll(); err != nil {
		return Settings{}, err
	}
	all, err := settingsOf(ctx, db.New(s.database.Pool), p)
	return all[p.ID], err
}

func settingsOf(ctx context.Context, q *db.Queries, projects ...allocation.Project) (map[int64]Settings, error) {
	all := make(map[int64]Settings, len(projects))
	for _, p := range projects {
		all[p.ID] = defaults()
	}
	rows, err := q.ListAlertSettings(ctx, slices.Collect(maps.Keys(all)))
	for _, row := range rows {
		all[row.ProjectID] = Settings{row.Thresholds, row.Shortfall, row.ExpiryDays}
	}
	return all, err
}

// SetSettings changes a project's settings, and records that in its history.
func (s *Store) SetSettings(ctx context.Context, by *account.Person, p allocation.Project, to Settings, reason string) error {
	return s.EditSettings(ctx, by, p, reason, func(Settings) (Settings, error) { return to, nil })
}

// EditSettings sets what edit makes of a project's settings, with no other change in between.
func (s *Store) EditSettings(ctx context.Context, by *account.Person, p allocation.Project, reason string, edit func(Settings) (Settings, error)) error {
	change := func(tx pgx.Tx) error {
		q := db.New(tx)
		was, err := settingsOf(ctx, q, p)
		if err != nil {
			return err
		}
		to, err := edit(was[p.ID])
		if err != nil {
			return err
		}
		reason, err := audit.CleanReason(reason, audit.LongestReason)
		if err != nil || was[p.ID].String() == to.String() {
			return err
		}
		if err := q.SetAlertSettings(ctx, db.SetAlertSettingsParams{
			ProjectID: p.ID, Thresholds: append([]int{}, to.Thresholds...), Shortfall: to.Shortfall, ExpiryDays: to.ExpiryDays,
		}); err != nil {
			return err
		}
		return audit.Record(ctx, tx, audit.Event{
			At: s.now(), Who: by.Actor(), Site: p.Site, Project: p.ID, Kind: "project.alerts", Reason: reason,
			Summary: fmt.Sprintf("Set alerts to go out %s (was: %s)", to, was[p.ID]),
		})
	}
	return s.database.InTx(ctx, func(tx pgx.Tx) error {
		return s.projects.In(tx).Edit(ctx, by, p, func(*allocation.Store, allocation.Project) error { return change(tx) })
	})
}
