package catalog

import (
	"context"

	"gpuportal/internal/postgres/db"
	"gpuportal/internal/site/sitefile"
)

func readRevision(ctx context.Context, q *db.Queries, row db.ListRevisionsRow) (Revision, error) {
	document, err := q.GetRevisionDocument(ctx, db.GetRevisionDocumentParams{SiteID: row.SiteID, Number: row.Number})
	if err != nil {
		return Revision{}, err
	}
	s, err := sitefile.ParseJSON(document)
	return Revision{
		Site: s, Number: row.Number, From: row.InForceFrom, PublishedAt: row.PublishedAt,
		By: row.PublishedBy, Reason: row.Reason, BuiltIn: row.BuiltIn,
	}, err
}

func writeRevision(ctx context.Context, q *db.Queries, r Revision) error {
	document, err := sitefile.MarshalJSON(r.Site)
	if err != nil {
		return err
	}
	err = q.InsertParts(ctx, db.InsertPartsParams{SiteID: r.Site.ID, Revision: r.Number, Document: document})
	if err != nil {
		return err
	}
	// This row seals the revision, so it comes last.
	return q.InsertRevision(ctx, db.InsertRevisionParams{
		SiteID: r.Site.ID, Number: r.Number, InForceFrom: r.From, PublishedAt: r.PublishedAt,
		PublishedBy: r.By, Reason: r.Reason, BuiltIn: r.BuiltIn, Document: document,
	})
}
