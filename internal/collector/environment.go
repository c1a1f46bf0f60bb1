package collector

import (
	"os"
	"slices"
	"strings"
)

var (
	// withheld are the starts of variables that hold the token, or that would filter a listing, change its form or
	// take it from another cluster. Whole families are named, since each release adds to them.
	withheld = []string{
		"PORTAL_",
		"SLURM", "SQUEUE_", "SINFO_", "SACCT", "SCONTROL_",
		"PBS_DEFAULT=", "PBS_QSTAT", "QSTAT",
		"LANG=", "LANGUAGE=", "LC_", "COLUMNS=", "POSIXLY_CORRECT=",
	}
	// needed are those among them by which Slurm's commands find the controller and prove who they are.
	needed = []string{"SLURM_CONF=", "SLURM_CONF_SERVER=", "SLURM_JWT=", "SLURM_SACK_"}
)

// environment returns the variables that one of the scheduler's commands gets.
func environment(command string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		starts := func(start string) bool { return strings.HasPrefix(variable, start) }
		return slices.ContainsFunc(withheld, starts) && !slices.ContainsFunc(needed, starts)
	})
	// The sacct of 22.05 prints the span that it was asked for, reads that back, and fails on any format but the default.
	if command != "sacct" {
		inherited = append(inherited, "SLURM_TIME_FORMAT=%s")
	}
	// Both schedulers print local times with no zone, and Slurm cuts a long list of array tasks short.
	return append(inherited, "TZ=UTC", "LC_ALL=C", "SLURM_BITSTR_LEN=0")
}
