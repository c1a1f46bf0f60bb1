// Package query knows the commands, all of which only read, that ask a running scheduler about its cluster.
package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/sacct"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
)

// Server is one PBS server or Slurm cluster.
type Server interface {
	// Listings returns the commands whose output makes a snapshot, in the order in which to run them.
	Listings(context.Context) ([]Command, error)
	Limits(context.Context) (setting.Limits, error)
}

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
	// AddSteps gives runs the figures of what their steps used. After an error, some may have them and others not.
	AddSteps(ctx context.Context, runs []*job.Run) error
	// Name returns what the server is called in its own records.
	Name(ctx context.Context) (string, error)
	// Associations lists its accounts and their users, as assoc.Show does.
	Associations(ctx context.Context) (string, error)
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

func (p pbs) Listings(context.Context) ([]Command, error) {
	reservations := p.command(record.Reservations, "pbs_rstat", []string{"-f"})
	if p.server != "" {
		// pbs_rstat has no option for a server. A failover pair in pbs.conf comes before this variable.
		reservations = p.command(record.Reservations, "env", []string{"PBS_SERVER=" + p.server, "pbs_rstat", "-f"})
	}
	return []Command{
		p.command(record.Jobs, "qstat", p.on([]string{"-f", "-t", "-F", "json"}, "@"+p.server)),
		p.command(record.Nodes, "pbsnodes", p.on([]string{"-av", "-F", "json"}, "-s", p.server)),
		reservations,
	}, nil
}

func (p pbs) command(of record.Subject, name string, args []string) Command {
	return Command{Of: of, run: p.run, name: name, args: args, zone: time.UTC, mayBeSilent: of == record.Reservations}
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

func (s slurmCluster) Associations(ctx context.Context) (string, error) {
	name, err := s.Name(ctx)
	if err != nil {
		return "", err
	}
	show := strings.Fields(assoc.Show)
	text, err := s.run(ctx, show[0], slices.Concat([]string{"--readonly"}, show[1:], []string{"cluster=" + name})...)
	return string(text), err
}

// Runs asks for JSON, whose times are epochs and in which no job's name or submit line can pass for a record.
// It has each job's AdminComment, and no steps.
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
		// A notice is of a summary that cannot be used, and would come again in every round.
		if e.Kind != record.Notice {
			emit(e)
		}
		return nil
	}))
	if _, unreadable := errors.AsType[record.FileError](err); unreadable {
		return fmt.Errorf("sacct: %w", err)
	}
	return err
}
