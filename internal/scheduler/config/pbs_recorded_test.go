package config_test

import (
	"path/filepath"
	"strings"
	"testing"

	"gpuportal/internal/site"
)

// recordedPBS makes the site of one folder of testdata/pbs, with no editing.
func recordedPBS(t *testing.T, folder string) *site.Site {
	t.Helper()
	var files []file
	for _, name := range must(filepath.Glob("testdata/pbs/" + folder + "/*")) {
		files = append(files, captured(strings.TrimPrefix(name, "testdata/")))
	}
	return made(t, files...).Site
}

func TestASiteFromQmgrRoutesAndFillsInJobsAsPBSDid(t *testing.T) {
	for _, folder := range []string{"bytime", "cpugpu", "defaults", "nested", "qlist", "sharing"} {
		ofAnother := func(r recording) bool { return !strings.HasPrefix(r.ID, folder+"-") }
		same(t, 30, replay(t, recordedPBS(t, folder), "", ofAnother, "testdata/pbs/cases.jsonl"))
	}
}
