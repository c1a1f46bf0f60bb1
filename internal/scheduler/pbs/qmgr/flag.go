package qmgr

import (
	"regexp"
	"slices"
	"strings"

	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/site"
)

// The hook that portal hook pbs prints, and the resource in which it records a price. Neither changes what a job is given.
const (
	OwnHook       = "gpuportal"
	PriceResource = "portal_price"
)

// harmlessArguments are those of qsub's options that change no price.
var harmlessArguments = regexp.MustCompile(`^(\s|-V|-[kjmrRoeMS]\s*[^\s-]\S*|-W\s*(umask|sandbox)=[^\s,]+)*$`)

// flagAttributes flags what the site does not say of the server, a queue, a scheduler or a vnode. Scope says where that holds.
// No value is kept, since it may name people or be a secret.
func (m *importer) flagAttributes(o *object, of kind, scope site.Unmodelled) {
	for _, name := range o.names() {
		u, row := scope, classOf(of, name)
		u.Setting = name
		switch row.class {
		case modelled, harmless:
		case flagged:
			if !m.isOff(o, name) {
				u.Jobs, u.Effect = row.jobs, row.effect
				m.Flag(u)
			}
		case perResource:
			m.flagResource(o, of, u)
		case runningJobs, queuedJobs, sharedAmount:
			m.flagSharedLimit(o, row.class, u)
		}
	}
}

// isOff reports a flagged attribute whose value makes it do nothing.
func (m *importer) isOff(o *object, name string) bool {
	switch name {
	case "node_group_key":
		return !m.server.is("node_group_enable")
	case "elim_on_subjobs":
		return o.is(name)
	case "default_qsub_arguments":
		return harmlessArguments.MatchString(o.get(name))
	case "acl_group_enable":
		// The site has the groups, but cannot route a job by them.
		isDestination := func(route *object) bool { return slices.Contains(m.destinations(route), o.name) }
		return !o.is(name) || o.groups() != nil && !slices.ContainsFunc(m.queues.all, isDestination)
	case "acl_user_enable", "acl_host_enable", "acl_krb_realm_enable", "require_cred_enable", "alt_router", "no_multinode_jobs":
		return !o.is(name)
	}
	return false
}

// flagResource flags one resource of a group such as resources_max, unless the site has it.
func (m *importer) flagResource(o *object, of kind, u site.Unmodelled) {
	group, resource, _ := strings.Cut(u.Setting, ".")
	isDefault := group == "resources_default" || group == "default_chunk"
	inert := slices.Contains(inertResources, resource)
	switch {
	case of == ofNode:
		// flagResources sees to those that the server defines.
		if slices.Contains(counted, resource) || inert || pbs.IsSteering(resource) || m.resources.byName[resource] != nil {
			return
		}
		u.Effect = unknownEffect
	case isFigure(u.Setting), isDefault && inert, u.Setting == "resources_default.nodect", isDefault && m.isLabel(o.label(u.Setting)):
		return
	case isDefault && resource == "arch" && o.get(u.Setting) == "linux":
		return
	case isDefault:
		u.Queues = m.withRoutesInto(u.Queues)
		u.Effect = "Jobs get it unasked, which may change where they run or get them refused."
	case inert:
		u.Resources, u.Effect = []string{resource}, "A job that asks for an amount outside it is refused, or is routed to another queue."
	default:
		u.Effect = "A job may be refused by it, or be routed to another queue."
	}
	m.Flag(u)
}

// withRoutesInto adds the routing queues that lead to some queues. A setting that might make one of those admit a job
// touches the jobs that the portal sends on to another.
func (m *importer) withRoutesInto(queues []string) []string {
	all := slices.Clone(queues)
	for _, name := range queues {
		for _, route := range m.Site.RoutesInto(m.Site.Queue(name, "")) {
			all = append(all, route.Name)
		}
	}
	return all
}

// counted are the resources of a node that a site has figures for.
var counted = []string{"ncpus", "ngpus", "mem"}

// flagResources lets jobs ask for the server's own resources that are no labels, and flags the jobs that do.
func (m *importer) flagResources() {
	for _, r := range m.resources.all {
		flags := r.get("flag")
		u := site.Unmodelled{Setting: r.name, Resources: []string{r.name}}
		switch {
		case r.name == "ngpus":
			if flags != "" && (!strings.Contains(flags, "h") || !strings.Contains(flags, "n")) {
				m.Flag(site.Unmodelled{Setting: "ngpus flag=" + flags, Jobs: site.GPUJobs, Effect: "PBS does not hand out GPUs chunk by chunk."})
			}
			continue
		case !site.IsName(r.name), r.name == PriceResource:
			continue
		case !m.hasLabel(r.name):
			m.Site.Rules.OtherResources = append(m.Site.Rules.OtherResources, r.name)
			if strings.Contains(flags, "h") || slices.ContainsFunc(m.vnodes.all, func(v *object) bool { return v.get(available+r.name) != "" }) {
				u.Effect = "The portal does not know which nodes have it, so a job that asks for it may be placed otherwise, or never run."
			}
		}
		if strings.ContainsAny(flags, "ir") {
			u.Effect = "Users may not ask for it, so a job that does is refused."
		}
		if u.Effect != "" {
			m.Flag(u)
		}
	}
}

// quietEvents are those at which a hook cannot change what a job is given, or whether it is accepted.
var quietEvents = regexp.MustCompile(`^(exec(job|host)_\w+|resv\w+|modifyresv|modifyvnode|provision|periodic|management|jobobit|""|)$`)

func (m *importer) flagHooks() {
	for _, hook := range m.hooks.all {
		u := site.Unmodelled{Setting: "hook " + hook.name, Effect: "It can change a job or refuse it."}
		switch {
		case hook.name == OwnHook, hook.get("enabled") != "" && !hook.is("enabled"):
			continue
		case !slices.ContainsFunc(hook.list("event"), func(event string) bool { return !quietEvents.MatchString(event) }):
			u.Jobs, u.Effect = site.NoJobs, "It runs at no event that decides what a job is given."
		}
		m.Flag(u)
	}
	if len(m.hooks.all) == 0 {
		m.Need("Whether hooks change or refuse jobs. The output of qmgr -c %q, run as root, would list them.", PrintHooks)
	}
}
