package qmgr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// Site makes a site from the output of PrintServer and PrintNodes. That does not name the server, which may be left empty.
func Site(files []setting.File, server string) (*setting.Import, error) {
	p, err := parse(files)
	switch {
	case err != nil:
		return nil, err
	case len(p.executionQueues()) == 0:
		return nil, fmt.Errorf("there is no execution queue: add the output of qmgr -c %q", PrintServer)
	case p.unreadableTime() != nil:
		return nil, p.unreadableTime()
	case len(p.vnodes.all) == 0:
		return nil, fmt.Errorf("there are no nodes: add the output of qmgr -c %q", PrintNodes)
	}
	im := setting.NewImport(site.PBS)
	im.Name(cmp.Or(server, "pbs"))
	if server == "" {
		im.Assume("servers")
		im.Need("The server's name, which is taken to be pbs. The output of qstat -Qf -F json would give it.")
	}
	im.Site.Unit = "GPU-hours"
	im.Assume("unit")
	im.Need("Rates and their unit. PBS computes no charge, so no job has a price yet.")

	hosts, err := p.hosts(im)
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		return nil, errors.New("no node shows both CPUs and memory")
	}
	groups, err := im.AddModels(hosts)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(im.Site.Models, func(m site.Model) bool { return m.Vnodes > 1 }) {
		im.Assume("charging", "shared_pays_for_vnodes")
		im.Assume("charging", "excl_holds_node")
		im.Need("Whether a shared job pays for every vnode that it touches, and whether place=excl pays for whole nodes.")
	}
	for _, q := range p.inRoutingOrder() {
		p.addQueue(im, q, groups)
	}
	p.noteRoutes(im)
	return im, p.addRules(im)
}

func (p *printout) unreadableTime() error {
	for _, q := range p.executionQueues() {
		for _, a := range attributes {
			if text := q.figure(a); text != "" && a.Key.Kind() == setting.Seconds {
				if _, ok := pbs.Walltime(text); !ok {
					return fmt.Errorf("%s of queue %s is %s, which is not a time such as 24:00:00", a.PBS, job.Quote(q.name), job.Quote(text))
				}
			}
		}
	}
	return nil
}

// destinations returns the queues that the default route tries, in order.
func (p *printout) destinations() []string {
	if route := p.defaultRoute(); route != nil {
		return route.list("route_destinations")
	}
	return nil
}

// inRoutingOrder puts first the queues that jobs are routed to, since the portal tries those in the site's order.
func (p *printout) inRoutingOrder() []*object {
	queues := p.executionQueues()
	destinations := p.destinations()
	place := func(q *object) int {
		if at := slices.Index(destinations, q.name); at >= 0 {
			return at
		}
		return len(destinations)
	}
	slices.SortStableFunc(queues, func(a, b *object) int { return place(a) - place(b) })
	return queues
}

func (p *printout) addQueue(im *setting.Import, q *object, groups []setting.Group) {
	entry, unread := p.entry(q)
	models, byLabel := modelsOf(im.Site, q, groups)
	added := im.AddQueue(entry, models)
	if added == nil {
		return
	}
	added.Routed = slices.Contains(p.destinations(), q.name)
	if byLabel {
		im.Assume("queues", q.name, "models")
	}
	for _, key := range [...]setting.Key{setting.MinNodes, setting.MaxNodes} {
		if key.Of(added) > 0 {
			im.Assume("queues", q.name, string(key))
			im.Need("Whether each limit on nodect is meant for hosts, as the portal takes it. PBS counts chunks.")
		}
	}
	if !q.is("started") {
		unread = append(unread, "started")
	}
	if q.is("from_route_only") && !added.Routed {
		unread = append(unread, "from_route_only")
	}
	unread = append(unread, q.uncarried()...)
	im.DropSome(slices.Compact(slices.Sorted(slices.Values(unread))), "Queue %s: %s.", q.name)
}

// modelsOf follows PBS: a queue with nodes of its own uses only those, and other queues use only the rest.
// A label in default_chunk narrows them further, unless a job sets it otherwise.
func modelsOf(s *site.Site, q *object, groups []setting.Group) (models []string, byLabel bool) {
	tied := slices.ContainsFunc(groups, func(g setting.Group) bool { return slices.Contains(g.Queues, q.name) })
	for _, g := range groups {
		if tied && slices.Contains(g.Queues, q.name) || !tied && len(g.Queues) == 0 {
			models = append(models, g.Model)
		}
	}
	for _, attribute := range slices.Sorted(maps.Keys(q.attributes)) {
		name, isDefault := strings.CutPrefix(attribute, "default_chunk.")
		if !isDefault {
			continue
		}
		label := job.Label{Name: name, Value: q.get(attribute)}
		matching := slices.DeleteFunc(slices.Clone(models), func(model string) bool { return !s.Model(model).Has(label) })
		if len(matching) > 0 && len(matching) < len(models) {
			models, byLabel = matching, true
		}
	}
	return models, byLabel
}

// bearsOnJobs matches the attributes that can refuse, hold or change a job.
var bearsOnJobs = regexp.MustCompile(`^(resources_(max|min|default|available)\.|default_chunk\.|max_(queu|run|user|group|array_size$)|` +
	`queued_jobs_threshold|node_group_key$|default_qsub_arguments$|acl_(user|group|host)_enable$)`)

// uncarried lists what bears on jobs and has no place in a site.
func (o *object) uncarried() []string {
	var names []string
	for name := range o.attributes {
		at := slices.IndexFunc(attributes, func(a setting.Figure) bool { return a.PBS == name || a.OldPBS == name })
		switch {
		case !bearsOnJobs.MatchString(name), strings.HasPrefix(name, "acl_") && !o.is(name):
		case at < 0, strings.Contains(eachUser.ReplaceAllString(o.get(name), ""), "["):
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (p *printout) noteRoutes(im *setting.Import) {
	for _, q := range p.queues.all {
		if q == p.defaultRoute() {
			im.Drop("Routing queue %s as a name. Jobs that name no queue go to the first of its destinations that allows their time.", setting.Word(q.name))
		} else if q.routes() {
			im.Drop("Routing queue %s. In the portal, jobs name %s.", setting.Word(q.name), setting.Some(q.list("route_destinations")))
		}
	}
}

func (p *printout) addRules(im *setting.Import) (err error) {
	rules := &im.Site.Rules
	if rules.ChunkDefault, err = p.server.resources("default_chunk."); err != nil {
		return fmt.Errorf("the server's %w", err)
	}
	if size, err := strconv.ParseUint(p.server.get("max_array_size"), 10, 31); err == nil {
		rules.MaxArraySize = int(size)
	}
	for _, resource := range p.resources.all {
		isLabel := slices.ContainsFunc(im.Site.Models, func(m site.Model) bool { return labelled(m.Labels, resource.name) != "" })
		if resource.name != "ngpus" && !isLabel && site.IsName(resource.name) {
			rules.OtherResources = append(rules.OtherResources, resource.name)
		}
	}
	if len(rules.OtherResources) > 0 {
		im.Assume("rules", "other_resources")
		im.Need("Whether %s can change where a job runs. The portal accepts and ignores them.", setting.Some(rules.OtherResources))
	}
	carried := []string{"default_chunk.ncpus", "default_chunk.ngpus", "default_chunk.mem", "max_array_size"}
	if p.server.get("resources_default.ncpus") == "1" { // Every server has it.
		carried = append(carried, "resources_default.ncpus")
	}
	rest := slices.DeleteFunc(p.server.uncarried(), func(name string) bool { return slices.Contains(carried, name) })
	im.DropSome(rest, "The server's %s.")
	for _, hook := range p.hooks.all {
		im.Drop("Hook %s.", setting.Word(hook.name))
	}
	im.Assume("rules", "project_option")
	im.Need("Which option names a job's project: -A, as the portal takes it, -P or group_list.")
	im.Need("What hooks and sched_config demand of jobs, such as required resources or weekly windows. qmgr does not show it.")
	return nil
}
