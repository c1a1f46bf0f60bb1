package slurmconf

import (
	"slices"
	"strings"
	"testing"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/setting"
	"gpuportal/internal/site"
)

// These are the options and flags of a QoS in sacctmgr(1), from Slurm 22.05 to 26.05. An option that is shown under another heading has it after a colon.
const (
	manualOptions = `Description:Descr Flags GraceTime GrpJobs GrpJobsAccrue GrpSubmitJobs:GrpSubmit GrpTRES GrpTRESMins GrpTRESRunMins GrpWall ID LimitFactor
		MaxJobsAccruePerAccount:MaxJobsAccruePA MaxJobsAccruePerUser:MaxJobsAccruePU MaxJobsPerAccount:MaxJobsPA MaxJobsPerUser:MaxJobsPU
		MaxSubmitJobsPerAccount:MaxSubmitPA MaxSubmitJobsPerUser:MaxSubmitPU MaxTRESPerJob:MaxTRES MaxTRESMinsPerJob:MaxTRESMins MaxTRESPerAccount:MaxTRESPA
		MaxTRESPerNode MaxTRESPerUser:MaxTRESPU MaxTRESRunMinsPerAccount:MaxTRESRunMinsPA MaxTRESRunMinsPerUser:MaxTRESRunMinsPU MaxWallDurationPerJob:MaxWall
		MinPrioThreshold:MinPrioThres MinTRESPerJob:MinTRES Name Preempt PreemptExemptTime PreemptMode Priority RawUsage UsageFactor UsageThreshold:UsageThres`
	manualFlags = `DenyOnLimit EnforceUsageThreshold NoDecay NoReserve OverPartQOS PartitionMaxNodes PartitionMinNodes PartitionTimeLimit Relative
		RequiresReservation UsageFactorSafe`
)

func TestEveryOptionAndFlagOfAQoSIsModelledHarmlessOrFlagged(t *testing.T) {
	for names, table := range map[string]keyTable{manualOptions: qosTable, manualFlags: qosFlagTable} {
		flagged := strings.Join(job.Each(table.flagged, func(k flaggedKey) string { return k.name }), " ")
		for name := range strings.FieldsSeq(names) {
			shown := name[1+strings.Index(name, ":"):]
			classes := slices.DeleteFunc([]string{table.modelled, table.harmless, flagged}, func(list string) bool { return !lists(list, shown) })
			if len(classes) != 1 {
				t.Errorf("%s is in %d classes, want one", name, len(classes))
			}
		}
	}
}

func TestEveryModelledLimitAndFlagOfAQoSReachesTheSite(t *testing.T) {
	cells := map[string]string{"MaxWall": "01:00:00"}
	for _, m := range site.LimitMeanings {
		cells[string(m.Kind)] = "billing=7"
		if m.CountsJobs() {
			cells[string(m.Kind)] = "0"
		}
	}
	read := func(heading, cell string) {
		row := newLine(setting.File{}, 1)
		row.set("Flags", "")
		row.set(heading, cell)
		q := qosOf(row, enforcement{limits: true, safe: true}).QoS(&site.Site{})
		if q.Limits == (site.Limits{}) && q.TRESLimits == nil && q.Overrides == (site.Overrides{}) && !q.DenyOnLimit && !q.NeedsReservation {
			t.Errorf("%s=%s leaves no trace", heading, cell)
		}
	}
	for heading := range strings.FieldsSeq(qosTable.modelled) {
		if limitsJobs.MatchString(strings.ToLower(heading)) {
			read(heading, cells[heading])
		}
	}
	for flag := range strings.FieldsSeq(qosFlagTable.modelled) {
		if flag != "Deleted" && flag != "UsageFactorSafe" { // The first drops the QoS, and the second is flagged where it counts.
			read("Flags", flag)
		}
	}
}
