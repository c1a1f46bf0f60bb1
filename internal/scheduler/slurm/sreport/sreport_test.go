package sreport_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/sreport"
	"gpuportal/internal/site/builtin"
	"gpuportal/internal/site/sitefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var lab = must(sitefile.Load("../../../../examples/sites/slurm-lab.yaml"))

// recorded returns what Slurm 22.05 printed for the jobs of internal/slurmlab.
func recorded(name string) string { return string(must(os.ReadFile("testdata/" + name + ".txt"))) }

func without(text, part string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains(line, part) }), "\n")
}

func day(unit string) sreport.Given {
	return sreport.Given{Start: "2025-03-10", End: "2025-03-11", Unit: unit}
}

func TestEachFormOfAReportGivesWhatTheAccountLasersUsed(t *testing.T) {
	// At a billing of 60, with 4 CPUs and a GPU, user001 ran 3 h with one suspended, and user002 2 h 20 s.
	const billing = "billing: user001 648000, user002 433200"
	const cpu = "cpu: user001 28800, user002 28880"
	for name, c := range map[string]struct {
		text  string
		given sreport.Given
		want  string
	}{
		"several TRES":               {recorded("seconds"), sreport.Given{}, billing},
		"one of them chosen":         {recorded("seconds"), sreport.Given{TRES: "cpu"}, cpu},
		"the banner said again":      {recorded("seconds"), day("Seconds"), billing},
		"times inside an hour":       {recorded("no-header"), sreport.Given{Start: "2025-03-10T00:40", End: "2025-03-10T23:10", Unit: "seconds"}, billing},
		"no header":                  {recorded("no-header"), day("seconds"), billing},
		"no header and no TRES":      {recorded("cpu-no-header"), day("seconds"), cpu},
		"with percentages beside":    {recorded("cpu"), sreport.Given{}, cpu},
		"a tree of GPU time":         {recorded("gpu"), sreport.Given{}, "gres/gpu: user001 10800, user002 7220"},
		"fixed width, in hours":      {recorded("hours"), sreport.Given{TRES: "billing"}, "billing: user001 648000, user002 432000"},
		"fixed width, in minutes":    {without(recorded("default"), "chemistry"), sreport.Given{}, "cpu: user001 28800, user002 28860"},
		"fixed width with no header": {recorded("fixed-no-header"), day("minutes"), billing},
		"by user":                    {recorded("by-user"), sreport.Given{}, billing},
		"by user with no header":     {recorded("by-user-bare"), day("minutes"), billing},
		"by user at fixed width":     {recorded("by-user-fixed"), day("minutes"), billing},
		"no column of logins":        {recorded("without-logins"), sreport.Given{TRES: "billing"}, "billing:  433200,  648000"},
		"only subtotals":             {without(recorded("seconds"), "user00"), sreport.Given{}, "billing:  1081200"},
		"pasted from Windows":        {"\uFEFF$ sreport -P\r\n" + strings.ReplaceAll(recorded("seconds"), "\n", "\r\n"), sreport.Given{}, billing},
		"pasted from a chat":         {"```\n" + strings.ReplaceAll(recorded("fixed-no-header"), " ", "\u00a0") + "```", day("minutes"), billing},
		"no header, with tabs":       {strings.ReplaceAll(recorded("no-header"), "|", "\t"), day("seconds"), billing},
		"saved by a spreadsheet":     {strings.ReplaceAll(recorded("seconds"), "|", ";"), sreport.Given{}, billing},
	} {
		r, err := sreport.Read([]byte(c.text), lab, c.given)
		rows := slices.DeleteFunc(r.Rows, func(row sreport.Row) bool { return row.Account != "lasers" })
		used := job.Each(rows, func(row sreport.Row) string { return fmt.Sprint(row.User, " ", row.Seconds) })
		slices.Sort(used)
		got := string(r.TRES) + ": " + strings.Join(used, ", ")
		if err != nil || got != c.want || r.Start.Unix() != 1741564800 || r.End.Sub(r.Start) != job.Day {
			t.Errorf("%s: got %s from %s to %s and %v, want %s", name, got, r.Start, r.End, err, c.want)
		}
	}
}

func TestAReportThatWouldNeedAGuessIsRefused(t *testing.T) {
	for phrase, c := range map[string]struct {
		text  string
		given sreport.Given
		input sreport.Input
	}{
		"does not say its period":   {recorded("no-header"), sreport.Given{Unit: "seconds"}, sreport.InStart},
		"does not say its unit":     {recorded("no-header"), day(""), sreport.InUnit},
		"does not say what it":      {recorded("hours"), sreport.Given{}, sreport.InTRES},
		"counts seconds, and not":   {recorded("seconds"), day("hours"), sreport.InUnit},
		"own end is 11 Mar":         {recorded("seconds"), sreport.Given{End: "2025-03-12"}, sreport.InEnd},
		"must be after":             {recorded("no-header"), sreport.Given{Start: "2025-03-10", End: "2025-03-10"}, sreport.InEnd},
		"does not count billing":    {recorded("cpu"), sreport.Given{TRES: "billing"}, sreport.InTRES},
		"cut “chemistry-of-s+”":     {recorded("default"), sreport.Given{}, sreport.InReport},
		"a percentage":              {recorded("percent"), sreport.Given{}, sreport.InReport},
		"“Top 10 Users”":            {recorded("top-users-report"), sreport.Given{}, sreport.InReport},
		"a second report":           {recorded("gpu") + recorded("gpu"), sreport.Given{}, sreport.InReport},
		"the total of “root” again": {recorded("no-header") + recorded("no-header"), day("seconds"), sreport.InReport},
		"line 15 is not a row":      {recorded("gpu") + "lab|optics|us", sreport.Given{}, sreport.InReport},
		"has no headings":           {"optics|user001|60\n", day("seconds"), sreport.InReport},
		"counts “mem”":              {strings.ReplaceAll(recorded("gpu"), "gres/gpu", "mem"), sreport.Given{}, sreport.InReport},
		"with TZ=UTC":               {strings.Replace(recorded("gpu"), "86400", "82800", 1), sreport.Given{}, sreport.InReport},
		"is empty":                  {"\n", sreport.Given{}, sreport.InReport},
	} {
		_, err := sreport.Read([]byte(c.text), lab, c.given)
		refusal, refused := errors.AsType[*sreport.Error](err)
		if !refused || refusal.Input != c.input || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %#v, want a refusal of %s that says %q", err, c.input, phrase)
		}
	}
}

func TestTheCommandAsksForAWholeMonthOnTheSitesClocks(t *testing.T) {
	cirrus := must(builtin.Load("cirrus"))
	want := "TZ=Europe/London sreport -P -t seconds -T billing -M cirrus cluster AccountUtilizationByUser start=2026-12-01 end=2027-01-01"
	if diff := cmp.Diff(want, sreport.Command(cirrus, time.Date(2026, time.December, 31, 12, 0, 0, 0, time.UTC))); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"seconds", "default", "by-user-fixed", "no-header", "without-logins"} {
		f.Add(recorded(name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := sreport.Read([]byte(text), lab, day("seconds"))
		if slices.ContainsFunc(r.Rows, func(row sreport.Row) bool { return row.Seconds < 0 || row.Account == "" }) {
			t.Errorf("got %+v", r.Rows)
		}
	})
}
