package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gpuportal/internal/account"
	"gpuportal/internal/job"
)

func newUserTokenCommand() *cobra.Command {
	request := account.TokenRequest{Kind: account.Service}
	var scopes []string
	var offered strings.Builder
	for _, choice := range request.Kind.Scopes() {
		fmt.Fprintf(&offered, "\n  %-16s%s", choice.Scope, choice.Purpose)
	}
	cmd := &cobra.Command{
		Use:     "token NAME",
		Short:   "Make an API token for a service, and print it once",
		Long:    "Make an API token for a service, and print it once. The admin pages list and revoke it.\n\nScopes:" + offered.String(),
		Example: `  portal user token 'submit hook' --scope balances:read --site SITE --days 365`,
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringSliceVar(&scopes, "scope", nil, "a `SCOPE` that it has; give one or more")
	cmd.Flags().StringVar(&request.Site, "site", "", "the only `SITE` that it serves; without this it serves all")
	cmd.Flags().IntVar(&request.Days, "days", 90, "how many `DAYS` it lasts")
	return onAccounts(cmd, unlessForPortal, func(accounts *account.Store, args []string) error {
		request.Name = args[0]
		request.Scopes = job.Each(scopes, func(scope string) account.Scope { return account.Scope(scope) })
		secret, err := accounts.NewToken(cmd.Context(), account.Operator(), request)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "This token lasts %s, and cannot be shown again.\n", job.Count(request.Days, "day"))
		_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
		return err
	})
}
