package sacct

import (
	"fmt"
	"strings"
	"testing"
)

func TestTasksThatNeverStartedHaveOneID(t *testing.T) {
	const start = "0-1,4-5,8-9,12-13,16-17,20-21,24-25,28-29,32-33,36-37,40-41,"
	for name, c := range map[string]struct {
		mask  string
		limit int
		// The first is the id.
		texts []string
	}{
		"a range":                {"0xE", 0, []string{"1-3"}},
		"one task":               {"0x0010", 0, []string{"4"}},
		"a limit":                {"0x1F2", 2, []string{"1,4-8%2"}},
		"a step":                 {"0x2AAA", 3, []string{"1-13:2%3"}},
		"too narrow for a step":  {"0xAAA", 0, []string{"1,3,5,7,9,11"}},
		"too few for a step":     {"0x11111", 0, []string{"0,4,8,12,16"}},
		"an uneven step":         {"0x4AAA", 0, []string{"1,3,5,7,9,11,14"}},
		"the largest array":      {"0x1" + strings.Repeat("F", 1e6), 0, []string{"0-4000000"}},
		"a list that is cut":     {"0x3333333333333", 5, []string{start + "...%5", start + "44-45,48-49%5"}},
		"one that is just cut":   {"0x133333333333", 0, []string{start + "...", start + "44"}},
		"a list in place of one": {"1-3%2", 2, []string{"1-3%2"}},
	} {
		want := "10_[" + c.texts[0] + "]"
		e, err := entryOfJSON(fmt.Appendf(nil, `{"job_id": 10, "state": {"current": "CANCELLED"}, "time": {"end": 1767603600},
			"array": {"job_id": 10, "task": %q, "limits": {"max": {"running": {"tasks": %d}}}}}`, c.mask, c.limit), new(usage))
		if err != nil {
			t.Fatal(err)
		}
		if e.Run.ID != want {
			t.Errorf("%s: the JSON gives %.100s, want %s", name, e.Run.ID, want)
		}
		for _, text := range c.texts {
			if id, step, ok := splitID("10_[" + text + "]"); id != want || step != "" || !ok {
				t.Errorf("%s: the text %s gives %s and the step %q", name, text, id, step)
			}
		}
	}
}
