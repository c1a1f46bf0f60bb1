package api_test

import (
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestTheRosterIsForAServiceOfTheSite(t *testing.T) {
	p := start(t)
	service := p.service(spendtest.Site)
	service.post(cabeus+"/projects", `{"code": "n1", "reason": "Agreed"}`).Want(http.StatusCreated)
	service.get(cabeus+"/roster").Want(http.StatusOK, `"scheduler":"pbs","refuses":false,"exempt_queues":[]`,
		`{"code":"n1","former_codes":[],"title":"","members":[],"has_former_members":false,"exhaustion":["`, `"ann"`)
	p.service("imperial").get(cabeus + "/roster").Want(http.StatusForbidden)
}
