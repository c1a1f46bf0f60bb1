package main

import (
	"github.com/spf13/cobra"

	"gpuportal/internal/account"
)

func newUserLinkCommand() *cobra.Command {
	var changedOn string
	var mistake bool
	cmd := &cobra.Command{
		Use:   "link LOGIN SITE USER",
		Short: "Set the user name under which a site records a person's jobs",
		Long: `Set the user name under which a site records a person's jobs.

They keep their projects, and the runs of their earlier names. Whoever gets an earlier name next has neither.`,
		Example: `  portal user link LOGIN SITE USER
  portal user link --mistake LOGIN SITE USER`,
		Args: cobra.ExactArgs(3),
	}
	cmd.Flags().StringVar(&changedOn, "changed-on", "", "the `DAY` on which the name changed in the scheduler, if that was before today")
	cmd.Flags().BoolVar(&mistake, "mistake", false, "say that the name was never theirs, which takes its runs and memberships from them")
	cmd.MarkFlagsMutuallyExclusive("changed-on", "mistake")
	return onAccounts(cmd, never, func(accounts *account.Store, args []string) error {
		person, err := findPerson(cmd, accounts, args[0])
		if err != nil {
			return err
		}
		siteID, user := args[1], args[2]
		if mistake {
			return accounts.DisownSchedulerUser(cmd.Context(), account.Operator(), person.ID, siteID, user, "")
		}
		change := account.Access{SchedulerUsers: map[string]string{siteID: user}, ChangedOn: changedOn}
		return accounts.SetAccess(cmd.Context(), account.Operator(), person.ID, change)
	})
}

func newUserFinanceCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "finance LOGIN SITE",
		Short: "Let a person read all spend at a site, and change nothing",
		Example: `  portal user finance LOGIN SITE
  portal user finance --remove LOGIN SITE`,
		Args: cobra.ExactArgs(2),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the role away")
	return onAccounts(cmd, never, func(accounts *account.Store, args []string) error {
		person, err := findPerson(cmd, accounts, args[0])
		if err != nil {
			return err
		}
		return accounts.SetFinance(cmd.Context(), account.Operator(), person.ID, args[1], !remove, "")
	})
}
