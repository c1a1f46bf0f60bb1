package setting

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

// Limits are all of one server's queues and QoS.
type Limits struct {
	Queues []Entry `json:"queues,omitempty"`
	// QoS is empty where the scheduler keeps none.
	QoS      []Entry `json:"qos,omitempty"`
	OldStyle bool    `json:"old_style,omitempty" doc:"PBS has limits such as max_user_run, and so refuses those such as max_run."`
}

// LimitsReport is a server's limits at a moment, or else why they could not be read.
type LimitsReport struct {
	Taken   time.Time `json:"taken"`
	Failure string    `json:"failure,omitempty"`
	Limits
}

// Check returns the first reason why the report cannot be real, or nil.
func (r *LimitsReport) Check() error {
	const firstYear = 2000
	switch {
	case r.Taken.Year() < firstYear:
		return errors.New("it does not say when it was taken")
	case (r.Failure == "") == (len(r.Queues) == 0):
		return errors.New("it must have either queues or a failure")
	case len(r.Queues) > site.LongestList || len(r.QoS) > site.LongestList:
		return fmt.Errorf("it has more queues or QoS than the portal's limit of %s", job.Number(site.LongestList))
	}
	for _, e := range slices.Concat(r.Queues, r.QoS) {
		if len(e.RoutesTo) > site.LongestList {
			return fmt.Errorf("%s has more destinations than the portal's limit of %s", job.Quote(e.Name), job.Number(site.LongestList))
		}
		for _, key := range Keys {
			for _, value := range [...]int64{e.Values[key], e.Own[key]} {
				if !key.Holds(value) {
					return fmt.Errorf("%s of %s cannot be %d", key, job.Quote(e.Name), value)
				}
			}
		}
	}
	return nil
}

// Usable leaves out what no site could have: names that are not safe, and keys from a newer collector.
func (l Limits) Usable() Limits {
	usable := func(entries []Entry) (kept []Entry) {
		for _, e := range entries {
			if site.IsName(e.Name) && !slices.ContainsFunc(kept, func(earlier Entry) bool { return earlier.Name == e.Name }) {
				e.Values, e.Own, e.Words = e.Values.usable(), e.Own.usable(), e.Words.usable()
				e.RoutesTo = slices.DeleteFunc(slices.Clone(e.RoutesTo), func(name string) bool { return !site.IsName(name) })
				kept = append(kept, e)
			}
		}
		return kept
	}
	return Limits{usable(l.Queues), usable(l.QoS), l.OldStyle}
}

func (v Values) usable() Values {
	v = maps.Clone(v)
	maps.DeleteFunc(v, func(key Key, _ int64) bool { return !slices.Contains(Keys, key) })
	return v
}

func (w Words) usable() Words {
	w = maps.Clone(w)
	maps.DeleteFunc(w, func(key Key, text string) bool {
		if key == PartitionQoS {
			return text != "" && !site.IsName(text)
		}
		return !slices.Contains(QoSWordKeys, key) || len(text) > site.LongestText || strings.ContainsFunc(text, unicode.IsControl)
	})
	return w
}
