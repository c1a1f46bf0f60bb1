package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"gpuportal/internal/allocation"
	"gpuportal/internal/hook"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/web/spend/spendtest"
)

// BenchmarkSubmission judges and claims one job after another, in a project that has more and more waiting.
func BenchmarkSubmission(b *testing.B) {
	for _, waiting := range []int{0, 500, 5000} {
		b.Run(fmt.Sprint(waiting, "waiting"), func(b *testing.B) {
			p := spendtest.Start(b).Fill()
			p.SetAwards(spendtest.Site, site.Awards{Refuse: site.RefuseUncovered})
			p.Post(p.Project, p.Current, allocation.Grant, "100000000", "SBU")
			snap := job.Snapshot{Server: "pbspl4", Taken: p.Now(), Interval: time.Minute, Nodes: []job.Node{{Name: "cab01"}}}
			for i := range waiting {
				snap.Jobs = append(snap.Jobs, waitingJob(i, p.Now()))
			}
			spendtest.Must(p.Cluster.Ingest(b.Context(), spendtest.Site, snap))
			client := p.As(nil)
			client.Header.Set("Authorization", "Bearer "+p.HookToken(spendtest.Site))
			client.Header.Set(hook.UserHeader, "cat")
			body := spendtest.Must(json.Marshal(hook.Submission{Args: qsub("s1001", 1, 1)}))
			for b.Loop() {
				client.Do(http.MethodPost, cabeus+"/submissions", "application/json", bytes.NewReader(body)).Want(http.StatusOK, `"refused":false`)
			}
		})
	}
}
