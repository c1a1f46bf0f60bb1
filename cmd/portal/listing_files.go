package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/listing"
	"gpuportal/internal/scheduler/record"
	"gpuportal/internal/site"
)

const whichListings = `Give --cluster once for each listing of one server, in any order. The answer is for the time at which they were made.
Their times are read in this machine's time zone, so set TZ if they were made in another.

                PBS                    Slurm
  nodes         pbsnodes -av -F json   scontrol --json show nodes (in 22.05, sinfo --json)
  jobs          qstat -f -t -F json    squeue --json (in 26.05, --json=v0.0.44)
  reservations  pbs_rstat -f           scontrol show reservations`

// listingFiles are the paths that --cluster gives.
type listingFiles []string

// listingFile is a listing, with the name by which messages call it.
type listingFile struct {
	name string
	record.Listing
}

func (paths *listingFiles) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(paths), "cluster", nil, "a `FILE` that lists the cluster's nodes, jobs or reservations; - is standard input")
}

func errListingsNeedSite(portal remote) error {
	if portal.socket != "" {
		return fmt.Errorf("--cluster is worked out here, and the site would be asked of %s: go without --cluster, or give --site a site file", portal)
	}
	return fmt.Errorf("--cluster is worked out here, and %s names a portal: go without one of them, or give --site a site file", portal.setting)
}

// read returns the server that the files show. If they do not name it, as Slurm's do not, it is taken to be the likely one.
func (paths listingFiles) read(cmd *cobra.Command, s *site.Site, likely string, undated time.Time) (*listedServer, error) {
	var files []listingFile
	for _, path := range paths {
		file, err := readListingFile(cmd, s, path)
		if err != nil {
			return nil, fmt.Errorf("--cluster %s: %w", path, err)
		}
		files = append(files, file)
	}
	server, err := serverOf(s, files, likely)
	if err != nil {
		return nil, err
	}
	var listings []record.Listing
	for i, file := range files {
		earlier := job.Find(files[:i], func(other *listingFile) bool { return other.Of == file.Of })
		switch {
		case earlier == nil:
			listings = append(listings, file.Listing)
		case reflect.DeepEqual(earlier.Listing, file.Listing):
			warn(cmd, "%s lists the same %s as %s, so they count once.", file.name, file.Of, earlier.name)
		default:
			return nil, fmt.Errorf("%s and %s both list the %s, and they differ: give one listing that has them all", earlier.name, file.name, file.Of)
		}
	}
	if !slices.ContainsFunc(listings, func(l record.Listing) bool { return !l.Taken.IsZero() }) {
		warn(cmd, "The listings do not say when they were made, so they are taken to be of %s.", s.Local(undated).Format(asOfLayout))
	}
	return joinListings(cmd, s, server, listings, undated)
}

func readListingFile(cmd *cobra.Command, s *site.Site, path string) (listingFile, error) {
	text, name, err := readListingText(cmd, path)
	switch empty := len(bytes.TrimSpace(text)) == 0; {
	case err != nil:
		return listingFile{}, err
	case empty && s.Scheduler == site.PBS && path != "-":
		warn(cmd, "%s is empty, so it is taken for the output of pbs_rstat with no reservations.", name)
		return listingFile{name, record.Listing{Scheduler: site.PBS, Of: record.Reservations}}, nil
	case empty:
		return listingFile{}, errors.New("it is empty")
	}
	l, err := listing.ReadIn(text, time.Local)
	switch {
	case err != nil:
	case l.Of == record.Other:
		err = errors.New("this lists no nodes, jobs or reservations")
	case l.Scheduler != s.Scheduler:
		err = fmt.Errorf("this is from %s, and %s runs %s: check --site", l.Scheduler.Title(), s.Name, s.Scheduler.Title())
	case l.Problems != nil && len(l.Nodes)+len(l.Jobs)+len(l.Reservations)+len(l.Plans) == 0:
		err = errors.New("nothing in it can be read: " + l.Problems[0])
	default:
		err = checkTimeZone(cmd, name, &l)
	}
	return listingFile{name, l}, err
}

// readListingText refuses a file that is too large before it reads any of it.
func readListingText(cmd *cobra.Command, path string) (text []byte, name string, err error) {
	var all bytes.Buffer
	info, err := os.Stat(path)
	switch {
	case path == "-" || err != nil:
	case info.IsDir():
		return nil, "", errors.New("this is a directory; name the files in it")
	case info.Size() > int64(listing.MaxSize):
		return nil, "", fmt.Errorf("the listing is over the portal's limit of %s", listing.MaxSize)
	default:
		all.Grow(int(info.Size()) + bytes.MinRead)
	}
	in, name, err := openInput(cmd, path)
	if err != nil {
		return nil, "", cmp.Or(errors.Unwrap(err), err) // The caller names the path.
	}
	defer in.Close()
	err = readUntilStopped(cmd.Context(), &all, io.LimitReader(in, int64(listing.MaxSize)+1))
	if err != nil {
		return nil, "", err
	}
	return all.Bytes(), name, nil
}

// serverOf returns the site's name for the one server that the files are from.
func serverOf(s *site.Site, files []listingFile, likely string) (string, error) {
	named := job.Where(files, func(file *listingFile) bool { return file.Server != "" })
	for _, file := range named {
		if !sameHost(named[0].Server, file.Server) {
			return "", fmt.Errorf("%s is from the server %s and %s from %s: give the listings of one", named[0].name, named[0].Server, file.name, file.Server)
		}
	}
	// A site's name for its only server need not be the scheduler's.
	if len(s.Servers) == 1 || len(named) == 0 {
		return s.Server(likely).Name, nil
	}
	server, found := job.First(s.ServerNames(), func(name string) bool { return sameHost(name, named[0].Server) })
	if !found {
		return "", fmt.Errorf("%s is from the server %s, and %s has %s: check --site", named[0].name, named[0].Server, s.Name, job.List(s.ServerNames(), "and"))
	}
	return server, nil
}

func sameHost(a, b string) bool {
	a, _, _ = strings.Cut(a, ".")
	b, _, _ = strings.Cut(b, ".")
	return strings.EqualFold(a, b)
}

// checkTimeZone looks for signs that a listing's times, which PBS prints with no zone, were read in the wrong one.
func checkTimeZone(cmd *cobra.Command, name string, l *record.Listing) error {
	const advice, leastOffset = "set TZ to the time zone in which it was made, such as TZ=UTC", 25 * time.Minute
	if l.Scheduler != site.PBS || l.Taken.IsZero() {
		return nil
	}
	timed, early := 0, 0
	for i := range l.Jobs {
		j := &l.Jobs[i]
		if limit := l.Taken.Add(leastOffset); j.Submitted.After(limit) || j.Start.After(limit) {
			return fmt.Errorf("job %s seems to be younger than the listing: %s", job.Quote(j.ID), advice)
		}
		if j.State == job.Running && j.Ran.Value > 0 {
			timed++
			if l.Taken.Sub(j.Start)-j.Ran.Value > leastOffset {
				early++
			}
		}
	}
	if timed > 0 && early == timed {
		warn(cmd, "Every job in %s seems to have started earlier than its running time shows. If the times are wrong, %s.", name, advice)
	}
	return nil
}
