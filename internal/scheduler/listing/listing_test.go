package listing_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func capture(name string) string {
	return string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/" + name + ".json.gz"))))))))
}

func read(t *testing.T, text string) record.Listing {
	t.Helper()
	l, err := listing.Read([]byte(text))
	if err != nil || l.Problems != nil {
		t.Fatalf("%v %q", err, l.Problems)
	}
	return l
}

func TestCapturesHaveTheCountsThatTheirSchedulersShowed(t *testing.T) {
	pbs := listing.Summary{Nodes: 12, GPUs: 48, GPUsAssigned: 19, Running: 8, Waiting: 7}
	slurm := listing.Summary{Nodes: 16, GPUs: 36, GPUsAssigned: 19, Running: 8, Waiting: 15}
	for names, want := range map[string]listing.Summary{
		"pbsnodes-av qstat-f-t":                              pbs,
		"pbsnodes-av qstat-f-t-unprivileged":                 pbs,
		"pbsnodes-av qstat-x-f-t":                            pbs,
		"pbsnodes-av pbsnodes-av qstat-f-t qstat-x-f-t":      pbs,
		"24.11-squeue 24.11-sinfo":                           slurm,
		"24.11-squeue 24.11-scontrol-show-nodes":             slurm,
		"24.11-squeue 24.11-sinfo 24.11-scontrol-show-nodes": slurm,
		"22.05-squeue 22.05-sinfo":                           {Nodes: 16, GPUs: 36, GPUsAssigned: 19, Running: 10, Waiting: 18},
	} {
		t.Run(names, func(t *testing.T) {
			var listings []record.Listing
			for name := range strings.FieldsSeq(names) {
				listings = append(listings, read(t, capture(name)))
			}
			same(t, want, listing.Summarise(listings...))
		})
	}
}

func TestEveryListingInTheCorpusIsReadWhole(t *testing.T) {
	corpus := os.Getenv("PORTAL_CORPUS")
	if corpus == "" {
		t.Skip("PORTAL_CORPUS is not set")
	}
	paths := must(filepath.Glob(filepath.Join(corpus, "*-state", "*.json")))
	if len(paths) == 0 {
		t.Fatalf("%s has no listings", corpus)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text := string(must(os.ReadFile(path)))
			l := read(t, text)
			// Each node and job is counted by a key that it has once.
			bare := strings.Join(strings.Fields(text), "")
			count := func(phrases ...string) (n int) {
				for _, phrase := range phrases {
					n += strings.Count(bare, phrase)
				}
				return n
			}
			same(t, []int{
				count(`"Mom":`, `"real_memory":`),
				count(`"job_state":"R"`, `"job_state":"Q"`, `"job_state":"H"`, `"job_state":["RUNNING"`, `"job_state":["PENDING"`),
			}, []int{len(l.Nodes), len(l.Jobs)})
		})
	}
}

func TestASavedCopyReadsAsTheOriginalDoes(t *testing.T) {
	for _, name := range []string{"qstat-f-t", "pbsnodes-av", "24.11-squeue", "22.05-sinfo"} {
		text := capture(name)
		for how, saved := range map[string]string{
			"with Windows line ends": strings.ReplaceAll(text, "\n", "\r\n"),
			"with a byte-order mark": "\uFEFF" + text,
			"as UTF-16":              must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
			"below a banner":         "Welcome to {the cluster}\n\n" + text,
			"with spaces for tabs":   strings.ReplaceAll(text, "\t", "    "),
			"on one line":            strings.ReplaceAll(text, "\n", ""),
			"with 16.0 for 16":       strings.ReplaceAll(text, "\t16,", "\t16.0,"),
			"compressed":             string(must(os.ReadFile("testdata/" + name + ".json.gz"))),
		} {
			t.Run(name+" "+how, func(t *testing.T) { same(t, read(t, text), read(t, saved)) })
		}
	}
}

func TestSubjobsCountOnceWhenSortedKeysPutTheirParentLast(t *testing.T) {
	var keyed map[string]any
	must(0, json.Unmarshal([]byte(capture("qstat-f-t")), &keyed))
	sorted := read(t, string(must(json.Marshal(keyed))))
	same(t, listing.Summarise(read(t, capture("qstat-f-t"))), listing.Summarise(sorted))
	same(t, true, strings.Contains(sorted.Caveat, "an array comes after its subjobs"))
}

func TestWhatOneUserPutsInAVariableHidesNoJob(t *testing.T) {
	text := strings.ReplaceAll(capture("qstat-f-t"), "\t", "    ")
	for _, value := range []string{
		`005`, `.123`, `inf`, `"a\'b\,c"`, `"say "so""`, `"C:\"`, "\"two\nlines\"",
		"\"{\n    \"model\": {\n        \"layers\": {\n            \"n\": 2\n        }\n    },\n    \"seed\": 1\n}\"",
	} {
		t.Run(value, func(t *testing.T) {
			odd := strings.Replace(text, `"PBS_O_LANG":`, `"ODD":`+value+",\n"+strings.Repeat(" ", 16)+`"PBS_O_LANG":`, 1)
			same(t, read(t, text), read(t, odd))
		})
	}
}

func TestAJobThatCannotBeReadIsNamedAndTheRestAreKept(t *testing.T) {
	for _, c := range []struct{ name, old, broken, want string }{
		{"qstat-f-t", `"(cab02[0]:mem=125829120kb`, `"(cab02[0]:mem=much`, "10"},
		{"24.11-squeue", `"train-llm"`, `{}`, "4"},
	} {
		text := capture(c.name)
		l := must(listing.Read([]byte(strings.Replace(text, c.old, c.broken, 1))))
		if len(l.Jobs) != len(read(t, text).Jobs)-1 || len(l.Problems) != 1 || !strings.Contains(l.Problems[0], c.want) {
			t.Errorf("%s: %d jobs and the problems %q", c.name, len(l.Jobs), l.Problems)
		}
	}
}

func TestWhatIsNoWholeListingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "not a listing",
		"Job id  Name  User\n1 a b":      "qstat -f -t -F json",
		`{"name": "package"}`:            "not from qstat",
		`{"jobs": [{"steps": []}]}`:      "output of sacct",
		"Configuration data as of 1\n":   "no SchedulerType",
		"\x1f\x8b\x08":                   "damaged",
		capture("qstat-f-t")[:20000]:     "cut short",
		capture("24.11-squeue")[:100000]: "cut short",
		`{"jobs": [], "errors": [{"error": "no controller"}]}`: "no controller",
	} {
		_, err := listing.Read([]byte(text))
		if fault, _ := errors.AsType[record.FileError](err); !strings.Contains(string(fault), want) {
			t.Errorf("%.30q gives %v, want %q", text, err, want)
		}
	}
}
