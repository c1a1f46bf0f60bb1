package slurmsync

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/query"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/scheduler/slurm/assoc"
	"gpuportal/internal/scheduler/slurm/slurmconf"
)

// Cluster is what a sync needs to know of Slurm.
type Cluster struct {
	Name string
	// Enforces is AccountingStorageEnforce, with what each of its words implies.
	Enforces     []string
	Associations []assoc.Association
	// Defaults leads from each user to their default account on this cluster.
	Defaults map[string]string
	// Busy holds those who have a running, waiting or held job in an account.
	Busy       map[assoc.Member]bool
	Partitions []Partition
	QoS        []QoS
}

// Partition has an empty QoS if its line in slurm.conf names none.
type Partition struct{ Name, QoS string }

// QoS has the two limits that take the place of an account's.
type QoS struct {
	Name               string
	GrpJobs, GrpSubmit job.Optional[int]
}

// Inspect reads the cluster that Slurm's commands reach, and none other that its database serves.
func Inspect(ctx context.Context, run query.Run) (Cluster, error) {
	var c Cluster
	for _, read := range []func(context.Context, query.Run) error{c.readConfig, c.readAssociations, c.readDefaults, c.readQoS, c.readJobs} {
		if err := read(ctx, run); err != nil {
			return Cluster{}, err
		}
	}
	return c, nil
}

var configLine = regexp.MustCompile(`(?m)^(ClusterName|AccountingStorageEnforce) *= *(\S+)`)

func (c *Cluster) readConfig(ctx context.Context, run query.Run) error {
	config, err := run(ctx, "scontrol", "show", "config")
	if err != nil {
		return err
	}
	for _, m := range configLine.FindAllStringSubmatch(string(config), -1) {
		if m[1] == "ClusterName" {
			c.Name = assoc.Name(m[2])
		} else {
			c.Enforces = strings.Split(m[2], ",")
		}
	}
	if c.Name == "" || !slurmconf.KeepsQoS(string(config)) {
		return errors.New("this cluster keeps no accounts: it needs a ClusterName, and slurmdbd as its AccountingStorageType")
	}
	partitions, err := run(ctx, "scontrol", "--all", "--oneliner", "show", "partition")
	if err != nil {
		return err
	}
	limits, err := slurmconf.Limits(string(config), string(partitions), "")
	c.Partitions = job.Each(limits.Queues, func(e setting.Entry) Partition { return Partition{e.Name, e.Words[setting.PartitionQoS]} })
	return err
}

func (c *Cluster) list(ctx context.Context, run query.Run, options ...string) ([]assoc.Association, error) {
	text, err := run(ctx, "sacctmgr", append([]string{"--readonly", "-P", "show", "associations", "Clusters=" + c.Name}, options...)...)
	if err != nil {
		return nil, err
	}
	all, err := assoc.Read(setting.File{Name: "sacctmgr", Text: string(text)})
	for i, a := range all {
		all[i].Account, all[i].Parent = assoc.Name(a.Account), assoc.Name(a.Parent)
	}
	return all, err
}

func (c *Cluster) readAssociations(ctx context.Context, run query.Run) (err error) {
	c.Associations, err = c.list(ctx, run, "Format=Account,ParentName,User,Partition,GrpJobs,GrpSubmitJobs,GrpTRESRunMins,QOS")
	// With PrivateData, an ordinary user is shown only their own.
	_, whole := job.First(c.Associations, func(a assoc.Association) bool { return a.Account == assoc.Root && a.User == "" })
	if err == nil && !whole {
		return fmt.Errorf("sacctmgr does not list the root account of %s; run this as an operator or administrator of Slurm", c.Name)
	}
	return err
}

func (c *Cluster) readDefaults(ctx context.Context, run query.Run) error {
	defaults, err := c.list(ctx, run, "OnlyDefaults", "Format=Account,User")
	c.Defaults = map[string]string{}
	for _, a := range defaults {
		c.Defaults[a.User] = a.Account
	}
	return err
}

func (c *Cluster) readQoS(ctx context.Context, run query.Run) error {
	text, err := run(ctx, "sacctmgr", "--readonly", "-nP", "show", "qos", "Format=Name,GrpJobs,GrpSubmitJobs")
	for line := range strings.Lines(string(text)) {
		name, limits, _ := strings.Cut(strings.TrimSpace(line), "|")
		jobs, submit, _ := strings.Cut(limits, "|")
		q := QoS{Name: name}
		q.GrpJobs, _ = assoc.ReadLimit(jobs)
		q.GrpSubmit, _ = assoc.ReadLimit(submit)
		c.QoS = append(c.QoS, q)
	}
	return err
}

func (c *Cluster) readJobs(ctx context.Context, run query.Run) error {
	text, err := run(ctx, "squeue", "--local", "--all", "--noheader", "--format=%a|%u")
	if errors.Is(err, query.ErrSilent) {
		return nil
	}
	c.Busy = map[assoc.Member]bool{}
	for line := range strings.Lines(string(text)) {
		account, user, _ := strings.Cut(strings.TrimSpace(line), "|")
		c.Busy[assoc.Member{Account: assoc.Name(account), User: user}] = true
	}
	return err
}
