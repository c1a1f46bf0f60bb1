package slurmconf

// The tables below class every heading and flag that sacctmgr shows for a QoS, from Slurm 22.05 to 26.05. Any other is flagged.
// A harmless one changes only when a job starts, or whether it is pre-empted.

var qosTable = keyTable{
	modelled: `Name Flags Priority UsageFactor MaxWall MaxTRES MinTRES MaxTRESPerNode MaxTRESPU MaxTRESPA GrpTRES MaxTRESMins MaxTRESRunMinsPU
		MaxTRESRunMinsPA GrpTRESRunMins GrpTRESMins MaxSubmitPU MaxSubmitPA GrpSubmit MaxJobsPU MaxJobsPA GrpJobs`,
	// LimitFactor scales only the limits of associations, which the portal does not read.
	harmless: `Descr ID GraceTime Preempt PreemptExemptTime PreemptMode UsageThres RawUsage LimitFactor MinPrioThres GrpJobsAccrue MaxJobsAccruePA
		MaxJobsAccruePU`,
	flagged: []flaggedKey{{name: "GrpWall", effect: "It can set the time of a job that names none, or keep a long job from starting."}},
}

var qosFlagTable = keyTable{
	modelled: "DenyOnLimit OverPartQOS PartitionMaxNodes PartitionMinNodes PartitionTimeLimit RequiresReservation Deleted UsageFactorSafe",
	harmless: "EnforceUsageThreshold NoDecay NoReserve PartQOS",
	flagged:  []flaggedKey{{name: "Relative", effect: "Its limits on resources are percentages, and are not checked."}},
}
