//go:build slurm

// Package slurmlab compares the engine with a real Slurm. Run it with make test-slurm.
package slurmlab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

const siteFile = "../../examples/sites/slurm-lab.yaml"

var (
	// dir holds all that the daemons write. scripts/slurm-isolate makes it, and afterwards removes it and ends them.
	dir = os.Getenv("SLURM_LAB_DIR")
	lab *site.Site
)

func TestMain(m *testing.M) {
	if err := start(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		logs, _ := filepath.Glob(filepath.Join(dir, "*.log"))
		for _, name := range logs {
			text, _ := os.ReadFile(name)
			fmt.Fprintf(os.Stderr, "\n%s:\n%s", name, text[max(0, len(text)-2000):])
		}
		os.Exit(1)
	}
	m.Run()
}

func start() (err error) {
	if dir == "" {
		return errors.New("these tests start daemons, and need the isolation that make test-slurm gives them")
	}
	if lab, err = sitefile.Load(siteFile); err != nil {
		return err
	}
	const database = "--no-defaults --user=root --datadir=$DIR/db --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=0"
	const qos = "QOS=normal,short,gpu,lowprio DefaultQOS=normal"
	for _, step := range []func() error{
		configure,
		run("mungekey --create --keyfile=$DIR/munge.key"),
		daemon("munged --foreground --key-file=$DIR/munge.key --socket=$DIR/munge.sock --pid-file=$DIR/munge.pid --seed-file=$DIR/munge.seed", "unix", "$DIR/munge.sock"),
		run("mariadb-install-db " + database + " --skip-test-db"),
		daemon("mariadbd "+database+" --socket=$DIR/db.sock --bind-address=127.0.0.1 --skip-grant-tables", "tcp", "127.0.0.1:3306"),
		daemon("slurmdbd -D", "tcp", "127.0.0.1:6819"),
		run("sacctmgr -i add cluster lab"),
		run("sacctmgr -i add qos short MaxWall=60 MaxJobsPerUser=2"),
		run("sacctmgr -i add qos gpu MaxWall=4-0 MaxSubmitJobsPerUser=64"),
		run("sacctmgr -i add qos lowprio MaxWall=1-0 UsageFactor=0.5"),
		run("sacctmgr -i add account physics"),
		run("sacctmgr -i add user nobody Account=physics " + qos),
		daemon("slurmctld -D -c", "tcp", "127.0.0.1:6817"),
		awaitGPUs,
		run("sacctmgr -i modify qos gpu set MaxTRESPerUser=gres/gpu=8"),
		// Slurm prefers nodes that are up to lighter ones that are not, so all must be alike.
		run("scontrol update NodeName=ALL State=POWER_UP"),
		func() error { return await("the nodes to power up", lacks("POWERED_DOWN", "scontrol show nodes")) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// awaitGPUs waits for the database to hear of GPUs, which only slurmctld can tell it of.
func awaitGPUs() error {
	return await("the database to know of GPUs", func() bool {
		listed, _ := output("sacctmgr show tres")
		return strings.Contains(listed, "gpu")
	})
}

func configure() error {
	for name, mode := range map[string]os.FileMode{"slurm.conf": 0o644, "gres.conf": 0o644, "slurmdbd.conf": 0o600} {
		text, err := os.ReadFile(filepath.Join("conf", name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(inDir(string(text))), mode); err != nil {
			return err
		}
	}
	// The caller's own settings for sbatch would change what the jobs ask for.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SBATCH_") || strings.HasPrefix(name, "SLURM_") {
			os.Unsetenv(name)
		}
	}
	return os.Setenv("SLURM_CONF", inDir("$DIR/slurm.conf"))
}

func inDir(text string) string { return strings.ReplaceAll(text, "$DIR", dir) }

func command(line string) *exec.Cmd {
	words := strings.Fields(inDir(line))
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	return cmd
}

func output(line string) (string, error) {
	text, err := command(line).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", line, err, text)
	}
	return string(text), nil
}

func run(line string) func() error {
	return func() error {
		_, err := output(line)
		return err
	}
}

// daemon starts a program and waits until it listens.
func daemon(line, network, address string) func() error {
	return func() error {
		name := strings.Fields(line)[0]
		log, err := os.Create(filepath.Join(dir, name+".log"))
		if err != nil {
			return err
		}
		defer log.Close()
		cmd := command(line)
		cmd.Stdout, cmd.Stderr = log, log
		if err := cmd.Start(); err != nil {
			return err
		}
		return await(name, func() bool { return listens(network, address) })
	}
}

func listens(network, address string) bool {
	connection, err := net.Dial(network, inDir(address))
	return err == nil && connection.Close() == nil
}

// lacks returns a check that a command works and does not print the text.
func lacks(text, line string) func() bool {
	return func() bool {
		printed, err := output(line)
		return err == nil && !strings.Contains(printed, text)
	}
}

func await(what string, done func() bool) error {
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up waiting for %s", what)
		}
	}
	return nil
}
