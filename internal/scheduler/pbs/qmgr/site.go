package qmgr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// importer makes a site of a printout.
type importer struct {
	*printout
	*setting.Import
}

// Site makes a site from the output of PrintServer and PrintNodes, and of ListNodes and PrintHooks if they are there.
// qmgr does not name the server, which may be left empty.
func Site(files []setting.File, server string) (*setting.Import, error) {
	p, err := parse(files)
	switch {
	case err != nil:
		return nil, err
	case !p.hasExecutionQueue():
		return nil, fmt.Errorf("there is no execution queue: add the output of qmgr -c %q", PrintServer)
	case p.unreadableTime() != nil:
		return nil, p.unreadableTime()
	case len(p.vnodes.all) == 0:
		return nil, fmt.Errorf("there are no nodes: add the output of qmgr -c %q", PrintNodes)
	}
	p.name = server
	m := &importer{p, setting.NewImport(site.PBS)}
	m.Name(cmp.Or(server, "pbs"))
	if server == "" {
		m.Assume("servers")
		m.Need("The server's name, which is taken to be pbs. The output of %s would give it.", ListNodes)
	}
	m.Site.Servers[0].OldStyleLimits = p.hasOldStyleLimits()
	m.Site.Unit = "GPU-hours"
	m.Assume("unit")
	m.Need("Rates and their unit. PBS computes no charge, so no job has a price yet.")

	groups, err := m.addModels()
	if err != nil {
		return nil, err
	}
	if err := m.addRules(); err != nil {
		return nil, err
	}
	m.addQueues(groups)
	m.flagAttributes(&p.server, ofServer, site.Unmodelled{})
	for _, scheduler := range p.schedulers.all {
		m.flagAttributes(scheduler, ofScheduler, site.Unmodelled{})
	}
	m.flagResources()
	m.flagHooks()
	return m.Import, nil
}

func (m *importer) addModels() ([]setting.Group, error) {
	vnodes, hosts, err := m.hosts()
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		return nil, errors.New("no node shows both CPUs and memory")
	}
	groups, err := m.AddModels(hosts)
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		for _, host := range g.Hosts {
			m.flagHost(g.Model, vnodes[host])
		}
	}
	if slices.ContainsFunc(m.Site.Models, func(model site.Model) bool { return model.Vnodes > 1 }) {
		m.Assume("charging", "shared_pays_for_vnodes")
		m.Assume("charging", "excl_holds_node")
		m.Need("Whether a shared job pays for every vnode that it touches, and whether place=excl pays for whole nodes.")
	}
	return groups, nil
}

func (p *printout) unreadableTime() error {
	for _, q := range p.lastingQueues() {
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

func (m *importer) addRules() (err error) {
	rules := &m.Site.Rules
	rules.MaximumsAreDefaults = true
	if rules.ChunkDefault, err = m.server.resources("default_chunk."); err != nil {
		return fmt.Errorf("the server's %w", err)
	}
	if size, err := strconv.ParseUint(m.server.get("max_array_size"), 10, 31); err == nil {
		rules.MaxArraySize = int(size)
	}
	m.Assume("rules", "project_option")
	m.Need("Which option names a job's project: -A, as the portal takes it, -P or group_list.")
	m.Need("What sched_config demands of jobs, which qmgr does not show. The portal takes it to list ngpus and every label under resources.")
	return nil
}
