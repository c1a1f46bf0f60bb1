// Command portal checks and prices GPU jobs for PBS and Slurm, in a terminal or as a web portal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
)

// errInputFault marks an error in what a command was given to read, and not in how it was called.
// Returned bare, it means that the command has already reported the faults.
var errInputFault = errors.New("the input has a fault")

const (
	exitInputFault = 1
	exitFailure    = 2
)

// packagingCommands is empty without the build tag "manual".
var packagingCommands []*cobra.Command

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks the command to stop, and a second ends the process.
	context.AfterFunc(ctx, stop)

	err := newRootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err != errInputFault { //nolint:errorlint // Only the bare error has nothing to add.
		fmt.Fprintln(os.Stderr, "portal:", escapeControls(err.Error()))
	}
	if errors.Is(err, errInputFault) {
		return exitInputFault
	}
	return exitFailure
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "portal",
		Short: "Check and price GPU jobs for PBS and Slurm",
		Long: `Check and price GPU jobs for PBS and Slurm.

Exit status: 0 done, 1 the input has a fault, 2 the call is wrong or the work could not be done.`,
		Example: `  portal estimate --site SITE job.sh
  portal serve --demo`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newEstimateCommand(), newWindowsCommand(), newPlanCommand(), newServeCommand(), newSiteCommand())
	root.AddCommand(newUsageCommand(), newLedgerCommand())
	root.AddCommand(newUserCommand(), newBalanceCommand(), newJobsCommand())
	root.AddCommand(newClusterCommand(), newCollectCommand())
	root.AddCommand(newHookCommand(), newSyncCommand())
	root.AddCommand(newBackupCommand(), newRestoreCommand())
	root.AddCommand(packagingCommands...)
	root.CompletionOptions.HiddenDefaultCmd = true
	return root
}

// collectLessOften raises GOGC, unless the environment sets it. A server holds so little that at Go's 100 it would collect
// garbage every few dozen requests, and one estimate needs no collection at all.
func collectLessOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
