package policy_test

import (
	"net/http"
	"testing"

	"gpuportal/internal/site"
	"gpuportal/web/link"
	"gpuportal/web/spend/spendtest"
)

func TestAReviewNamesTheProjectsThatRefusingWouldStop(t *testing.T) {
	p := spendtest.Start(t).Fill()
	admin := p.PortalAdmin("admin")
	spendtest.Must(p.Policy.Edit(t.Context(), admin, "cabeus", func(s *site.Site) error {
		s.Awards.Refuse = site.RefuseExhausted
		return nil
	}))
	p.As(admin).Get(link.Review("cabeus")).Want(http.StatusOK, "would refuse the jobs of 1 of 2 projects", "left in it: s2002.")
}
