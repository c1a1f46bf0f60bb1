package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/policy/changes"
)

// SiteList is a page of sites.
type SiteList struct {
	Sites []SiteSummary `json:"sites" doc:"In order of id."`
	Page
}

// SiteSummary says which site it is.
type SiteSummary struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Centre      string         `json:"centre,omitempty"`
	Description string         `json:"description,omitempty"`
	Scheduler   site.Scheduler `json:"scheduler" enum:"pbs,slurm"`
	TimeZone    string         `json:"time_zone" example:"Europe/London"`
	Unit        string         `json:"unit" doc:"What charges are counted in, unless a rate has another." example:"GPU-hours"`
}

type siteDetail struct {
	SiteSummary
	Servers      []server                `json:"servers"`
	Models       []withFields[nodeModel] `json:"models" doc:"In the order in which the scheduler tries them."`
	Queues       []withFields[queue]     `json:"queues"`
	QoS          []withFields[qos]       `json:"qos"`
	Rates        []withFields[rate]      `json:"rates" doc:"The most specific applies. Naming the queue is more specific than naming the model."`
	PriceFactors []priceFactor           `json:"price_factors,omitempty" doc:"What a job pays for choosing a value of a resource with -l."`
	Offers       []offer                 `json:"offers,omitempty" doc:"The blocks that can be bought, at a site that sells them."`
	Notices      []string                `json:"notices"`
	Unmodelled   []unmodelled            `json:"unmodelled,omitempty" doc:"What the scheduler does and the portal does not predict."`
	Coming       *comingChange           `json:"coming,omitempty" doc:"Present while a scheduled revision will change something for users."`
}

type server struct {
	Name       string   `json:"name" doc:"A PBS server or a Slurm cluster."`
	SubmitFrom []string `json:"submit_from,omitempty"`
}

type unmodelled struct {
	Setting   string `json:"setting,omitempty" doc:"With where it is set." example:"LLN=YES in gpu"`
	Effect    string `json:"effect"`
	Uncertain bool   `json:"uncertain" doc:"Whether it makes the estimates that it could touch uncertain."`
}

type priceFactor struct {
	Resource    string     `json:"resource" example:"job_priority"`
	Value       string     `json:"value" example:"premium"`
	Factor      job.Amount `json:"factor"`
	Description string     `json:"description,omitempty"`
	Default     bool       `json:"default,omitempty"`
	Queues      []string   `json:"queues,omitempty" doc:"Left out for all."`
}

type offer struct {
	Name    string     `json:"name"`
	Model   string     `json:"model"`
	Nodes   int        `json:"nodes"`
	PerHour job.Amount `json:"per_hour" doc:"For the whole block, in the site's unit."`
}

type comingChange struct {
	From    time.Time `json:"from"`
	Reason  string    `json:"reason"`
	Changes []change  `json:"changes"`
}

func (a stored) addSites() {
	routes := a.public(tagSites)
	serve(routes, huma.Operation{OperationID: "list-sites", Path: "/api/v1/sites", Summary: "List the sites"}, a.listSites)
	serve(routes, huma.Operation{
		OperationID: "get-site",
		Path:        "/api/v1/sites/{site}",
		Summary:     "Read a site's hardware, queues, limits and rates",
		Description: "To price a job, ask for an estimate: what it is charged on depends on where the scheduler puts it.",
	}, a.getSite)
}

func (a stored) listSites(_ context.Context, in *Paging) (SiteList, error) {
	sites, page, err := pageOf(a.sites.Listed(a.now()), *in, func(s *site.Site) string { return s.ID })
	return SiteList{each(sites, SummaryOf), page}, err
}

// SummaryOf says which site it is.
func SummaryOf(s *site.Site) SiteSummary {
	return SiteSummary{
		ID: s.ID, Name: s.Name, Centre: s.Centre, Description: s.Description,
		Scheduler: s.Scheduler, TimeZone: s.Zone.String(), Unit: s.Unit,
	}
}

func (a stored) getSite(_ context.Context, in *AtSite) (siteDetail, error) {
	s, err := a.site(in.Site)
	if err != nil {
		return siteDetail{}, err
	}
	detail := siteDetail{
		SiteSummary: SummaryOf(s),
		Servers:     each(s.Servers, func(v site.Server) server { return server{v.Name, v.SubmitFrom} }),
		Models:      each(s.Models, func(m site.Model) withFields[nodeModel] { return modelOf(s, &m) }),
		Queues:      each(s.Queues, func(q site.Queue) withFields[queue] { return queueOf(s, &q) }),
		QoS:         each(s.QoS, func(q site.QoS) withFields[qos] { return qosOf(s, &q) }),
		Rates:       each(s.Rates, func(r site.Rate) withFields[rate] { return rateOf(s, &r) }),
		Offers:      each(s.Reservations.Offers, func(o site.Offer) offer { return offer{o.Name, o.Model, o.Nodes, o.Hourly} }),
		Notices:     each(s.SiteWideNotices(), func(n *site.Notice) string { return n.Text }),
		Unmodelled:  each(s.Unmodelled, func(u site.Unmodelled) unmodelled { return unmodelled{u.Name(), u.Effect, u.InDoubt()} }),
	}
	detail.PriceFactors = each(s.PriceFactors, func(f site.PriceFactor) priceFactor { return priceFactor(f) })
	if scheduled, found := a.Catalog.History(s.ID).Scheduled(a.now()); found {
		if public := changes.ForUsers(s, scheduled.Site); len(public) > 0 {
			detail.Coming = &comingChange{scheduled.From.UTC(), scheduled.Reason, each(public, wordedChange)}
		}
	}
	return detail, nil
}

func mebibytes(size job.Size) int64 { return size.In(job.MiB) }
