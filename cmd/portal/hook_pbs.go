package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gpuportal/internal/hook/pbshook"
)

func newHookPBSCommand() *cobra.Command {
	var siteID string
	var server serverFlag
	cmd := &cobra.Command{
		Use:   "pbs --site SITE",
		Short: "Print the hook with which a PBS server checks each job's funds and records its price",
		Long: `Print the hook with which a PBS server checks each job's funds and records its price.

Its opening comment gives the qmgr commands that install it. It holds no token, and reads one from its config file.
If the portal gives no answer within 2 seconds, the job goes through.`,
		Example: `  portal hook pbs --site SITE --server https://portal.example.org > portal.py`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id, err := hookSite(siteID)
			if err != nil {
				return err
			}
			portal, err := server.remote()
			if err != nil {
				return err
			}
			if portal.base.User != nil {
				return errors.New(portal.setting + " must hold no user or password, since the hook signs in with a token")
			}
			return pbshook.Write(cmd.OutOrStdout(), portal.siteRoute(id, "submissions"))
		},
	}
	cmd.Flags().StringVar(&siteID, "site", "", "the id of the `SITE` in the portal")
	server.register(cmd)
	return cmd
}
