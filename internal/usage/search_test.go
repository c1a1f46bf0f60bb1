package usage_test

import (
	"fmt"
	"strings"
	"testing"

	"gpuportal/internal/access"
	"gpuportal/internal/usage"
)

func TestASearchGoesOnAcrossPagesAndImports(t *testing.T) {
	f := open(t)
	const header = "JobID|JobName|User|State|Start|End\n"
	line := func(id, name string, day, hour int) string {
		return fmt.Sprintf("%s|%s|ann|COMPLETED|2025-03-%02dT01:00:00|2025-03-%02[3]dT%02d:00:00\n", id, name, day, hour)
	}
	f.importText("slurm-lab", header+line("7_1", "fit-a", 3, 2)+line("7_2", "fit-b", 3, 3)+line("70", "plot-7", 3, 4)+line("8+0", "", 4, 2))
	// The second import adds to a day's names, and supplies one that the first lacked.
	f.importText("slurm-lab", header+line("7_3", "refit", 3, 5)+line("8+0", "Fit", 4, 2)+line("8+1", "fit", 5, 2))
	for search, want := range map[string]string{
		"fit": "8+1 8+0 7_3 7_2 7_1", "refit": "7_3", "7": "7_3 7_2 7_1", "7_[1-3%2]": "7_3 7_2 7_1", "7_2": "7_2", "8": "8+1 8+0", "a\nfit": "",
	} {
		var ids []string
		for page := (usage.Page{}); ; {
			page = must(f.Runs(t.Context(), access.Operator(), usage.RunFilter{Filter: usage.Filter{Site: "slurm-lab"}, Search: search}, page.Next, 2))
			for _, run := range page.Runs {
				ids = append(ids, run.Facts.ID)
			}
			if page.Next == "" {
				break
			}
		}
		same(t, want, strings.Join(ids, " "))
	}
}
