package recovery_test

import (
	"os/exec"
	"strings"
	"testing"

	"gpuportal/internal/usage"
	"gpuportal/web/spend/spendtest"
)

func TestAVoidOrACloseThatIsKilledIsMadeWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	for name, crash := range map[string]func(*centre, *exec.Cmd){
		"the command": func(_ *centre, cmd *exec.Cmd) { must(0, cmd.Process.Kill()) },
		"PostgreSQL": func(c *centre, _ *exec.Cmd) {
			c.killPostgres()
			c.restartPostgres()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			killCloseAndVoid(newCentre(t), crash)
		})
	}
}

func killCloseAndVoid(c *centre, crash func(*centre, *exec.Cmd)) {
	t := c.t
	command := func(args ...string) *exec.Cmd { return portal(c.settings(), append(args, "--site", siteID)...) }
	// A lock on the table that a command writes last holds its change half made.
	interrupt := func(lastWritten string, cmd *exec.Cmd) {
		hold := must(c.db.Pool.Begin(t.Context()))
		must(hold.Exec(t.Context(), "LOCK "+lastWritten+" IN SHARE MODE"))
		must(0, cmd.Start())
		waitUntil(t, "the change is half made", func() bool { return c.halfMade(lastWritten) })
		crash(c, cmd)
		if cmd.Wait() == nil {
			t.Errorf("%s succeeded", cmd)
		}
		_ = hold.Rollback(t.Context()) // It went with PostgreSQL, if that was killed.
	}
	want := func(counts [4]int) {
		t.Helper()
		got := [4]int{
			c.count("SELECT count(*) FROM runs"), c.count("SELECT count(*) FROM statements"),
			c.count("SELECT count(*) FROM corrections"), c.count("SELECT count(*) FROM booked_runs"),
		}
		if got != counts {
			t.Errorf("runs, statements, corrections and booked lines are %v, want %v", got, counts)
		}
		expect(t, portal(c.settings(), "ledger", "verify"), 0, "Every total is the sum of its runs")
	}
	var runs []spendtest.Run
	for id := range 100 {
		runs = append(runs, spendtest.Run{ID: id, User: "pi", Hours: 2, End: []string{"2025-10-15 12:00", "2025-11-15 12:00"}[id%2]})
	}
	must(c.ledger.ImportFile(t.Context(), usage.Import{Site: siteID}, "test", strings.NewReader(spendtest.Log(runs...))))

	closing := []string{"ledger", "close", "--month", "2025-11"}
	interrupt("audit_events", command(closing...))
	want([4]int{100, 0, 0, 0})
	expect(t, command(closing...), 0, "Closed November 2025, with statement 2")
	expect(t, command(closing...), 0, "closed already")
	want([4]int{100, 2, 0, 100})
	// Fifty runs at 18.93.
	november := expect(t, command("ledger", "export", "--month", "2025-11"), 0, ",946.5,")

	voiding := []string{"usage", "void", "--reason", "wrong file", "1"}
	interrupt("audit_events", command(voiding...))
	want([4]int{100, 2, 0, 100})
	expect(t, command(voiding...), 0, "removed 100 runs and gave back 1,893 SBU")
	expect(t, command(voiding...), 2, "voided already")
	want([4]int{0, 2, 1, 200})
	expect(t, command("ledger", "export", "--month", "2025-12"), 0, ",-1893,")
	if again := expect(t, command("ledger", "export", "--month", "2025-11"), 0); again != november {
		t.Errorf("November's export was\n%s\nand is now\n%s", november, again)
	}
}
