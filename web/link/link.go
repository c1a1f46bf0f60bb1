// Package link writes the portal's own addresses, so that no page spells one out.
package link

import (
	"net/url"

	"gpuportal/internal/builder"
)

// Addresses that belong to no site.
const (
	Home    = "/"
	OpenAPI = "/api/openapi.json"
	// APIReference is a page, so it lies outside /api/, where errors are JSON and cookies count for nothing.
	APIReference = "/api-reference"
)

func site(id string) string { return "/sites/" + url.PathEscape(id) }

// Builder is a site's job builder, on its opening job.
func Builder(siteID string) string { return site(siteID) + "/build" }

// Job is the builder holding a form.
func Job(siteID string, form builder.Form) string { return Builder(siteID) + "?" + form.Query() }

// DraftJob is the builder on a site's draft, holding a form.
func DraftJob(siteID string, form builder.Form) string { return TryDraft(siteID) + "?" + form.Query() }

// Checker is a site's script checker.
func Checker(siteID string) string { return site(siteID) + "/check" }

// Queues is a site's queues and hardware.
func Queues(siteID string) string { return site(siteID) + "/queues" }
