package api_test

import (
	"net/http"
	"testing"

	"gpuportal/web/spend/spendtest"
)

func TestAccuracyGivesTheCountsAndTheCauses(t *testing.T) {
	p := start(t)
	p.Import(spendtest.Site, spendtest.Log(spendtest.Run{ID: 10, User: "ann", End: "2027-02-28 15:00", Hours: 30}))
	p.service(spendtest.Site).get(cabeus+"/accuracy").Want(http.StatusOK,
		`"code":"limit"`, `"setting":"resources_max.walltime"`, `"path":"queues.gpu_normal@pbspl4.limits.max_walltime"`, `"job":"10"`, `"runs":10`)
}
