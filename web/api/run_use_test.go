package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/web/spend/spendtest"
)

func TestARunComesWithItsUseAndAFittedRequest(t *testing.T) {
	p := start(t)
	run := p.OnWholeNodes(40, 1, 90.5, 0, 0)
	run.Use = run.Use.With("cput=03:00:00 mem=10485760kb")
	p.Add(run)
	cat := p.as("cat")
	get := func(id string, phrases ...string) string {
		return cat.get(fmt.Sprintf("%s/runs/%d", cabeus, p.RunID(id))).Want(http.StatusOK, phrases...).Body
	}
	get("6", `"cpu_seconds":null,"cpu_percent":null,"mem_bytes":null`, `"gpu_percent":null,"gpus":[],"unmeasured_gpus":1`, `"unused_gpus":null`)
	body := get("40", `"unused_gpus":"37.86"`, `"cpu_seconds":"10800","cpu_percent":"9.38","mem_bytes":10737418240`,
		`"device":0,"mean_percent":"90.5","seen_percent":100`, `"unmeasured_gpus":1,"peak_gpu_percent":null`,
		`"kind":"gpus","change":"2 GPUs instead of 4"`, `"amount":"37.86","saves":"37.86","total":"56.79"`)

	var reply struct {
		Fitted struct{ Args json.RawMessage }
	}
	spendtest.Must(0, json.Unmarshal([]byte(body), &reply))
	cat.post(cabeus+"/estimate", `{"args": `+string(reply.Fitted.Args)+`}`).Want(http.StatusOK, `"ok":true`, `"total":"56.79"`)

	timedOut := p.OnWholeNodes(41, 1)
	timedOut.EndState = job.TimedOut
	p.Add(timedOut)
	get("40", `"not_fitted":"No smaller request is offered, because job 41 ran out of time."`)
}
