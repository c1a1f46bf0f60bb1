package edit

import (
	"gpuportal/internal/site"
	"gpuportal/web/policy/edit/parts"
)

// unmet says what the site's setting of a kind needs of the cluster and does not get, or nothing.
func (p Pages) unmet(kind *parts.Kind, s *site.Site) string {
	if !kind.NeedsLiveFigures(s) || p.Cluster.View(s).Measured() {
		return ""
	}
	return "No running job's GPUs are being measured now, so no job can raise an alert. Run the collector with --prometheus, " +
		"and the address of a Prometheus that holds dcgm-exporter's series with job ids."
}
