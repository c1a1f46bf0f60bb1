package config_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/scheduler/config"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site/sitefile"
)

type file struct{ name, text string }

func captured(name string) file { return file{name, string(must(os.ReadFile("testdata/" + name)))} }

func read(files ...file) (*setting.Import, error) {
	var given []config.File
	for _, f := range files {
		given = append(given, config.File{Name: f.name, Content: strings.NewReader(f.text)})
	}
	return config.Site(given)
}

// made returns the site as it is read back from its site file.
func made(t testing.TB, files ...file) *setting.Import {
	t.Helper()
	im, err := read(files...)
	if err == nil {
		im.Site, err = sitefile.Parse(must(sitefile.Marshal(im.Site)))
	}
	if err != nil {
		t.Fatal(err)
	}
	if problems := trial.Problems(im.Site); len(problems) > 0 {
		t.Errorf("the site could not be published:\n%s", problems)
	}
	return im
}

func mentions(t *testing.T, notes []string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if all := strings.Join(notes, "\n"); !strings.Contains(all, phrase) {
			t.Errorf("no note says %q:\n%s", phrase, all)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
