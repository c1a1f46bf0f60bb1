//go:build slurm

package slurmlab

import (
	"slices"
	"testing"

	"gpuportal/internal/account"
	awards "gpuportal/internal/allocation"
	"gpuportal/internal/scheduler/membership"
)

func TestTheCommandThatThePagesGiveListsAccountsAndMembers(t *testing.T) {
	for _, options := range []string{"", " -n", " -p"} {
		printed, err := output(membership.Accounts.Command() + options)
		if err != nil {
			t.Fatal(err)
		}
		listing, err := membership.Read([]byte(printed), lab)
		chosen, _ := listing.Choose(membership.Choice{Only: membership.Patterns{"physic?", "roo?"}}, func(string) bool { return false })
		if err != nil || len(chosen) != 1 || chosen[0].Name != "physics" || !slices.Contains(chosen[0].Users, "nobody") {
			t.Errorf("with %q, the projects are %v (%v) in:\n%s", options, chosen, err, printed)
		}
	}
}

func TestTheCollectorBringsTheAccountsToDrift(t *testing.T) {
	c := startCollected(t)
	_, err := c.Projects.Create(t.Context(), account.Operator(), awards.Project{Site: lab.ID, Code: "physics"}, "test")
	c.check(err)
	c.collect()
	accounts, err := c.Drift.CompareAccounts(t.Context(), account.Operator(), lab)
	c.check(err)
	want := membership.Difference{Side: membership.OnlyInScheduler, Cluster: "lab", Name: "physics", User: "nobody"}
	if !slices.Contains(accounts.Differences, want) {
		t.Errorf("the differences are %v, and lack %v", accounts.Differences, want)
	}
}
