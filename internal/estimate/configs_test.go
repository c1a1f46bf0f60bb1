package estimate_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"gpuportal/internal/estimate"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/site"
)

// siteOfFolder makes a site from a scheduler's own files, with no editing.
func siteOfFolder(t *testing.T, folder string) *site.Site {
	names, _ := filepath.Glob(filepath.Join(folder, "*"))
	var files []config.File
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, config.File{Name: name, Content: bytes.NewReader(content)})
	}
	im, err := config.Site(files)
	if err != nil {
		t.Fatalf("%s: %v", folder, err)
	}
	return im.Site
}

func TestSitesMadeFromSlurmConfGetWhatRealSlurmGave(t *testing.T) {
	const folder = "../scheduler/slurm/testdata/configs"
	data, err := os.ReadFile(filepath.Join(folder, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	sites := map[string]*site.Site{}
	all, uncertain := 0, 0
	for line := range bytes.Lines(data) {
		var c struct {
			recorded
			Config string
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if sites[c.Config] == nil {
			sites[c.Config] = siteOfFolder(t, filepath.Join(folder, c.Config))
		}
		all++
		got := estimate.Source(sites[c.Config], job.Source{Args: c.Args}, monday)
		if got.Has(job.CodeUncertain) {
			t.Logf("%s is uncertain", c.ID)
			uncertain++
			continue
		}
		report, err := json.Marshal(got.Report(false, nil))
		if err != nil {
			t.Fatal(err)
		}
		for path, want := range c.Expect {
			if value := valueAt(report, path); !sameValue(value, want) {
				t.Errorf("%s: %s is %s, want %s", c.ID, path, value, want)
			}
		}
	}
	if all < 700 || uncertain*100 > all*2 {
		t.Errorf("%d of %d cases are uncertain, want 2%% at most", uncertain, all)
	}
}
