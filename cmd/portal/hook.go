package main

import "github.com/spf13/cobra"

func newHookCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "hook",
		Short:   "Show each job's price and check its funds at qsub or sbatch",
		Example: `  portal hook slurm --site SITE > cli_filter.lua`,
	}, newHookPBSCommand(), newHookSlurmCommand(), newHookServeCommand())
}
