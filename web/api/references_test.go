package api_test

import (
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestReferencesThatAreLeftOutStay(t *testing.T) {
	admin := start(t).service(spendtest.Site)
	const address = cabeus + "/projects/n1"
	admin.post(cabeus+"/projects", `{"code": "n1", "cost_centre": "0042", "reason": "Agreed"}`).Want(http.StatusCreated, `"cost_centre":"0042"`)
	admin.post(address+"/references", `{"grant_reference": "G1", "reason": "Agreed"}`).Want(http.StatusOK, `"cost_centre":"0042","grant_reference":"G1"`)
	admin.post(address+"/references", `{"cost_centre": "\u0000", "reason": "Agreed"}`).Want(http.StatusUnprocessableEntity, "body.cost_centre")
	admin.post(address+"/references", `{"cost_centre": "", "reason": "Agreed"}`).Want(http.StatusOK)
	admin.post(address+"/rename", `{"title": "New", "reason": "Agreed"}`).Want(http.StatusOK, `"cost_centre":"","grant_reference":"G1"`)
}
