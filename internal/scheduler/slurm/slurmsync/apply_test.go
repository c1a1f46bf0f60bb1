package slurmsync_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/slurmsync"
)

// apply returns the commands that a Slurm took, which refuses those that hold some words.
func apply(ctx context.Context, made slurmsync.Plan, refused ...string) (taken slurmsync.Plan, tried int, err error) {
	run := func(_ context.Context, _ string, args ...string) ([]byte, error) {
		if slices.ContainsFunc(refused, func(word string) bool { return strings.Contains(strings.Join(args, " "), word) }) {
			return nil, errors.New("refused")
		}
		taken.Commands = append(taken.Commands, slurmsync.Command{Args: args})
		return nil, nil
	}
	err = slurmsync.Apply(ctx, run, made.Commands, func(slurmsync.Command) { tried++ })
	return taken, tried, err
}

func TestOneFailureHidesNoOtherChangeAndAMemberWhoCannotBeRemovedIsBlocked(t *testing.T) {
	roster := refusing(assoc.Project{Code: "a", Members: []string{"ada", "bad", "cat"}})
	taken, _, err := apply(t.Context(), plan(t, roster, cluster("a|root", "a||dan"), slurmsync.Options{}), "bad", "remove")
	wantCommands(t, taken, "add user Names=ada Accounts=a", "add user Names=cat Accounts=a",
		"modify user where Names=dan Accounts=a Partitions= set GrpSubmitJobs=0 GrpTRESRunMins=vmem=779999999999")
	const want = "sacctmgr -i add user Names=bad Clusters=lab Accounts=a: refused\nsacctmgr -i remove user where Names=dan Clusters=lab Accounts=a: refused"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestASyncEndsWhenSlurmRefusesEverythingOrItIsInterrupted(t *testing.T) {
	roster, _ := inStep(100, 1)
	made := plan(t, roster, cluster(), slurmsync.Options{})
	// The first command adds all the accounts, and is then tried for each alone.
	if _, tried, err := apply(t.Context(), made, "add"); tried != 21 || !strings.HasSuffix(err.Error(), "gave up after 20 failures in a row") {
		t.Errorf("tried %d commands, and got %v", tried, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, tried, err := apply(ctx, made); tried != 0 || !strings.HasPrefix(err.Error(), "interrupted") {
		t.Errorf("tried %d commands, and got %v", tried, err)
	}
}
