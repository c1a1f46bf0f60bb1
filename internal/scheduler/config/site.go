// Package config is the one entry to a scheduler's own configuration.
// Site makes a site from its files, and Commands writes what would make it follow a revision.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/pbs/qmgr"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/slurmconf"
	"gpuportal/internal/site"
	"gpuportal/internal/site/revise"
	"gpuportal/internal/site/sitefile"
)

// The most that Site reads, in all.
const (
	MaxSize  = 32 * job.MiB
	MaxFiles = 200
)

// File is a file of any kind. Its name matters only to messages and to slurm.conf's Include.
type File struct {
	Name    string
	Content io.Reader
}

// Fault is something wrong with the files, in words for whoever gave them.
type Fault string //nolint:errname // It is named as the site file's are.

func (f Fault) Error() string { return string(f) }

const whatIsRead = `For PBS, give the output of qmgr -c "` + qmgr.PrintServer + `", qmgr -c "` + qmgr.PrintNodes + `" and ` + qmgr.ListNodes + ". " +
	"For Slurm, give slurm.conf and the output of " + slurmconf.ShowQoS

// Site recognises each file by its content, and makes of them a site that is valid. A fault in them is a Fault.
func Site(files []File) (*setting.Import, error) { return SiteWith(files, "") }

// SiteWith is Site for an admin who has said whether bills follow Slurm's UsageFactor.
func SiteWith(files []File, factors setting.FactorChoice) (*setting.Import, error) {
	sorted, err := sortFiles(files)
	if err != nil {
		return nil, err
	}
	im, err := sorted.site()
	if err != nil {
		return nil, Fault(err.Error())
	}
	im.DropSome(sorted.others, "Files that are not qmgr's output, slurm.conf or a list of QoS with | between its fields: %s.")
	if len(im.Site.Queues) == 0 {
		return nil, Fault("no queue could be carried over. " + strings.Join(im.Dropped, " "))
	}
	dropUnservedModels(im)
	im.SettleUsageFactors(factors)
	im.SettleFlags()
	if problems := site.Validate(im.Site); len(problems) > 0 {
		return nil, Fault("no site can hold this configuration: " + problems[0].String())
	}
	if _, err := sitefile.Copy(im.Site); err != nil {
		return nil, Fault("no site file can hold this configuration: " + err.Error())
	}
	return im, nil
}

// dropUnservedModels leaves out the nodes of queues that were not carried over, since a site has only what jobs can use.
func dropUnservedModels(im *setting.Import) {
	s := im.Site
	s.Models = slices.DeleteFunc(s.Models, func(m site.Model) bool {
		served := slices.ContainsFunc(s.Queues, func(q site.Queue) bool { return s.Serves(&q, &m) })
		if !served {
			im.Drop("The nodes of model %s, which are in no queue that was carried over.", m.Name)
		}
		return !served
	})
	revise.DropDanglingStatuses(s)
}

type sortedFiles struct {
	qmgr, conf, qos []setting.File
	others          []string
	// pbsServer is the name that a listing gives, which qmgr does not print.
	pbsServer    string
	slurmVersion string
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

func sortFiles(files []File) (sorted sortedFiles, err error) {
	if len(files) > MaxFiles {
		return sorted, Fault(fmt.Sprintf("there are more files than the portal's limit of %d", MaxFiles))
	}
	namesPBSServer := regexp.MustCompile(`"pbs_server"\s*:\s*"(\w[\w-]{0,63})`)
	room := int64(MaxSize)
	for _, file := range files {
		content, err := io.ReadAll(io.LimitReader(file.Content, room+1))
		if err != nil {
			return sorted, fmt.Errorf("%s: %w", file.Name, err)
		}
		room -= int64(len(content))
		if room < 0 {
			return sorted, Fault(fmt.Sprintf("the files are larger than the portal's limit of %s", MaxSize))
		}
		if content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content); err != nil {
			return sorted, Fault(file.Name + " is not text")
		}
		f := setting.File{Name: file.Name, Text: lineEnds.Replace(string(content))}
		named := namesPBSServer.FindStringSubmatch(f.Text)
		if named != nil {
			sorted.pbsServer = cmp.Or(sorted.pbsServer, named[1])
		}
		switch {
		case bytes.IndexByte(content, 0) >= 0:
			sorted.others = append(sorted.others, path.Base(f.Name))
		case qmgr.Recognises(f.Text):
			sorted.qmgr = append(sorted.qmgr, f)
		case named != nil: // Any other listing gives only that name.
		default:
			sorted.addSlurm(f)
		}
	}
	return sorted, nil
}

// addSlurm takes a file that may hold both slurm.conf and the QoS, as when they are piped in together.
func (s *sortedFiles) addSlurm(f setting.File) {
	isConf, isQoS := slurmconf.IsConf(f.Text), slurmconf.IsQoS(f.Text)
	if isConf {
		s.conf = append(s.conf, f)
	}
	if isQoS {
		s.qos = append(s.qos, f)
	}
	version := slurmconf.VersionIn(f.Text)
	s.slurmVersion = cmp.Or(version, s.slurmVersion)
	if !isConf && !isQoS && version == "" {
		s.others = append(s.others, path.Base(f.Name))
	}
}

func (s *sortedFiles) site() (*setting.Import, error) {
	switch fromSlurm := len(s.conf)+len(s.qos) > 0; {
	case fromSlurm && len(s.qmgr) > 0:
		return nil, errors.New(s.qmgr[0].Name + " is PBS's and other files are Slurm's; a site has one scheduler")
	case fromSlurm:
		return slurmconf.Site(s.conf, s.qos, s.slurmVersion)
	case len(s.qmgr) > 0:
		return qmgr.Site(s.qmgr, s.pbsServer)
	}
	return nil, errors.New("there is no scheduler's configuration here. " + whatIsRead)
}
