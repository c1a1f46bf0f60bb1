package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"gpuportal/internal/account"
	"gpuportal/internal/allocation"
	"gpuportal/internal/postgres/pgtest"
	"gpuportal/internal/usage"
	"gpuportal/web"
	"gpuportal/web/spend/spendtest"
)

// notRun lists the commands that the manual may use and its test does not run, by how they begin, under the reason.
var notRun = map[string][]string{
	"it needs root":                        {"sudo ", "sudoedit ", "useradd ", "install ", "cp -R bin ", "cp systemd/"},
	"it needs the centre's own PostgreSQL": {"createuser ", "createdb ", "pg_dump ", "pg_restore "},
	"it needs a running Slurm":             {"portal sync "},
	"it is for Docker":                     {"docker ", "openssl rand "},
	"it works on the checkout":             {"go "},
}

// recorded says what the stand-in for each of the schedulers' programs prints, by how its arguments begin.
var recorded = map[string]map[string]string{
	"getent":   {"group": "membership/testdata/groups.txt", "passwd": "membership/testdata/groups.txt"},
	"pbsnodes": {"-av -F json": "listing/testdata/pbsnodes-av.json.gz"},
	"qmgr":     {"-c print server": "config/testdata/qmgr-print-server.txt", "-c print node": "config/testdata/qmgr-print-nodes.txt"},
	"qstat":    {"-Qf -F json": "config/testdata/qstat-Qf.json", "-f -t -F json": "listing/testdata/qstat-f-t.json.gz"},
	"sacct":    {"-a -D --json": "accounting/testdata/24.11-sacct.json.gz"},
	"sacctmgr": {"-P show associations": "membership/testdata/parsable2.txt", "-P show qos": "config/testdata/24.11-qos.txt", "--version": "config/testdata/24.11-version.txt"},
}

var (
	exampleAddress = regexp.MustCompile(`https://portal\.example\.org|http://127\.0\.0\.1:8080`)
	systemPath     = regexp.MustCompile(`([\s=>'"])(/(?:etc|srv|usr|var)/)`)
)

// reader follows one page of the manual in a shell, with a portal and a directory of its own that stands for the machine.
type reader struct {
	t      *testing.T
	portal *spendtest.Portal
	root   string
	shell  *interp.Runner
	stdout *os.File
	// personalToken is for the command that refuses a service's.
	personalToken string
}

func newReader(t *testing.T) *reader {
	r := &reader{t: t, portal: spendtest.Start(t, func(c *web.Config) { c.Now = time.Now }), root: pgtest.DataDir(t)}
	if err := os.Chmod(r.root, 0o755); err != nil {
		t.Fatal(err)
	}
	project, today := r.portal.AddProject(spendtest.Site, "s1001"), usage.DayOf(time.Now())
	r.portal.Post(project, r.portal.AddPeriod(project, (today-7).String(), (today+7).String()), allocation.Grant, "1000", "SBU")
	r.write("job.sh", "#!/bin/bash\n#PBS -q gpu_normal\n#PBS -l select=1:ncpus=16:ngpus=1:mem=60gb:model=mil_a100\n#PBS -l walltime=1:00:00\n./a.out\n")
	r.write("etc/slurm/slurm.conf", schedulerFile("config/testdata/24.11-slurm.conf"))
	r.write("var/spool/pbs/server_priv/accounting/20261001", schedulerFile("accounting/testdata/pbs.log"))
	r.write("etc/gpuportal/collector.token", r.portal.Token(nil, account.Collect))
	for program, outputs := range recorded {
		script := "#!/bin/sh\ncase $* in\n"
		for start, path := range outputs {
			script += fmt.Sprintf("'%s'*) exec gzip -dcf '%s';;\n", start, schedulerPath(path))
		}
		r.write("bin/"+program, script+"esac\nexit 2\n")
	}
	r.stdout = must(os.Create(filepath.Join(t.TempDir(), "stdout")))
	t.Cleanup(func() { r.stdout.Close() })
	r.personalToken = r.portal.Token(r.portal.Person("reader", spendtest.Site), account.ReadJobs, account.ReadUsage)
	var scopes []account.Scope
	for _, choice := range account.Personal.Scopes() {
		scopes = append(scopes, choice.Scope)
	}
	env := expand.ListEnviron("PATH="+r.root+"/bin:"+os.Getenv("PATH"), "HOME="+r.root, "XDG_DATA_HOME="+r.root, "site="+spendtest.Site, "project="+project.Code,
		"PORTAL_URL="+r.portal.URL, "PORTAL_TOKEN="+r.portal.Token(nil, scopes...))
	r.shell = must(interp.New(interp.Dir(r.root), interp.Env(env), interp.StdIO(nil, r.stdout, t.Output()),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.exec })))
	return r
}

func schedulerPath(path string) string {
	return must(filepath.Abs(filepath.Join(checkout, "internal/scheduler", path)))
}

func schedulerFile(path string) string { return string(must(os.ReadFile(schedulerPath(path)))) }

func (r *reader) write(path, text string) {
	path = filepath.Join(r.root, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		r.t.Fatal(err)
	}
}

// run runs a block of commands, and returns all that the page has printed so far.
func (r *reader) run(block string) string {
	block = exampleAddress.ReplaceAllString(block, r.portal.URL)
	block = systemPath.ReplaceAllString(block, "${1}"+r.root+"${2}")
	script, err := syntax.NewParser().Parse(strings.NewReader(block), "")
	if err == nil {
		err = r.shell.Run(r.t.Context(), script)
	}
	if err != nil {
		r.t.Errorf("%v in:\n%s", err, block)
	}
	return string(must(os.ReadFile(r.stdout.Name())))
}

// exec stands between the shell and every program. Each must succeed, wherever it is in a pipeline.
func (r *reader) exec(ctx context.Context, args []string) error {
	if len(args) > 3 && args[0] == "sudo" && args[1] == "-u" {
		args = args[3:]
	}
	line := strings.Join(args, " ")
	for reason, starts := range notRun {
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) {
			r.t.Logf("not run, since %s: %s", reason, line)
			return nil
		}
	}
	var err error
	switch program := filepath.Base(args[0]); {
	case strings.Count(line, "://") != strings.Count(line, r.portal.URL):
		err = errors.New("only the test's own portal may be called; write it as https://portal.example.org")
	case program == "make":
		expectMakeTarget(r.t, args[1])
	case program == "portal":
		err = r.runPortal(ctx, args[1:])
	case program == "curl" && strings.Contains(line, r.portal.URL):
		err = command(ctx, program, append(args[1:], "--fail-with-body", "--no-progress-meter")).Run()
	case program == "jq" || program == "mv":
		err = command(ctx, program, args[1:]).Run()
	case recorded[program] != nil:
		err = command(ctx, filepath.Join(r.root, "bin", program), args[1:]).Run()
	default:
		err = errors.New("it is neither run nor listed in notRun")
	}
	if err != nil {
		r.t.Errorf("%s: %v", line, err)
	}
	return nil
}

func command(ctx context.Context, program string, args []string) *exec.Cmd {
	shell, cmd := interp.HandlerCtx(ctx), exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr
	for name, variable := range shell.Env.Each {
		if variable.Exported {
			cmd.Env = append(cmd.Env, name+"="+variable.String())
		}
	}
	return cmd
}

func (r *reader) runPortal(ctx context.Context, args []string) error {
	database := r.portal.DB.Pool.Config().ConnString()
	switch {
	case slices.Contains(args, "--data"):
		database = ""
	case args[0] == "serve":
		database = pgtest.URL(r.t)
	}
	cmd := command(ctx, "portal", args)
	cmd.Env = append(cmd.Env, "DATABASE_URL="+database)
	if args[0] == "jobs" {
		cmd.Env = append(cmd.Env, "PORTAL_TOKEN="+r.personalToken)
	}
	if args[0] != "serve" {
		return cmd.Run()
	}
	// A server is stopped once it says that it is ready.
	cmd.Args, cmd.Stdout = append(cmd.Args, "--listen", "127.0.0.1:0"), nil
	stdout := bufio.NewScanner(must(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		return err
	}
	for stdout.Scan() {
		if strings.Contains(stdout.Text(), "is ready at") {
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	return cmd.Wait()
}
