package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gpuportal/internal/estimate/trial"
	"gpuportal/internal/job"
	"gpuportal/internal/site"
	"gpuportal/internal/site/sitefile"
)

func newSiteCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE",
		Short: "Report every fault in a site file, with its line; needs no database",
		Long: `Report every fault in a site file, with its line. It needs no database.

A file that reads well is then tried with jobs: every model and every open queue must take one, and have a rate.
A site with no rate at all passes, and its jobs have no price.`,
		Example: `  portal site check site.yaml
  portal site export SITE | portal site check -`,
		Args: takesOne("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := readSiteFile(cmd, args[0])
			if err != nil {
				return err
			}
			s := file.site
			if err := file.report(cmd, trial.Problems(s)); err != nil {
				return err
			}
			verdict := fmt.Sprintf("%s is valid: %s, %s, %s.\n", s.ID,
				job.Count(len(s.Models), "model"), job.Count(len(s.Queues), "queue"), job.Count(len(s.Rates), "rate"))
			if len(s.Rates) == 0 {
				verdict += "No job has a price until it has rates.\n"
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), verdict)
			return err
		},
	}
}

// siteFile is a site with the text that it was read from.
type siteFile struct {
	name string
	text []byte
	site *site.Site
}

// readSiteFile takes "-" for standard input, and reports a bad file's faults itself.
func readSiteFile(cmd *cobra.Command, path string) (file siteFile, err error) {
	source, name, err := openInput(cmd, path)
	if err != nil {
		return file, err
	}
	defer source.Close()
	file.name = name
	if file.text, err = sitefile.ReadText(source); err != nil {
		return file, err
	}
	file.site, err = sitefile.Parse(file.text)
	return file, file.printFaults(cmd, err)
}

// report prints the site's problems with their lines, and returns nil if there are none.
func (f siteFile) report(cmd *cobra.Command, problems site.FieldErrors) error {
	return f.printFaults(cmd, sitefile.Locate(f.text, problems))
}

func (f siteFile) printFaults(cmd *cobra.Command, err error) error {
	faults, bad := errors.AsType[sitefile.Faults](err)
	if !bad {
		return err
	}
	cmd.PrintErrln(faults.In(f.name))
	return errInputFault
}
