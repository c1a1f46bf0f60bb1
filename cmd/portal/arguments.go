package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// group makes a command that only holds others.
func group(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	// A command that cannot be run would answer a mistyped subcommand with its help and status 0.
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(subcommands...)
	return cmd
}

func takesOne(argument string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give one %s; see %s --help", argument, cmd.CommandPath())
		}
		return nil
	}
}

func takesFiles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("give a FILE, or - for standard input; see %s --help", cmd.CommandPath())
	}
	return nil
}

// openInput opens a file, or standard input for "-", and says what to call it in a message.
func openInput(cmd *cobra.Command, path string) (in io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), "standard input", nil
	}
	in, err = os.Open(path)
	return in, path, err
}
