// Package query knows the commands, all of which only read, that ask a running scheduler about its cluster.
package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
)

// Server is one PBS server or Slurm cluster.
type Server interface {
	Nodes(context.Context) (record.Listing, error)
	Jobs(context.Context) (record.Listing, error)
	Limits(context.Context) (setting.Limits, error)
}

// Run runs a command, and returns what it printed.
type Run func(ctx context.Context, name string, args ...string) ([]byte, error)

// For returns the server of that name. An empty name means the one that the commands reach by default.
func For(kind site.Scheduler, name string, run Run) Server {
	if kind == site.PBS {
		return pbs{run, name}
	}
	return slurmCluster{run, name}
}

// Accountant is a Server that answers queries about finished runs. Any other keeps its accounting in log files.
type Accountant interface {
	// Runs emits the records of a stretch of time.
	Runs(ctx context.Context, from, until time.Time, emit func(*record.Entry)) error
	// Name returns what the server is called in its own records.
	Name(ctx context.Context) (string, error)
}

// listing runs a command that lists nodes or jobs.
func (run Run) listing(ctx context.Context, of record.Subject, name string, args ...string) (record.Listing, error) {
	text, err := run(ctx, name, args...)
	if err != nil {
		return record.Listing{}, err
	}
	l, err := listing.Read(text)
	switch empty := len(l.Nodes)+len(l.Jobs) == 0; {
	case err != nil:
		return l, fmt.Errorf("%s: %w", name, err)
	case empty && l.Problems != nil:
		return l, fmt.Errorf("%s listed nothing that could be read: %s", name, l.Problems[0])
	case l.Of != of || empty && of == record.Nodes:
		return l, fmt.Errorf("%s listed no %s", name, of)
	}
	return l, nil
}

type pbs struct {
	run    Run
	server string
}

// on adds to a command's arguments the words that name the server, unless it is the default one.
func (p pbs) on(args []string, naming ...string) []string {
	if p.server == "" {
		return args
	}
	return append(args, naming...)
}

func (p pbs) Jobs(ctx context.Context) (record.Listing, error) {
	args := p.on([]string{"-f", "-t", "-F", "json"}, "@"+p.server)
	return p.run.listing(ctx, record.Jobs, "qstat", args...)
}

func (p pbs) Nodes(ctx context.Context) (record.Listing, error) {
	args := p.on([]string{"-av", "-F", "json"}, "-s", p.server)
	return p.run.listing(ctx, record.Nodes, "pbsnodes", args...)
}

func (p pbs) Limits(ctx context.Context) (setting.Limits, error) {
	args := p.on([]string{"-c", qmgr.PrintServer}, p.server)
	text, err := p.run(ctx, "qmgr", args...)
	if err != nil {
		return setting.Limits{}, err
	}
	return qmgr.Limits(string(text))
}

type slurmCluster struct {
	run     Run
	cluster string
}

func (s slurmCluster) on(args ...string) []string {
	if s.cluster == "" {
		return args
	}
	return append([]string{"--clusters=" + s.cluster}, args...)
}

// only keeps a command that can span a federation to this cluster. Naming one cluster does so too.
func (s slurmCluster) only(args ...string) []string {
	if s.cluster == "" {
		return append([]string{"--local"}, args...)
	}
	return s.on(args...)
}

var clusterName = regexp.MustCompile(`(?m)^ClusterName\s*=\s*(\S+)`)

func (s slurmCluster) Name(ctx context.Context) (string, error) {
	config, err := s.run(ctx, "scontrol", s.on("show", "config")...)
	if err != nil {
		return "", err
	}
	name := clusterName.FindSubmatch(config)
	if name == nil {
		return "", errors.New("scontrol show config gave no ClusterName")
	}
	return strings.ToLower(string(name[1])), nil
}

func (s slurmCluster) Jobs(ctx context.Context) (record.Listing, error) {
	return s.run.listing(ctx, record.Jobs, "squeue", s.only("--all", "--json")...)
}

// Nodes uses sinfo only in 22.05, whose scontrol has no JSON. Later, sinfo lumps nodes together.
func (s slurmCluster) Nodes(ctx context.Context) (record.Listing, error) {
	version, err := s.run(ctx, "sinfo", "--version")
	if err != nil {
		return record.Listing{}, err
	}
	release := string(regexp.MustCompile(`\b\d\d\.\d\d\b`).Find(version))
	switch {
	case release < "22.05":
		return record.Listing{}, fmt.Errorf("the portal reads Slurm from 22.05 on, and sinfo is %s", job.Quote(string(bytes.TrimSpace(version))))
	case release == "22.05":
		return s.run.listing(ctx, record.Nodes, "sinfo", s.only("--all", "--json")...)
	}
	return s.run.listing(ctx, record.Nodes, "scontrol", s.only("--all", "--json", "show", "nodes")...)
}

func (s slurmCluster) Limits(ctx context.Context) (setting.Limits, error) {
	config, err := s.run(ctx, "scontrol", s.on("show", "config")...)
	if err != nil {
		return setting.Limits{}, err
	}
	partitions, err := s.run(ctx, "scontrol", s.on("--all", "--oneliner", "show", "partition")...)
	if err != nil {
		return setting.Limits{}, err
	}
	var qos []byte
	if slurmconf.KeepsQoS(string(config)) {
		qos, err = s.run(ctx, "sacctmgr", "--readonly", "-P", "show", "qos")
		if err != nil {
			return setting.Limits{}, err
		}
	}
	return slurmconf.Limits(string(config), string(partitions), string(qos))
}

// Runs asks for JSON, whose times are epochs and in which no job's name or submit line can pass for a record.
func (s slurmCluster) Runs(ctx context.Context, from, until time.Time, emit func(*record.Entry)) error {
	const layout = "2006-01-02T15:04:05"
	text, err := s.run(ctx, "sacct", s.only("--allusers", "--allocations", "--duplicates", "--json",
		"--starttime="+from.UTC().Format(layout), "--endtime="+until.UTC().Format(layout))...)
	if err != nil {
		return err
	}
	err = sacct.ReadJSON(bytes.NewReader(text), 1, slurm.WithOptions(func(e *record.Entry) error {
		if e.Kind == record.Rejected && strings.HasPrefix(e.Message, sacct.ReportedFailure) {
			return errors.New(e.Message)
		}
		emit(e)
		return nil
	}))
	if _, unreadable := errors.AsType[record.FileError](err); unreadable {
		return fmt.Errorf("sacct: %w", err)
	}
	return err
}
