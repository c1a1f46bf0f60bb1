package collector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gpuportal/internal/collector/wire"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
)

// DefaultAccounting is where PBS keeps its logs unless it is told otherwise.
const DefaultAccounting = "/var/spool/pbs/server_priv/accounting"

// duties asks the portal about the site, and returns what is to be done for each server.
func (c *Config) duties(ctx context.Context) ([]duty, error) {
	briefing, err := c.Portal.briefing(ctx)
	if err != nil {
		return nil, err
	}
	known := job.Each(briefing.Servers, func(p wire.Progress) string { return p.Server })
	chosen, err := c.choose(known)
	if err != nil {
		return nil, err
	}
	var duties []duty
	health := &prometheusHealth{Config: c}
	if c.Prometheus != nil {
		duties = append(duties, duty{c.Portal.Site, "survey of GPUs", health.surveyor()})
	}
	for _, server := range chosen {
		// A site's name for its only server need not be the scheduler's, whose default is then the one.
		address := ""
		if len(known) > 1 {
			address = server
		}
		r := &reporter{Config: c, server: server, source: query.For(briefing.Scheduler, address, c.output), since: c.Since, health: health}
		if _, queried := r.source.(query.Accountant); !queried {
			r.logDir, err = c.accountingOf(server, chosen)
			if err != nil {
				return nil, err
			}
		}
		duties = append(duties, duty{server, "limits", r.limitsSender()})
		duties = append(duties, duty{server, "snapshot", r.sendSnapshot})
		if !c.NoAccounting {
			duties = append(duties, duty{server, "accounting", r.sendRuns})
		}
		if !c.NoAccounting && c.Prometheus != nil {
			duties = append(duties, duty{server, "GPU figures", r.figuresSender()})
		}
	}
	return duties, nil
}

func (c *Config) choose(known []string) ([]string, error) {
	if len(known) == 0 {
		return nil, fmt.Errorf("%s did not answer as a portal does: check the address", c.Portal.Address.Redacted())
	}
	for _, name := range slices.AppendSeq(slices.Clone(c.Only), maps.Keys(c.Accounting)) {
		if name != "" && !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no server %s; it has %s", c.Portal.Site, job.Quote(name), job.List(known, "and"))
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(name string) bool { return len(c.Only) > 0 && !slices.Contains(c.Only, name) }), nil
}

func (c *Config) accountingOf(server string, chosen []string) (string, error) {
	switch {
	case c.Accounting[server] != "" || c.NoAccounting:
		return c.Accounting[server], nil
	case len(chosen) > 1:
		return "", fmt.Errorf("%s each have their own accounting: give --only %s on that server's host, or --accounting %[2]s=DIR, or --no-accounting",
			job.List(chosen, "and"), server)
	}
	return cmp.Or(c.Accounting[""], DefaultAccounting), nil
}
