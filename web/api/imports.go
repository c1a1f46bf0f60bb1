package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/site"
	"gpuportal/internal/usage"
)

type importList struct {
	Imports []importRecord `json:"imports" doc:"The newest first."`
	Page
}

type importRecord struct {
	Number    int       `json:"number" doc:"From 1. The list of runs takes it as import."`
	At        time.Time `json:"at"`
	By        string    `json:"by"`
	Collector string    `json:"collector,omitempty" doc:"The server whose collector sent the runs. One import holds all that it sent in a day."`
	Files     []string  `json:"files"`
	State     string    `json:"state" enum:"done,unfinished,voided" doc:"It is unfinished if a file was not read to its end."`
	ImportReport
	Voided *CorrectionRecord `json:"voided,omitempty"`
}

// ImportReport counts what an import did at the time.
type ImportReport struct {
	Imported      int          `json:"imported" doc:"The new runs."`
	Charged       []unitAmount `json:"charged" doc:"Their price."`
	FirstDay      usage.Day    `json:"first_day,omitempty" doc:"When the earliest of its runs ended, new or not."`
	LastDay       usage.Day    `json:"last_day,omitempty" example:"2026-12-31"`
	Unpriced      int          `json:"unpriced" doc:"Those of them that had no price."`
	Flagged       int          `json:"flagged" doc:"Those that Slurm billed at another rate."`
	Duplicates    int          `json:"duplicates" doc:"Further records of a run that the ledger had."`
	Filled        int          `json:"filled" doc:"Those of them that added facts."`
	Changed       int          `json:"changed" doc:"The runs that the ledger had, and whose charge those facts changed."`
	ChangedBy     []unitAmount `json:"changed_by" doc:"It is below zero for a lower charge."`
	Disagreements int          `json:"disagreements" doc:"Those that disagreed with the ledger, and were set aside."`
	RejectedRows  int          `json:"rejected_rows"`
	Held          []HeldRuns   `json:"held" doc:"Runs that were kept and not charged."`
}

func importReportOf(r usage.Report) ImportReport {
	return ImportReport{
		Imported: r.Imported, Charged: each(r.Charged, unitAmountOf), FirstDay: r.First, LastDay: r.Last, Unpriced: r.Unpriced, Flagged: r.Flagged,
		Changed: r.Changed, ChangedBy: each(r.ChangedBy, unitAmountOf),
		Duplicates: r.Duplicates, Filled: r.Filled, Disagreements: r.Disagreements, RejectedRows: r.RejectedRows, Held: each(r.Held, heldRunsOf),
	}
}

func importRecordOf(i usage.ImportRecord) importRecord {
	record := importRecord{
		Number: i.Number, At: i.At.UTC(), By: i.By, Collector: i.Collector, Files: append([]string{}, i.Files...), State: i.State(),
		ImportReport: importReportOf(i.Report),
	}
	if i.Voided != nil {
		record.Voided = new(correctionRecordOf(*i.Voided))
	}
	return record
}

type voiding struct {
	Effect
	Removed  int   `json:"removed" doc:"The runs that leave the ledger."`
	Refunded int   `json:"refunded" doc:"Those of them that had a refund."`
	Kept     int   `json:"kept" doc:"Runs that stay, because another import reported them too."`
	KeptBy   []int `json:"kept_by" doc:"The numbers of those imports."`
	Restored int   `json:"restored" doc:"Runs of other imports that lose what this one said of them."`
	Held     int   `json:"held" doc:"Runs that were held back, and are dropped."`
}

func voidingOf(v usage.Voiding) voiding {
	return voiding{effectOf(v.Effect), v.Removed, v.Refunded, v.Kept, append([]int{}, v.KeptBy...), v.Restored, v.Held}
}

// OfImport is the input of a route about one import.
type OfImport struct {
	AtSite
	Import int `path:"import" doc:"Its number."`
}

type voidInput struct {
	OfImport
	Body reasonGiven
}

const (
	importsPath = "/api/v1/sites/{site}/imports"
	forReaders  = "For admins and the finance role."
)

func (a stored) addImports(read, write section) {
	const voidPath = importsPath + "/{import}/void"
	serve(read, huma.Operation{
		OperationID: "list-imports", Path: importsPath, Summary: "List the imports", Description: forReaders,
	}, opening(a.inForce, a.listImports))
	serve(read, huma.Operation{
		OperationID: "get-import", Path: importsPath + "/{import}", Summary: "Read an import", Description: forReaders,
	}, opening(a.inForce, a.getImport))
	serve(read, a.overLedger(huma.Operation{
		OperationID: "preview-void", Path: voidPath, Summary: "Preview the voiding of an import", Description: forReaders + " It changes nothing.",
	}), opening(a.inForce, a.previewVoid))
	serve(write, a.overLedger(write.changing(huma.Operation{
		OperationID: "void-import",
		Path:        voidPath,
		Summary:     "Void an import",
		Description: "For admins. The ledger becomes what it would be without the import, whose record stays. A second try is refused with 409.",
		RequestBody: example(reasonGiven{"The test cluster's log"}),
	})), opening(a.inForce, a.voidImport))
	a.addUpload(write)
}

// overLedger allows time for work that may reach over a whole ledger, or wait for its lock.
func (a stored) overLedger(op huma.Operation) huma.Operation {
	op.Middlewares = append(op.Middlewares, a.gate.longRunning)
	return op
}

func (a stored) listImports(ctx context.Context, in *siteListInput, s *site.Site) (importList, error) {
	all, err := a.Ledger.Imports(ctx, viewer(ctx), s.ID)
	if err != nil {
		return importList{}, err
	}
	imports, page, err := pageOf(all, in.Paging, func(i usage.ImportRecord) string { return newestFirst(int64(i.Number)) })
	return importList{each(imports, importRecordOf), page}, err
}

func (a stored) getImport(ctx context.Context, in *OfImport, s *site.Site) (importRecord, error) {
	found, err := a.Ledger.ImportNumbered(ctx, viewer(ctx), s.ID, in.Import)
	return importRecordOf(found), err
}

func (a stored) previewVoid(ctx context.Context, in *OfImport, s *site.Site) (voiding, error) {
	preview, err := a.Ledger.PreviewVoid(ctx, viewer(ctx), s.ID, in.Import)
	return voidingOf(preview), err
}

func (a stored) voidImport(ctx context.Context, in *voidInput, s *site.Site) (voiding, error) {
	done, err := a.Ledger.Void(ctx, caller(ctx), s.ID, in.Import, in.Body.Reason)
	return voidingOf(done), err
}
