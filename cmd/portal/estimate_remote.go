package main

import (
	"context"
	"errors"
	"unicode/utf8"

	"gpuportal/internal/estimate"
	"gpuportal/web/api"
)

// askPortal has a running portal answer the query.
func askPortal(ctx context.Context, portal remote, siteID string, query estimate.Query) (api.Report, error) {
	if query.Fix && !utf8.ValidString(query.Script) {
		return api.Report{}, errors.New("the script is not UTF-8, so a portal would not send it back intact: save it as UTF-8, or give --site a site file")
	}
	report, err := postRemote[api.Report](ctx, portal, portal.siteRoute(siteID, "estimate"), query)
	if err == nil && report.Site == "" {
		err = portal.errNoPortal("with no estimate")
	}
	return report, err
}
