package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"gpuportal/internal/postgres/pgtest"
)

// These two need the database changed from outside, which no script can do.
func TestImportKnowsTheProjectsAndVerifyFindsAChangedTotal(t *testing.T) {
	url := pgtest.URL(t)
	t.Setenv("DATABASE_URL", url)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	const log = "01/05/2026 01:00:00;E;1.pbspl4;user=ann group=s1 start=1767600000 exec_vnode=(cab01[0]:ngpus=1) end=1767603600\n" +
		"01/05/2026 01:00:00;E;2.pbspl4;user=ann group=s2 start=1767600000 exec_vnode=(cab01[1]:ngpus=1) end=1767603600\n"

	for _, step := range []struct {
		sql, command, want string
		wantErr            error
	}{
		{"SELECT", "ledger verify", "0 runs", nil},
		{"INSERT INTO projects (site_id, code, title) VALUES ('cabeus', 's1', 'Climate')", "usage import --site cabeus --json -", `"imported":2,"duplicates":0,"unmatched":1,`, nil},
		{"UPDATE daily_totals SET amount = 9 WHERE project_code = 's2'", "ledger verify", "kept:      1 run, 3600 GPU-seconds (measured 0, idle 0, busy 0), amount 9 (", errInputFault},
	} {
		if _, err := conn.Exec(t.Context(), step.sql); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs(strings.Fields(step.command))
		root.SetIn(strings.NewReader(log))
		root.SetOut(&out)
		if err := root.ExecuteContext(t.Context()); !errors.Is(err, step.wantErr) || !strings.Contains(out.String(), step.want) {
			t.Errorf("%s printed %q and returned %v, want %q and %v", step.command, out.String(), err, step.want, step.wantErr)
		}
	}
}
