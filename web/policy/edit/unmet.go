package edit

import (
	"gpuportal/internal/site"
	"gpuportal/web/policy/edit/parts"
)

// unmet is lacking, once the site has turned the setting on.
func (p Pages) unmet(kind *parts.Kind, s *site.Site) string {
	if s.IdleAlerts.After == 0 {
		return ""
	}
	return p.lacking(kind, s)
}

// lacking says what a kind's setting needs of the cluster and would not get, or nothing.
func (p Pages) lacking(kind *parts.Kind, s *site.Site) string {
	if !kind.NeedsLiveFigures() || p.Cluster.View(s).Measured() {
		return ""
	}
	return "No running job's GPUs are being measured now, so no running job can raise an alert. Run the collector with --prometheus, " +
		"and the address of a Prometheus that holds dcgm-exporter's series with job ids. The weekly digest does not need this."
}
