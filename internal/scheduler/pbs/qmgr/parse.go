// Package qmgr reads what PBS's qmgr prints, and writes commands for it.
package qmgr

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// The commands whose output is read. Only PrintHooks needs privilege.
const (
	PrintServer = "print server"
	PrintNodes  = "print node @default"
	PrintHooks  = "print hook"
)

var (
	directiveLine = regexp.MustCompile(`(?m)^[ \t]*(create|set)[ \t]+(server|queue|node|resource|sched|hook|pbshook)[ \t]+(\S.*)$`)
	assignment    = regexp.MustCompile(`^([\w.-]+)\s*([+-]?=)\s*(.*)$`)
	ofTorque      = []string{"next_job_number", "node_check_rate", "mom_job_sync", "keep_completed", "tcp_timeout", "np"}
)

// Recognises reports whether text holds qmgr's directives, or a listing of nodes.
func Recognises(text string) bool { return directiveLine.MatchString(text) || isListing(text) }

// object is the server, or a queue, vnode or resource. An attribute has a value for each time that it was added to.
type object struct {
	name       string
	attributes map[string][]string
}

func (o *object) get(attribute string) string { return strings.Join(o.attributes[attribute], ",") }

// list splits an attribute at its commas.
func (o *object) list(attribute string) []string {
	return strings.FieldsFunc(o.get(attribute), func(r rune) bool { return r == ',' || r == ' ' })
}

func (o *object) is(attribute string) bool { return isTrue(o.get(attribute)) }

func isTrue(value string) bool {
	return slices.Contains([]string{"true", "t", "y", "1"}, strings.ToLower(value))
}

// names returns the attributes that have a value, in order.
func (o *object) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.attributes)), func(name string) bool { return o.get(name) == "" })
}

// objects keeps the order in which they were first named.
type objects struct {
	all    []*object
	byName map[string]*object
}

func (os *objects) named(name string) *object {
	if os.byName[name] == nil {
		if os.byName == nil {
			os.byName = map[string]*object{}
		}
		os.byName[name] = &object{name, map[string][]string{}}
		os.all = append(os.all, os.byName[name])
	}
	return os.byName[name]
}

type printout struct {
	// name is the server's, if it is known.
	name                                         string
	server                                       object
	queues, vnodes, resources, hooks, schedulers objects
	// listed are the vnodes that pbsnodes shows.
	listed objects
}

// typeOf returns the type of a resource that the server defines, or "".
func (p *printout) typeOf(resource string) string {
	defined := p.resources.byName[resource]
	if defined == nil {
		return ""
	}
	return defined.get("type")
}

func parse(files []setting.File) (*printout, error) {
	p := &printout{server: object{attributes: map[string][]string{}}}
	for _, f := range files {
		for i, line := range strings.Split(f.Text, "\n") {
			// Any other line is a comment, a login banner or a prompt.
			if m := directiveLine.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
				if err := p.take(m[1], m[2], m[3]); err != nil {
					return nil, f.Fault(i+1, "%v", err)
				}
			}
		}
		if err := p.readListings(f); err != nil {
			return nil, err
		}
	}
	p.mergeListings()
	if len(p.queues.all) > site.LongestList || len(p.resources.all) > site.LongestList {
		return nil, fmt.Errorf("there are more queues or resources than the portal's limit of %s", job.Number(site.LongestList))
	}
	return p, nil
}

func (p *printout) take(verb, kind, rest string) error {
	o := &p.server
	if kind != "server" {
		name := strings.Fields(rest + " .")[0]
		// The default scheduler may go unnamed.
		if kind != "sched" || !assignment.MatchString(rest) {
			rest = strings.TrimSpace(strings.TrimPrefix(rest, name))
		}
		switch kind {
		case "queue":
			o = p.queues.named(name)
		case "node":
			o = p.vnodes.named(name)
		case "resource":
			o = p.resources.named(name)
		case "sched":
			o = p.schedulers.named(name)
		default:
			o = p.hooks.named(name)
		}
	}
	if verb == "set" {
		return o.assign(rest)
	}
	for item := range strings.SplitSeq(rest, ",") {
		if assignment.MatchString(strings.TrimSpace(item)) {
			if err := o.assign(strings.TrimSpace(item)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *object) assign(text string) error {
	m := assignment.FindStringSubmatch(text)
	if m == nil {
		return fmt.Errorf("%s is not an attribute and its value, such as resources_max.walltime = 24:00:00", job.Quote(text))
	}
	attribute := strings.ToLower(m[1])
	value := strings.Trim(m[3], `"'`)
	if group, resource, found := strings.Cut(m[1], "."); found {
		attribute = strings.ToLower(group) + "." + resource // A label keeps its case.
	}
	switch {
	case slices.Contains(ofTorque, attribute):
		return fmt.Errorf("%s is Torque's, and the portal supports only OpenPBS and PBS Professional", attribute)
	case m[2] == "=":
		o.attributes[attribute] = []string{value}
	case m[2] == "+=":
		o.attributes[attribute] = append(o.attributes[attribute], value)
	default:
		o.attributes[attribute] = slices.DeleteFunc(o.attributes[attribute], func(had string) bool { return had == value })
	}
	return nil
}

// host returns the name of the host that a vnode is part of, without its domain.
func (o *object) host() string {
	unnumbered, _, _ := strings.Cut(o.name, "[")
	short, _, _ := strings.Cut(cmp.Or(o.get("resources_available.host"), o.get("mom"), unnumbered), ".")
	return short
}
