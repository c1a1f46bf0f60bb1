package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/books"
	"gpuportal/internal/site"
	"gpuportal/internal/table"
)

type exportInput struct {
	AtSite
	Days
	By     books.Grouping `query:"by" enum:"project,member" default:"project" doc:"What has a line, in each unit."`
	Format table.Format   `query:"format" enum:"csv,xlsx" default:"csv" doc:"The kind of file."`
}

func (a stored) addExport(read section) {
	serveWhole(read, huma.Operation{
		OperationID: "get-export",
		Path:        "/api/v1/sites/{site}/export",
		Summary:     "Download what a whole site was charged, as CSV or XLSX",
		Description: forReaders + " The export of a closed month never changes.",
		Responses: map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{
			table.CSV.MediaType():  {Schema: &huma.Schema{Type: huma.TypeString}},
			table.XLSX.MediaType(): {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		}}},
	}, opening(a.wholeSite, a.getExport))
}

func (a stored) getExport(ctx context.Context, in *exportInput, s *site.Site) (*fileReply, error) {
	span, err := in.span()
	if err != nil {
		return nil, err
	}
	export, err := a.Books.Export(ctx, viewer(ctx), s.ID, span, in.By)
	if err != nil {
		return nil, err
	}
	file, err := export.File(in.Format)
	return &fileReply{in.Format.MediaType(), file}, err
}
