package edit_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAPriceWithTwoMeaningsIsAskedAboutOnce(t *testing.T) {
	d := newDesk(t)
	form := d.open(cabeus, "rates", "mil_a100").set("terms", "gpu", "9.465", "", "").send(http.StatusUnprocessableEntity, "or 9.4650 for the second")
	form.set("terms", "gpu", "9.4650", "", "").save().Follow().Want(http.StatusOK, "9.465 SBU per GPU-hour")

	// A change to another cell of its row has the price read again.
	form = d.open(cabeus, "rates", "mil_a100")
	form.set("terms", "gpu", form.values["terms"][1], "2", "").save().Follow().Want(http.StatusOK, "4.7325 SBU per GPU-hour")
}

func TestTheAmountOfANewRateOrAnOfferIsRepeatedWithItsUnit(t *testing.T) {
	d := newDesk(t)
	flash := d.open("aws-pcs", "offers", "u-p6e-gb200x36").set("price_per_hour", "$1 400,50").save().Follow().Text(".flash")
	if want := "Price an hour: 1,400.50 USD."; !strings.Contains(flash, want) {
		t.Errorf("the offer is confirmed with %q, want %q", flash, want)
	}
	flash = d.open(cabeus, "rates", "").set("queue", "gpu_devel").set("terms", "gpu", "12,5", "", "").save().Follow().Text(".flash")
	if want := "12.5 SBU per GPU-hour"; !strings.Contains(flash, want) {
		t.Errorf("the rate is confirmed with %q, want %q", flash, want)
	}
}
