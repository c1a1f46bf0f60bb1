package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/accounting"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/sacct"
)

const (
	jobsAtOnce = 500
	// mostStepText holds several jobs with the 40,000 steps that Slurm usually allows.
	mostStepText = 64 * job.MiB
)

// AddSteps is a query of its own, so that no charge waits on it and running jobs are left out. It asks for parsable output, in which a
// step takes a tenth of the room that it does in JSON. None of its columns holds a user's text.
func (s slurmCluster) AddSteps(ctx context.Context, runs []*job.Run) error {
	var failures []error
	for some := range slices.Chunk(runs, jobsAtOnce) {
		err := s.addSteps(ctx, some)
		failures = append(failures, err)
		// Any other failure would only take as long again.
		if err != nil && !errors.Is(err, ErrTooLong) {
			break
		}
	}
	return errors.Join(failures...)
}

func (s slurmCluster) addSteps(ctx context.Context, runs []*job.Run) error {
	ids := job.Each(runs, func(r *job.Run) string { return r.ID })
	text, err := s.run(withMostOutput(ctx, mostStepText), "sacct", s.only("--allusers", "--duplicates", "--parsable2", "--noconvert",
		"--format=JobID,State,Start,End,"+sacct.StepColumns, "--jobs="+strings.Join(ids, ","))...)
	if half := len(runs) / 2; errors.Is(err, ErrTooLong) && half > 0 {
		return errors.Join(s.addSteps(ctx, runs[:half]), s.addSteps(ctx, runs[half:]))
	}
	if err == nil {
		err = readSteps(text, runs)
	}
	if err != nil {
		return fmt.Errorf("the steps of %s: %w", job.SomeOf(ids), err)
	}
	return nil
}

func readSteps(text []byte, runs []*job.Run) error {
	file, err := accounting.Open(bytes.NewReader(text))
	if err != nil {
		return err
	}
	return file.Read(time.UTC, func(e *record.Entry) error {
		for _, r := range runs {
			// A job that was requeued has several runs, and an id is used again in time.
			if e.Kind == record.Finished && r.ID == e.Run.ID && r.Start.Equal(e.Run.Start) && r.End.Equal(e.Run.End) {
				r.Use = r.Use.With(e.Run.Use)
			}
		}
		return nil
	})
}
