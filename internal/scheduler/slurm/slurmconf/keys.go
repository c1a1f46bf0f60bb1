package slurmconf

import "gpuportal/internal/site"

// The tables below class every key of slurm.conf(5), from Slurm 22.05 to 26.05. Any other key is flagged.
// The code that reads a modelled key flags those of its values that it does not model.

// A harmless key changes nothing that a job is given or billed on an empty cluster, or does so only through an option
// that is uncertain anyway, such as --licenses.
var clusterTable = keyTable{
	modelled: `AccountingStorageEnforce AccountingStorageTRES ClusterName DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode EnforcePartLimits
		GresTypes MaxArraySize MaxMemPerCPU MaxMemPerNode PriorityFlags SelectType SelectTypeParameters`,
	harmless: `AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc AccountingStorageParameters
		AccountingStoragePass AccountingStoragePort AccountingStorageType AccountingStorageUser AccountingStoreFlags AccountingStoreJobComment
		AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType AcctGatherNodeFreq
		AcctGatherProfileType AllowSpecResourcesUsage AuthAltParameters AuthAltTypes AuthInfo AuthType BackupAddr BackupController
		BatchStartTimeout BcastExclude BcastParameters BurstBufferParameters BurstBufferType CertgenParameters CertgenType CertmgrParameters
		CertmgrType CliFilterParameters CommunicationParameters CompleteWait ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef
		CpuFreqGovernors CredType CryptoType DataParserParameters DebugFlags DependencyParameters DisableRootJobs EioTimeout Epilog
		EpilogMsgTime EpilogSlurmctld EpilogTimeout ExtSensorsFreq ExtSensorsType FairShareDampeningFactor FederationParameters FirstJobId
		GetEnvTimeout GpuFreqDef GroupUpdateForce GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram
		HealthCheckTimeout HttpParserType InactiveLimit InteractiveStepOptions JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType
		JobCompHost JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType JobCompUser JobContainerType
		JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend JobRequeue KeepAliveTime KillOnBadExit KillWait LaunchParameters
		LaunchType LicenseParameters Licenses LogTimeFormat MailDomain MailProg MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId MaxNodeCount
		MaxStepCount MaxTasksPerNode MCSParameters MCSPlugin MessageTimeout MetricsAuthUsers MetricsParameters MetricsType MinJobAge MpiDefault
		MpiParams NamespaceType PluginDir PlugStackConfig PowerParameters PowerPlugin PreemptExemptTime PreemptMode PreemptParameters
		PreemptType PrEpParameters PrEpPlugins PriorityCalcPeriod PriorityDecayHalfLife PriorityFavorSmall PriorityMaxAge PriorityParameters
		PrioritySiteFactorParameters PrioritySiteFactorPlugin PriorityType PriorityUsageResetPeriod PriorityWeightAge PriorityWeightAssoc
		PriorityWeightFairshare PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES PrivateData ProctrackType
		Prolog PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess PropagateResourceLimits
		PropagateResourceLimitsExcept RebootProgram ReconfigFlags RequeueExit RequeueExitHold ResumeFailProgram ResumeProgram ResumeRate
		ResumeTimeout ResvEpilog ResvOverRun ResvProlog ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth
		SchedulerPort SchedulerTimeSlice SchedulerType ScronParameters SlurmctldAddr SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters
		SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack SlurmctldPort SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg
		SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdPort
		SlurmdSpoolDir SlurmdSyslogDebug SlurmdTimeout SlurmdUser SlurmSchedLogFile SlurmSchedLogLevel SlurmUser SrunEpilog SrunPortRange
		SrunProlog StateSaveLocation SuspendExcNodes SuspendExcParts SuspendExcStates SuspendProgram SuspendRate SuspendTime SuspendTimeout
		SwitchParameters SwitchType TaskEpilog TaskPlugin TaskPluginParam TaskProlog TCPTimeout TLSParameters TLSType TmpFS TopologyParam
		TrackWCKey TreeWidth UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM VSizeFactor WaitTime X11Parameters` + otherLines + removedKeys,
	flagged: []flaggedKey{
		{
			name: "JobSubmitPlugins", effect: "It can change or refuse any job.",
			harmless: "logging job_submit/logging throttle job_submit/throttle",
		},
		{name: "CliFilterPlugins", effect: "It can change or refuse any job.", harmless: "syslog cli_filter/syslog none cli_filter/none"},
		{name: "DownNodes", effect: "These nodes start out down, and estimates take them to be up.", jobs: site.NoJobs},
		{name: "NodeFeaturesPlugins", effect: "Nodes can take on features that slurm.conf does not list."},
		overTimeLimit,
		{name: "SchedulerParameters", effect: "It may change which jobs Slurm takes.", harmless: schedulerParameters, narrow: arrayTasks},
		{
			name: "TopologyPlugin", effect: topologyEffect, jobs: site.SeveralNodeJobs,
			harmless: "topology/none topology/default topology/flat",
		},
	},
}

// otherLines has the keys of the lines for down nodes, front ends and power actions, which are kept with the cluster's.
const otherLines = ` Reason State FrontendName FrontendAddr Port AllowGroups AllowUsers DenyGroups DenyUsers
	PowerAction Location Program`

// removedKeys linger in old files, and Slurm 22.05 and later ignore or refuse them.
const removedKeys = " CacheGroups CheckpointType FastSchedule JobCheckpointDir MemLimitEnforce MsgAggregationParams SchedulerRootFilter"

// schedulerParameters decide only when a job starts. A name that ends in _ stands for all that start with it.
const schedulerParameters = `bf_ allow_zero_lic assoc_limit_stop batch_sched_delay bb_array_stage_cnt build_queue_timeout correspond_after_task_cnt
	default_queue_depth defer defer_batch delay_boot disable_hetjob_steps disable_job_shrink enable_hetjob_steps enable_job_state_cache
	enable_user_top extra_constraints ignore_constraint_validation ignore_numa ignore_prefer_validation kill_invalid_depend
	max_depend_depth max_rpc_cnt max_sched_time max_script_size max_submit_line_size max_switch_wait no_backup_scheduling no_env_cache
	nohold_on_prolog_fail pack_serial_at_end permit_job_expansion partition_job_depth preempt_reorder_count preempt_strict_order preempt_youngest_first
	reduce_completing_frag requeue_delay requeue_on_resume_failure requeue_setup_env_fail salloc_wait_nodes sbatch_wait_nodes
	sched_interval sched_max_job_start sched_min_interval spec_cores_first step_retry_count step_retry_time time_min_as_soft_limit
	whole_hetjob`

const topologyEffect = "The network's layout can change which nodes a job gets, and how many."

var (
	overTimeLimit = flaggedKey{
		name: "OverTimeLimit", effect: "A job may run past its time limit, and pays for that time too.", jobs: site.NoJobs, harmless: "0",
	}
	arrayTasks = narrowValue{"max_array_tasks", "It can refuse a large array.", site.ArrayJobs}
)

var nodeTable = keyTable{
	modelled: `NodeName Boards CoreSpecCount CoresPerSocket CPUs CpuSpecList Features Gres MemSpecLimit Procs RealMemory Sockets
		SocketsPerBoard State ThreadsPerCore Weight`,
	harmless: "BcastAddr CpuBind NodeAddr NodeHostname Parameters Port Reason SuspendTime TmpDisk Topology",
	flagged: []flaggedKey{
		{name: "RestrictedCoresPerGPU", effect: "Some cores are kept for jobs with GPUs, so others may not fit.", harmless: "0"},
	},
}

var partitionTable = keyTable{
	modelled: `PartitionName AllowAccounts AllowGroups AllowQos Alternate Default DefaultTime DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode
		DenyAccounts DenyQos Exclusive Hidden LLN MaxCPUsPerNode MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime MinNodes Nodes OverSubscribe
		PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv RootOnly SelectTypeParameters Shared State TRESBillingWeights`,
	harmless: "CpuBind DisableRootJobs ExclusiveUser GraceTime PowerDownOnIdle ResumeTimeout SuspendTime SuspendTimeout",
	flagged: []flaggedKey{
		{name: "AllocNodes", effect: "Jobs are taken only from these hosts.", jobs: site.NoJobs, harmless: "ALL"},
		{name: "ExclusiveTopo", effect: "A job keeps a whole part of the network from others.", harmless: "NO"},
		{name: "MaxCPUsPerSocket", effect: "It can spread a job over more nodes, or keep it from running.", harmless: "UNLIMITED INFINITE"},
		overTimeLimit,
		{name: "Topology", effect: topologyEffect, jobs: site.SeveralNodeJobs},
	},
}

var nodeSetTable = keyTable{modelled: "NodeSet Nodes Features"}
