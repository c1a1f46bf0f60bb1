package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/config"
	schedulersetting "gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site/sitefile"
)

func newSiteFromSchedulerCommand() *cobra.Command {
	var factors string
	cmd := &cobra.Command{
		Use:   "from-scheduler FILE…",
		Short: "Print a site file made from qmgr's output or slurm.conf; needs no database",
		Long: `Print a site file made from a scheduler's own configuration. Files are recognised by their content, in any order.

Like nodes become models, and what had to be guessed is marked assumed. Standard error lists what could not be
carried over, and what is still needed. Give the files that slurm.conf includes as well.`,
		Example: `  qmgr -c "print server" > server.txt
  qmgr -c "print node @default" > nodes.txt
  pbsnodes -av -F json > sharing.json
  portal site from-scheduler server.txt nodes.txt sharing.json > site.yaml

  sacctmgr --version > version.txt
  sacctmgr -P show qos | portal site from-scheduler /etc/slurm/slurm.conf version.txt - > site.yaml`,
		Args: takesFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return printSiteFromScheduler(cmd, paths, schedulersetting.FactorChoice(factors))
		},
	}
	cmd.Flags().StringVar(&factors, "usage-factor", "", "`apply|ignore` the UsageFactor of each Slurm QoS in prices; left out, it is ignored and you are asked")
	return cmd
}

func printSiteFromScheduler(cmd *cobra.Command, paths []string, factors schedulersetting.FactorChoice) error {
	if !factors.Known() {
		return fmt.Errorf("--usage-factor is %s, which is not apply or ignore", job.Quote(string(factors)))
	}
	var files []config.File
	for _, path := range paths {
		file, name, err := openInput(cmd, path)
		if err != nil {
			return err
		}
		defer file.Close()
		files = append(files, config.File{Name: name, Content: file})
	}
	made, err := config.SiteWith(files, factors)
	if fault, bad := errors.AsType[config.Fault](err); bad {
		cmd.PrintErrln(escapeControls(fault.Error()))
		return errInputFault
	} else if err != nil {
		return err
	}
	document, err := sitefile.Marshal(made.Site)
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(document); err != nil {
		return err
	}
	printNotes(cmd, "Not carried over:", made.Dropped)
	printNotes(cmd, "Still needed:", made.Needed)
	return nil
}

func printNotes(cmd *cobra.Command, heading string, notes []string) {
	if len(notes) > 0 {
		cmd.PrintErrln(heading)
	}
	for _, note := range notes {
		cmd.PrintErrln("  - " + escapeControls(note))
	}
}
