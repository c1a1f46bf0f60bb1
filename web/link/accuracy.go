package link

// Accuracy shows how right a site's estimates are.
func Accuracy(siteID string) string { return Policy(siteID) + "/accuracy" }
