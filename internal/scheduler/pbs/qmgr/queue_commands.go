package qmgr

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

func (w *writer) queue(q setting.Revised) {
	name := q.Next.Name
	w.queueType(q)
	var written []string
	for _, a := range attributes {
		was, is := a.Key.In(q.Old), a.Key.In(q.Next)
		switch {
		case was.Of(q.Old) == is.Of(q.Next):
		case a.PerUser && w.oldStyle && a.OldPBS == "":
			w.Remark("A server with old-style limits has none on the jobs that a user may queue, and refuses %s.", a.PBS)
			continue
		case q.Next.Routes() && (isOnlyForRunning(a) || strings.HasPrefix(a.PBS, "default_chunk.")): // PBS refuses these there.
		case a.PerUser && !w.oldStyle:
			w.limitForEachUser(name, a.PBS, attributeText(a.PBS, q.Next))
		case a.PerUser:
			w.set(name, a.OldPBS, attributeText(a.PBS, q.Next))
		case !slices.Contains(written, a.PBS):
			w.set(name, a.PBS, attributeText(a.PBS, q.Next))
			written = append(written, a.PBS)
			if is != a.Key {
				w.Remark("nodect counts chunks, and so limits nodes only for jobs with one chunk on each. To limit chunks, give the queue its most chunks.")
			}
		}
		for _, key := range [...]setting.Key{a.Key, is, was} {
			if key == a.Key || key == is || key.Of(q.Next) == 0 {
				w.Make(q.Path.Child(string(key)))
			}
		}
	}
	w.defaultLabels(name, "default_chunk.", q.Old.Defaults.Chunk.Labels, q.Next.Defaults.Chunk.Labels)
	w.defaultLabels(name, "resources_default.", q.Old.Defaults.Job.Labels, q.Next.Defaults.Job.Labels)
	w.Make(q.Path.Child("defaults.chunk.labels"))
	w.Make(q.Path.Child("defaults.job.labels"))
	groups := q.Next.Groups
	if !slices.Equal(q.Old.Groups, groups) {
		if len(groups) > 0 {
			w.set(name, "acl_groups", `"`+strings.Join(groups, ",")+`"`)
		}
		w.set(name, "acl_group_enable", truth(len(groups) > 0))
		w.Make(q.Path.Child("groups"))
	}
	// A new queue opens last, so that no job gets in before its limits do.
	for _, state := range [...]struct {
		attribute string
		opposite  setting.Key
	}{{"started", setting.Stopped}, {"enabled", setting.Closed}} {
		value, changed := q.Changed(state.opposite)
		if changed || q.New {
			w.set(name, state.attribute, truth(value == 0))
			w.Make(q.Path.Child(string(state.opposite)))
		}
	}
}

func (w *writer) queueType(q setting.Revised) {
	name, kind := q.Next.Name, "Execution"
	if q.Next.Routes() {
		kind = "Route"
	}
	rerouted := !slices.Equal(q.Old.RoutesTo, q.Next.RoutesTo)
	if rerouted && !q.Next.Routes() {
		w.set(name, "route_destinations", "")
	}
	if q.New {
		w.qmgr("create queue %s queue_type = %s", name, kind)
	} else if q.Old.Routes() != q.Next.Routes() {
		w.set(name, "queue_type", kind)
		w.Remark("PBS changes the type of a queue only while it has no jobs, and no attribute that belongs to the other type.")
	}
	if rerouted && q.Next.Routes() {
		w.set(name, "route_destinations", `"`+strings.Join(q.Next.RoutesTo, ",")+`"`)
	}
	w.Make(q.Path.Child("routes_to"))
}

// set unsets an attribute whose text is empty.
func (w *writer) set(queue, attribute, text string) {
	if text == "" {
		w.qmgr("unset queue %s %s", queue, attribute)
		return
	}
	w.qmgr("set queue %s %s = %s", queue, attribute, text)
}

// limitForEachUser adds to a limit and takes from it, since it may also hold limits on single users and groups.
func (w *writer) limitForEachUser(queue, attribute, text string) {
	if text == "" {
		w.qmgr(`set queue %s %s -= "[u:PBS_GENERIC]"`, queue, attribute)
		return
	}
	w.qmgr(`set queue %s %s += "[u:PBS_GENERIC=%s]"`, queue, attribute, text)
	w.Remark("PBS refuses a limit for PBS_GENERIC while it has any old-style limit, such as max_user_run. If yours has, mark the server so in the site.")
}

func (w *writer) defaultLabels(queue, group string, old, next []job.Label) {
	for _, label := range old {
		if !job.HasLabel(next, label.Name) {
			w.set(queue, group+label.Name, "")
		}
	}
	for _, label := range next {
		if !slices.Contains(old, label) {
			w.set(queue, group+label.Name, label.Value)
		}
	}
}

// attributeText writes an attribute from all the figures that share it. It is empty where none is set.
func attributeText(attribute string, q *site.Queue) string {
	var words []string
	for _, a := range attributes {
		if a.PBS == attribute && a.Key.In(q).Of(q) != 0 {
			words = append(words, figureText(a, a.Key.In(q).Of(q)))
		}
	}
	return strings.Join(words, ":")
}

func figureText(a setting.Figure, value int64) string {
	switch kind := a.Key.Kind(); {
	case a.PBS == routeOnly:
		return truth(true)
	case kind == setting.YesOrNo:
		return "0"
	case kind == setting.OneOf:
		return a.Key.Choice(value)
	case kind == setting.Seconds:
		return job.FormatClock(time.Duration(value) * time.Second)
	case kind == setting.Bytes:
		return pbs.FormatSize(job.Size(value))
	}
	return strconv.FormatInt(value, 10)
}
