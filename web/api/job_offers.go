package api

import (
	"context"
	"fmt"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/cluster"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
)

type jobOffers struct {
	ServerAge
	Job    ListedJob  `json:"job"`
	Offers []jobOffer `json:"offers" doc:"At most three, the nearest first. There are none for a job that waits for something other than room, nor while the listing is not fresh."`
}

type jobOffer struct {
	cluster.OfferReport
	Commands []string `json:"commands" doc:"With these, in order, the job's owner takes the offer."`
}

type jobOffersInput struct {
	AtSite
	Job    string `path:"job" doc:"The id of a job or a whole array, as the list of jobs or the scheduler gives it."`
	Server string `query:"server" doc:"Needed only if several servers have a job with that id."`
}

func (a stored) addJobOffers(read section) {
	serve(read, huma.Operation{
		OperationID: "get-job-offers",
		Path:        "/api/v1/sites/{site}/jobs/{job}/offers",
		Summary:     "Find the changes with which a waiting job would start now",
		Description: "This is for a job that is not hidden from the token. The portal changes no job.",
	}, opening(a.inForce, a.getJobOffers))
}

func (a stored) getJobOffers(ctx context.Context, in *jobOffersInput, s *site.Site) (jobOffers, error) {
	j, err := a.visibleJob(ctx, in, s)
	if err != nil {
		return jobOffers{}, err
	}
	view := a.Cluster.View(s)
	request, _ := j.Request(s) // A job whose request is not known gets no offers.
	offers := each(view.OffersFor(s, j, a.now()), func(o cluster.Offer) jobOffer {
		return jobOffer{o.Report(request), o.Commands(j)}
	})
	return jobOffers{serverAge(view.Feed(j.Server)), listedJob(*j), offers}, nil
}

func (a stored) visibleJob(ctx context.Context, in *jobOffersInput, s *site.Site) (*cluster.Job, error) {
	id, _ := job.ParsePrintedID(in.Job)
	page, err := a.Cluster.Jobs(ctx, viewer(ctx), s, cluster.Filter{Server: in.Server, Search: in.Job})
	others := id.OtherServers(s.ServerNames())
	found := job.Where(page.Jobs, func(j *cluster.Job) bool { return j.ID == id.Number+id.Task && !slices.Contains(others, j.Server) })
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, huma.Error404NotFound(fmt.Sprintf("No running or waiting job, or whole array, has the id %s.", job.Quote(in.Job)))
	case len(found) > 1:
		return nil, invalid(fmt.Sprintf("Both %s and %s have a job %s. Choose one with the parameter server.", found[0].Server, found[1].Server, found[0].ID))
	case found[0].Hidden:
		return nil, huma.Error403Forbidden("Only a job's owner, the members of its project and those who see the whole site may see what it asks for.")
	}
	return found[0], nil
}
