package query

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"time"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/scheduler/slurm/slurmlist"
)

var releaseNumber = regexp.MustCompile(`\b\d\d\.\d\d\b`)

func (s slurmCluster) Listings(ctx context.Context) ([]Command, error) {
	version, err := s.run(ctx, "sinfo", "--version")
	if err != nil {
		return nil, err
	}
	release := string(releaseNumber.Find(version))
	if release < "22.05" {
		return nil, fmt.Errorf("the portal reads Slurm from 22.05 on, and sinfo is %s", job.Quote(string(bytes.TrimSpace(version))))
	}
	commands := []Command{s.command(record.Jobs, "squeue", s.only("--all", jobsJSON(release)))}
	if release == "22.05" {
		// Its scontrol has no JSON. Later, sinfo lumps nodes together.
		commands = append(commands,
			s.command(record.Nodes, "sinfo", s.only("--all", "--json")),
			s.command(record.Plans, "squeue", s.only("--all", "--array-unique", "--states=PENDING", "--format="+slurmlist.PlanFormat)))
	} else {
		commands = append(commands, s.command(record.Nodes, "scontrol", s.only("--all", "--json", "show", "nodes")))
	}
	return append(commands,
		s.command(record.Reservations, "scontrol", s.on("--oneliner", "show", "reservations")),
		s.command(record.Settings, "scontrol", s.on("show", "config"))), nil
}

// jobsJSON names a version from 26.05, whose default does not say which jobs are exclusive, until 27.11, which is to drop that version.
func jobsJSON(release string) string {
	if release >= "26.05" && release < "27.11" {
		return "--json=" + slurmlist.WholeJSON
	}
	return "--json"
}

// command reads in the collector's own zone, by which reservations repeat. Slurm's times are in seconds, and need none.
func (s slurmCluster) command(of record.Subject, name string, args []string) Command {
	return Command{Of: of, run: s.run, name: name, args: args, zone: time.Local}
}
