package edit_test

import (
	"net/http"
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
