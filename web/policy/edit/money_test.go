package edit_test

import (
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/job"
)

func TestAUnitIsGivenAPriceInItsForm(t *testing.T) {
	d := newDesk(t)
	d.open(cabeus, "money", "").set("currency", "EUR").set("prices", "SBU", "€0.45", "2027-01-01").save().Follow().Want(http.StatusOK, "0.45 per SBU from 2027-01-01")
	d.open(cabeus, "money", "").set("prices", "SBU", "0.4", "", "SBU", "0.45", "2026-01-01").save().Follow().Want(http.StatusOK, "0.4 per SBU, 0.45 per SBU from 2026-01-01")
	money, currency := d.draft(cabeus).Site.InMoney(job.Whole(3), "SBU", time.Now())
	if got := money.ExactIn(currency); got != "1.35 EUR" {
		t.Errorf("3 SBU are worth %s", got)
	}
}
