package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gpuportal/internal/account"
	"gpuportal/internal/errcode"
	"gpuportal/internal/job"
	"gpuportal/internal/stores"
	"gpuportal/web/link"
)

func newUserCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "user",
		Short: "Add people, let them back in, and make tokens for services",
		Example: `  portal user add --admin LOGIN
  portal user list`,
	}, newUserAddCommand(), newUserResetCommand(), newUserLinkCommand(), newUserFinanceCommand(), newUserListCommand(), newUserTokenCommand())
}

// onAccounts gives a command the database flags, and runs it on the accounts. A refusal is a fault of its input.
func onAccounts(cmd *cobra.Command, creates creation, run func(accounts *account.Store, args []string) error) *cobra.Command {
	flags := databaseFlags{creates: creates}
	flags.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := withStores(cmd, &flags, func(all stores.Stores) error { return run(all.Accounts, args) })
		if _, refused := errors.AsType[*errcode.Error](err); refused {
			return fmt.Errorf("%w: %w", errInputFault, err)
		}
		return err
	}
	return cmd
}

func findPerson(cmd *cobra.Command, accounts *account.Store, login string) (*account.Person, error) {
	person, err := accounts.Find(cmd.Context(), login)
	if errors.Is(err, errcode.ErrNotFound) {
		return nil, fmt.Errorf("%w: nobody has the login %s; see portal user list", errInputFault, job.Quote(login))
	}
	return person, err
}

func newUserAddCommand() *cobra.Command {
	var details account.Details
	var admin bool
	var adminOf, financeOf []string
	access := account.Access{PortalAdmin: &admin, SiteAdmin: map[string]bool{}, Finance: map[string]bool{}}
	cmd := &cobra.Command{
		Use:   "add LOGIN",
		Short: "Add a person, and print a one-time link with which they choose a password",
		Long: `Add a person, and print a one-time link with which they choose a password.

The link begins with PORTAL_URL, or else with the default address of portal serve.`,
		Example: `  portal user add --admin LOGIN
  portal user add LOGIN --name 'FULL NAME' --email name@example.org --scheduler-user SITE=USER`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&details.Name, "name", "", "their full `NAME`")
	cmd.Flags().StringVar(&details.Email, "email", "", "their e-mail `ADDRESS`, by which single sign-on finds the account")
	cmd.Flags().BoolVar(&admin, "admin", false, "make them an admin of the portal")
	cmd.Flags().StringSliceVar(&adminOf, "site-admin", nil, "make them an admin of this `SITE`")
	cmd.Flags().StringSliceVar(&financeOf, "finance", nil, "let them read all spend at this `SITE`, and change nothing")
	cmd.Flags().StringToStringVar(&access.SchedulerUsers, "scheduler-user", nil, "their user name at a site, as `SITE=USER`")
	return onAccounts(cmd, always, func(accounts *account.Store, args []string) error {
		base, err := linkBase()
		if err != nil {
			return err
		}
		details.Login = args[0]
		for _, siteID := range adminOf {
			access.SiteAdmin[siteID] = true
		}
		for _, siteID := range financeOf {
			access.Finance[siteID] = true
		}
		person, err := accounts.AddWithAccess(cmd.Context(), account.Operator(), details, access)
		if err != nil {
			return err
		}
		return printNewLink(cmd, accounts, person, base)
	})
}

func newUserResetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "reset LOGIN",
		Short:   "Print a new one-time link with which a person chooses a password",
		Example: `  PORTAL_URL=https://portal.example.org portal user reset LOGIN`,
		Args:    cobra.ExactArgs(1),
	}
	return onAccounts(cmd, never, func(accounts *account.Store, args []string) error {
		base, err := linkBase()
		if err != nil {
			return err
		}
		person, err := findPerson(cmd, accounts, args[0])
		if err != nil {
			return err
		}
		return printNewLink(cmd, accounts, person, base)
	})
}

func linkBase() (string, error) {
	base, err := portalURL()
	return cmp.Or(base, "http://"+defaultListen), err
}

func printNewLink(cmd *cobra.Command, accounts *account.Store, person *account.Person, base string) error {
	made, err := accounts.NewLink(cmd.Context(), account.Operator(), person.ID)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "With this link, %s chooses a password. It works once, for %s.\n", person.Login, made.Life())
	_, err = fmt.Fprintln(cmd.OutOrStdout(), base+link.PasswordLink(made.Secret))
	return err
}
