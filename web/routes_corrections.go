package web

import (
	"github.com/go-chi/chi/v5"

	"gpuportal/web/awards"
	"gpuportal/web/ledger"
	"gpuportal/web/link"
)

// mountCorrections adds the pages of imports and corrections. Their work may reach over a whole ledger, or wait for its lock.
func (c Config) mountCorrections(r chi.Router, pages ledger.Pages) {
	const (
		oneImport     = link.Imports + "/{import}"
		oneCorrection = link.Corrections + "/{correction}"
	)
	readers := r.With(c.siteReaders)
	readers.Get(link.UsageImport, pages.Imports)
	readers.Get(oneImport, pages.Import)
	readers.With(longRunning).Get(oneImport+"/void", pages.PreviewVoid)
	readers.Get(link.Corrections, pages.Corrections)
	readers.Get(oneCorrection, pages.Correction)

	admins := r.With(c.admins, awards.ChooseSite, longRunning)
	admins.Post(link.UsageImport, pages.Upload)
	admins.Post(oneImport+"/void", pages.Void)
	admins.Post(link.HeldRuns, pages.DecideOnHeld)
	admins.Get(link.RefundJobs, ledger.RefundForm)
	admins.Post(link.RefundJobs, pages.Refund)
	admins.Post(oneCorrection+"/undo", pages.UndoRefund)
}
