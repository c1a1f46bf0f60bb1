package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type heldList struct {
	Held []heldGroup `json:"held" doc:"In order of cause and server."`
	Page
}

type heldGroup struct {
	HeldRuns
	Imports []int `json:"imports" doc:"The numbers of those that brought the runs."`
}

// HeldRuns counts the runs of one server that are kept and not charged, for one cause.
type HeldRuns struct {
	Cause    usage.HoldCause `json:"cause" enum:"other_cluster,future"`
	Why      string          `json:"why" doc:"The cause, for people."`
	Server   string          `json:"server"`
	Runs     int             `json:"runs"`
	Example  string          `json:"example" doc:"The id of one of the jobs."`
	FirstEnd time.Time       `json:"first_end"`
	LastEnd  time.Time       `json:"last_end"`
}

func heldRunsOf(h usage.Held) HeldRuns {
	return HeldRuns{h.Cause, h.Why(), h.Server, h.Runs, h.Example, h.FirstEnd.UTC(), h.LastEnd.UTC()}
}

type heldDecision struct {
	Server string `json:"server" doc:"As the list of held runs names it."`
	Reason string `json:"reason"`
}

func (a stored) addHeld(read, write section) {
	const path = "/api/v1/sites/{site}/unmatched/held"
	serve(read, huma.Operation{
		OperationID: "list-held-runs",
		Path:        path,
		Summary:     "Count the runs that are held back, by cause",
		Description: forReaders + " They are charged once the site has their server, or once their end has passed.",
	}, opening(a.inForce, a.listHeld))
	serve(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "admit-held-runs",
		Path:        path + "/admit",
		Summary:     "Charge the runs that were held back as another cluster's",
		Description: "For admins.",
		RequestBody: example(heldDecision{"pbsold", "The server's name before the upgrade"}),
	})), opening(a.inForce, a.admitHeld))
	serveWhole(write, write.changing(huma.Operation{
		OperationID: "discard-held-runs",
		Path:        path + "/discard",
		Summary:     "Discard the runs that were held back as another cluster's",
		Description: "For admins.",
		RequestBody: example(heldDecision{"pbstest", "Not charged here"}),
	}), opening(a.inForce, a.discardHeld))
}

func (a stored) listHeld(ctx context.Context, in *siteListInput, s *site.Site) (heldList, error) {
	all, err := a.Ledger.Held(ctx, viewer(ctx), s.ID)
	if err != nil {
		return heldList{}, err
	}
	held, page, err := pageOf(all, in.Paging, func(h usage.HeldBack) string { return byNames(string(h.Cause), h.Server) })
	return heldList{each(held, func(h usage.HeldBack) heldGroup { return heldGroup{heldRunsOf(h.Held), h.Imports} }), page}, err
}

func (a stored) admitHeld(ctx context.Context, in *siteInput[heldDecision], s *site.Site) (ImportReport, error) {
	report, err := a.Ledger.Admit(ctx, caller(ctx), s.ID, in.Body.Server, in.Body.Reason)
	return importReportOf(report), err
}

func (a stored) discardHeld(ctx context.Context, in *siteInput[heldDecision], s *site.Site) (*struct{}, error) {
	return nil, a.Ledger.Discard(ctx, caller(ctx), s.ID, in.Body.Server, in.Body.Reason)
}
