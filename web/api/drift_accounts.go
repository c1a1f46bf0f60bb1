package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/scheduler/membership"
	"gpuportal/internal/site"
)

type accountDrift struct {
	Taken       time.Time          `json:"taken,omitzero" doc:"When the listing was handed in, or sent by the collector. Left out if none was, and then nothing is compared."`
	Notes       []string           `json:"notes,omitempty" doc:"What the listing cannot tell."`
	Differences []memberDifference `json:"differences" doc:"In order of project and user."`
	Page
}

type memberDifference struct {
	Side    membership.Side `json:"kind" enum:"only_in_portal,only_in_scheduler"`
	Cluster string          `json:"cluster,omitempty"`
	Name    string          `json:"project" doc:"As the account or the group is spelled."`
	User    string          `json:"user,omitempty" doc:"Left out where one side lacks the whole project."`
}

type accountListing struct {
	Listing string `json:"listing" doc:"The output of sacctmgr -P show associations, or of getent group and getent passwd."`
}

func (a stored) addAccountDrift(read, write section) {
	const path = "/api/v1/sites/{site}/drift/accounts"
	serve(read, huma.Operation{
		OperationID: "list-account-drift", Path: path, Summary: "List where projects and members differ from Slurm's accounts or the Unix groups",
	}, opening(a.administered, a.listAccountDrift))
	serveWhole(write, write.posting(huma.Operation{
		OperationID: "save-account-listing",
		Path:        path,
		Summary:     "Hand in a listing of accounts or groups",
		Description: "It replaces the last one, and changes no project.",
		RequestBody: example(accountListing{"ab123:x:2001:user001,user002\n"}),
	}, 2*membership.MaxSize, ""), opening(a.administered, a.saveAccountListing))
}

func (a stored) listAccountDrift(ctx context.Context, in *siteListInput, s *site.Site) (accountDrift, error) {
	c, err := a.Drift.CompareAccounts(ctx, caller(ctx), s)
	if err != nil {
		return accountDrift{}, err
	}
	found, page, err := pageOf(c.Differences, in.Paging, func(d membership.Difference) string { return byNames(d.Name, byNames(d.User, d.Cluster)) })
	return accountDrift{c.Taken.UTC(), c.Notes, each(found, func(d membership.Difference) memberDifference { return memberDifference(d) }), page}, err
}

func (a stored) saveAccountListing(ctx context.Context, in *siteInput[accountListing], s *site.Site) (*struct{}, error) {
	return nil, a.Drift.RecordAccounts(ctx, caller(ctx), s, []byte(in.Body.Listing))
}
