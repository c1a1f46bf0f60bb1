package usage

import "context"

// Version returns a number that rises whenever one of a site's runs is added or changed.
func (l *Ledger) Version(ctx context.Context, siteID string) (int64, error) {
	return l.queries().GetLedgerVersion(ctx, siteID)
}
