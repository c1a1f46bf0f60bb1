package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/site"
)

func newHookCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "hook",
		Short:   "Show each job's price and check its funds at qsub or sbatch",
		Example: `  portal hook slurm --site SITE > cli_filter.lua`,
	}, newHookPBSCommand(), newHookSlurmCommand(), newHookServeCommand())
}

// hookSite checks --site, which goes into the printed hook.
func hookSite(given string) (string, error) {
	id := strings.ToLower(given)
	if !site.IsID(id) {
		return "", errors.New("--site takes the id that the site has in the portal, as the address of its builder shows it")
	}
	return id, nil
}
