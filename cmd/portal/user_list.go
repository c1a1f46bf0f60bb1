package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gpuportal/internal/account"
)

func newUserListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List people with their roles and scheduler user names",
		Example: `  portal user list --data /var/lib/gpuportal`,
		Args:    cobra.NoArgs,
	}
	return onAccounts(cmd, never, func(accounts *account.Store, _ []string) error {
		people, err := accounts.List(cmd.Context(), account.Operator(), account.Filter{})
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "LOGIN\tNAME\tE-MAIL\tSTATE\tADMIN OR FINANCE OF\tSCHEDULER USERS")
		for _, p := range people {
			fmt.Fprintln(table, strings.Join(personColumns(p), "\t"))
		}
		return table.Flush()
	})
}

func personColumns(p *account.Person) []string {
	state, roles := "active", slices.Clone(p.AdminOf)
	if p.Disabled {
		state = "disabled"
	} else if p.SignedInAt.IsZero() {
		state = "invited"
	}
	if p.PortalAdmin {
		roles = []string{"portal"}
	}
	for _, siteID := range p.FinanceOf {
		roles = append(roles, siteID+"(finance)")
	}
	var users []string
	for _, siteID := range slices.Sorted(maps.Keys(p.SchedulerUsers)) {
		users = append(users, siteID+"="+p.SchedulerUsers[siteID])
	}
	return []string{p.Login, p.Name, cmp.Or(p.Email, "-"), state, cmp.Or(strings.Join(roles, ","), "-"), cmp.Or(strings.Join(users, ","), "-")}
}
