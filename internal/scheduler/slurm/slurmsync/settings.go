package slurmsync

import (
	"slices"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/slurm/assoc"
)

// unbounded is a limit on jobs that no cluster reaches.
const unbounded = "GrpJobs=1000000 GrpSubmitJobs=1000000"

// checkSettings warns of what in Slurm keeps the commands from having their effect.
func (p *planner) checkSettings(roster Roster) {
	switch {
	case !slices.Contains(p.cluster.Enforces, "associations"):
		p.warn("AccountingStorageEnforce lacks associations and limits, so anyone may use any account and no project is stopped. " +
			"Add both in slurm.conf, and restart slurmctld.")
	case !slices.Contains(p.cluster.Enforces, "limits") && (roster.Refuses || len(p.blocked) > 0):
		p.warn("AccountingStorageEnforce lacks limits, so a limit of zero stops nothing. Add it in slurm.conf, and restart slurmctld.")
	}
	p.checkStrays()
	if roster.Refuses {
		p.checkPartitions(roster.ExemptQueues)
		p.checkGrantedQoS()
	}
}

// checkStrays finds zeros that no sync will lift, such as those of a former code that its project has given up.
func (p *planner) checkStrays() {
	var strays []string
	for _, a := range p.cluster.Associations {
		_, ours := p.projectOf[a.Account]
		_, jobs := grpJobs.saved(a)
		_, submit := grpSubmit.saved(a)
		if !ours && (jobs || submit) {
			strays = job.AppendNew(strays, a.Account)
		}
	}
	if strays != nil {
		p.warn("A sync once set limits to zero in %s, which this site does not have now. Only an admin can lift them.", job.SomeOf(strays))
	}
}

// beatsZeros reports whether the QoS has a limit that Slurm uses in place of an account's zero.
func (q QoS) beatsZeros() bool { return q.GrpJobs.Value > 0 || q.GrpSubmit.Value > 0 }

func (p *planner) checkPartitions(exempt []string) {
	for _, part := range p.cluster.Partitions {
		q, _ := job.First(p.cluster.QoS, func(q QoS) bool { return strings.EqualFold(q.Name, part.QoS) })
		switch isExempt := slices.Contains(exempt, part.Name); {
		case !isExempt && q.beatsZeros():
			p.warn("Stopped projects can still use the partition %s, since its QoS %s has a GrpJobs or GrpSubmitJobs of its own.", part.Name, q.Name)
		case isExempt && part.QoS == "":
			p.warn("Stopped projects cannot use the exempt partition %s. Run sacctmgr -i add qos exempt_%s %s, "+
				"add QOS=exempt_%[2]s to the partition's line in slurm.conf, and run scontrol reconfigure.", part.Name, assoc.Name(part.Name), unbounded)
		case isExempt && (!q.GrpJobs.Set || !q.GrpSubmit.Set):
			p.warn("Stopped projects cannot use the exempt partition %s until its QoS %s has both limits, such as %s.", part.Name, part.QoS, unbounded)
		}
	}
}

func (p *planner) checkGrantedQoS() {
	ours := p.ours()
	for _, q := range p.cluster.QoS {
		if q.beatsZeros() && slices.ContainsFunc(ours, func(a assoc.Association) bool { return slices.Contains(a.QoS, q.Name) }) {
			p.warn("Stopped projects can still use the QoS %s, since it has a GrpJobs or GrpSubmitJobs of its own.", q.Name)
		}
	}
}
