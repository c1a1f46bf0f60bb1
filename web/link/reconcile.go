package link

// Reconcile compares sreport with the ledger, and RenewProjects renews many projects. Each takes ForSite.
const (
	Reconcile     = Usage + "/reconcile"
	RenewProjects = AdminProjects + "/renew"
)

// ReconcileSample is Reconcile with the demo's report filled in.
func ReconcileSample(siteID string) string { return ForSite(Reconcile, siteID) + "&sample=1" }
