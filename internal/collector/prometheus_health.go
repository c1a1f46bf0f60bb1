package collector

import (
	"context"
	"slices"
	"sync"

	"gpuportal/internal/collector/dcgm"
	"gpuportal/internal/job"
)

// prometheusHealth logs an outage of Prometheus once, however many duties meet it and however often. It is never a duty's failure.
type prometheusHealth struct {
	*Config
	mu sync.Mutex
	// failing names what was last asked for in vain, and said holds the warnings that are given only once.
	failing, said []string
}

// note takes the outcome of asking for something.
func (h *prometheusHealth) note(ctx context.Context, asked string, doubts []dcgm.Doubt, err error) {
	if ctx.Err() != nil {
		return
	}
	for _, d := range doubts {
		if h.isNews(d.Why) {
			h.Log.WarnContext(ctx, "a job's GPUs are left unmeasured, as others' may be", "job", d.Job, "why", d.Why, "found", d.Found)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	wasWell := len(h.failing) == 0
	h.failing = slices.DeleteFunc(h.failing, func(other string) bool { return other == asked })
	if err != nil {
		h.failing = append(h.failing, asked)
	}
	switch {
	case wasWell && err != nil:
		h.Log.WarnContext(ctx, "Prometheus gives no figures; jobs and runs are sent without them, and runs get theirs when it is back",
			"address", h.Prometheus.String(), "error", err)
	case !wasWell && len(h.failing) == 0:
		h.Log.InfoContext(ctx, "Prometheus answers again", "address", h.Prometheus.String())
	}
}

func (h *prometheusHealth) noteSlow(ctx context.Context) {
	const slow = "Prometheus is slow, so a snapshot has earlier figures of running jobs' GPUs, or none"
	if h.isNews(slow) {
		h.Log.WarnContext(ctx, slow, "address", h.Prometheus.String())
	}
}

func (h *prometheusHealth) isNews(warning string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	news := !slices.Contains(h.said, warning)
	h.said = job.AppendNew(h.said, warning)
	return news
}

// surveyor returns a duty that says what Prometheus holds, the first time that it answers.
func (h *prometheusHealth) surveyor() func(context.Context) error {
	surveyed := false
	return func(ctx context.Context) error {
		if !surveyed {
			err := h.survey(ctx)
			h.note(ctx, "survey", nil, err)
			surveyed = err == nil
		}
		return nil
	}
}

func (h *prometheusHealth) survey(ctx context.Context) error {
	gpus, withJob, err := h.Prometheus.Survey(ctx, h.Now())
	log := h.Log.With("address", h.Prometheus.String(), "gpus", gpus, "with_a_job", withJob)
	switch {
	case err != nil:
	case gpus == 0:
		log.WarnContext(ctx, "Prometheus has no DCGM_FI_DEV_GPU_UTIL of a whole GPU: does it scrape dcgm-exporter, and is the selector right?")
	case withJob == 0:
		log.WarnContext(ctx, "no GPU in Prometheus has the label hpc_job: if jobs are running, check the prolog and dcgm-exporter's --hpc-job-mapping-dir")
	default:
		log.InfoContext(ctx, "Prometheus has dcgm-exporter's series")
	}
	return err
}
