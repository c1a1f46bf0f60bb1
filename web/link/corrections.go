package link

import (
	"strconv"

	"gpuportal/internal/policy/reprice"
)

// The admins' pages that correct a site's ledger. Each takes ForSite.
const (
	Corrections = Usage + "/corrections"
	RefundJobs  = Usage + "/refund"
	// HeldRuns takes the decision on another cluster's runs.
	HeldRuns = UnmatchedRuns + "/held"
)

// Imports has no page of its own, since UsageImport lists them.
const Imports = Usage + "/imports"

// KeyPlace is where the address of a list has the last id of the page before.
const KeyPlace = "place"

// AtPlace is the page of a list that follows an id.
func AtPlace(list string, id int64) string { return adding(list, KeyPlace, strconv.FormatInt(id, 10)) }

// Import is the record of one import.
func Import(siteID string, number int) string {
	return ForSite(numbered(Imports, int64(number)), siteID)
}

// Void shows what voiding an import would do, and takes the reason.
func Void(siteID string, number int) string {
	return ForSite(numbered(Imports, int64(number))+"/void", siteID)
}

// Correction lists the runs of one refund, void or re-pricing.
func Correction(siteID string, id int64) string { return ForSite(numbered(Corrections, id), siteID) }

// UndoRefund takes a refund back.
func UndoRefund(siteID string, id int64) string {
	return ForSite(numbered(Corrections, id)+"/undo", siteID)
}

// RefundRun refunds one run.
func RefundRun(id int64) string { return Run(id) + "/refund" }

// Repricing is the preview of one.
func Repricing(s reprice.Selection) string {
	query := daysQuery(s.First, s.Last)
	query.Set("revision", strconv.Itoa(s.Revision))
	if s.OnlyAssumed {
		query.Set("only_assumed", "1")
	}
	return withQuery(Reprice(s.Site), query)
}
