package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/hook/slurmhook"
	"gpuportal/internal/site"
)

func newHookSlurmCommand() *cobra.Command {
	var siteID, socket string
	cmd := &cobra.Command{
		Use:   "slurm --site SITE",
		Short: "Print the filter with which sbatch, salloc and srun show each job's price and check its funds",
		Long: `Print the filter with which sbatch, salloc and srun show each job's price and check its funds.

It is Slurm's cli_filter.lua, and its opening comment says how to install it. It holds no token: it asks the service that
portal hook serve runs on the login node. If it has no answer within 2 seconds, the job goes through.`,
		Example: `  portal hook slurm --site SITE > cli_filter.lua`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id := strings.ToLower(siteID)
			switch {
			case !site.IsID(id):
				return errors.New("--site takes the id that the site has in the portal, such as cirrus")
			case !filepath.IsAbs(socket):
				return errors.New("--socket takes a whole path, such as " + slurmhook.DefaultSocket)
			}
			return slurmhook.WriteFilter(cmd.OutOrStdout(), id, socket)
		},
	}
	cmd.Flags().StringVar(&siteID, "site", "", "the id of the `SITE` in the portal")
	cmd.Flags().StringVar(&socket, "socket", slurmhook.DefaultSocket, "the `PATH` at which portal hook serve listens")
	return cmd
}
