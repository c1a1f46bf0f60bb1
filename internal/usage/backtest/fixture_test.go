package backtest_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
	"gpuportal/internal/usage/backtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lab() *site.Site { return must(sitefile.Load("../../../examples/sites/slurm-lab.yaml")) }

func cabeus() *site.Site { return must(builtin.Load("cabeus")) }

// capture returns what a real scheduler wrote. Slurm's jobs that were still running have the more varied shapes, so they are given an end.
func capture(name string) string {
	content := must(os.ReadFile(filepath.Join("../../scheduler/accounting/testdata", name)))
	if strings.HasSuffix(name, ".gz") {
		content = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(content)))))
	}
	return strings.ReplaceAll(string(content), "RUNNING", "CANCELLED")
}

func fromScheduler(paths ...string) *site.Site {
	var files []config.File
	for _, path := range paths {
		files = append(files, config.File{Name: filepath.Base(path), Content: bytes.NewReader(must(os.ReadFile(path)))})
	}
	return must(config.Site(files)).Site
}

func run(t testing.TB, s *site.Site, files ...string) backtest.Report {
	t.Helper()
	tally := backtest.NewTally(s)
	rejects := func(e *record.Entry) {
		if e.Kind != record.Notice {
			t.Errorf("line %d: %s", e.Line, e.Message)
		}
	}
	for _, content := range files {
		if err := tally.AddFile(strings.NewReader(content), rejects); err != nil {
			t.Fatal(err)
		}
	}
	r := tally.Report()
	if r.Exact+r.InRange+r.Declared+r.Wrong+r.UnknownRequest != r.Runs {
		t.Errorf("%+v does not add up", r.Counted)
	}
	return r
}

const sacctHeader = "JobID|User|Account|State|Start|End|Timelimit|Partition|QOS|NodeList|AllocTRES|ReqTRES|SubmitLine\n"

// sacctRow takes the columns from Partition on.
func sacctRow(id int, columns string) string {
	return fmt.Sprintf("%d|user001|physics|COMPLETED|1800000000|1800000600|01:00:00|%s\n", id, columns)
}
