package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"

	"gpuportal/internal/postgres/pgtest"
)

// runHere runs a command in this process, and returns what it printed and then its error.
func runHere(ctx context.Context, line string) string {
	var out strings.Builder
	root := newRootCommand()
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(strings.Fields(line))
	if err := root.ExecuteContext(ctx); err != nil {
		out.WriteString(err.Error())
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestMain(m *testing.M) {
	// No test may find the service of the machine that it runs on.
	usualSocket = ""
	testscript.Main(m, map[string]func(){"portal": func() {
		defaultDataDir = func(bool) (string, error) {
			dir := os.Getenv("DEFAULT_DATA")
			if dir == "" {
				return "", errors.New("the test gives no default data directory")
			}
			return dir, nil
		}
		main()
	}})
}

// TestScripts runs testdata/script, where these commands join testscript's own:
//
//	status N COMMAND…   runs a command that must exit with status N
//	database            sets DATABASE_URL to a new database
//	database empty      does so with one that has no tables
//	datadir NAME        sets the variable NAME to an empty directory for --data; DEFAULT_DATA is the default one
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptTest{}] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   expectStatus,
			"database": newDatabase,
			"datadir":  func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], pgtest.DataDir(testOf(ts))) },
		},
	})
}

type scriptTest struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(scriptTest{}).(testing.TB) }

func newDatabase(ts *testscript.TestScript, _ bool, args []string) {
	url := pgtest.URL
	if slices.Contains(args, "empty") {
		url = pgtest.UnmigratedURL
	}
	ts.Setenv("DATABASE_URL", url(testOf(ts)))
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Short == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of its own use", cmd.CommandPath())
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRootCommand())
}
