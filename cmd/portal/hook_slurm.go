package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"gpuportal/internal/hook/slurmhook"
)

func newHookSlurmCommand() *cobra.Command {
	var filter slurmhook.Filter
	cmd := &cobra.Command{
		Use:   "slurm --site SITE",
		Short: "Print the filter with which sbatch, salloc and srun show each job's price and check its funds",
		Long: `Print the filter with which sbatch, salloc and srun show each job's price and check its funds.

It is Slurm's cli_filter.lua, and its opening comment says how to install it. It holds no token: it asks the service that
portal hook serve runs on the login node. If it has no answer within 2 seconds, the job goes through.`,
		Example: `  portal hook slurm --site SITE > cli_filter.lua`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if filter.Site, err = hookSite(filter.Site); err != nil {
				return err
			}
			if !filepath.IsAbs(filter.Socket) {
				return errors.New("--socket takes a whole path, such as " + slurmhook.DefaultSocket)
			}
			return filter.Write(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&filter.Site, "site", "", "the id of the `SITE` in the portal")
	cmd.Flags().StringVar(&filter.Cluster, "cluster", "", "at a site that has several clusters, the `NAME` of the one that the filter is for")
	cmd.Flags().StringVar(&filter.Socket, "socket", slurmhook.DefaultSocket, "the `PATH` at which portal hook serve listens")
	return cmd
}
