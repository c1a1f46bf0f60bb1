package qmgr

import (
	"slices"
	"strings"

	"gpuportal/internal/site"
)

// kind is a kind of thing that has attributes.
type kind int

const (
	ofServer kind = 1 << iota
	ofQueue
	ofNode
	ofScheduler
	ofBoth = ofServer | ofQueue
)

// class says what becomes of an attribute.
type class int

const (
	// flagged is also the class of all that the table does not list.
	flagged class = iota
	modelled
	harmless
	// The next four are modelled where a site has a figure for them, and what is left of them is flagged.
	// perResource has a value for each resource, and the other three limit what several jobs have together.
	perResource
	runningJobs
	queuedJobs
	sharedAmount
)

// attribute is a row of the table: some attributes that are alike.
type attribute struct {
	of    kind
	class class
	names string
	// jobs and effect are for the flagged ones.
	jobs   site.Jobs
	effect string
}

const (
	unknownEffect = "The portal does not know it, so it may change what a job gets or refuse the job."
	// notKept is the effect of a value that a site cannot hold.
	notKept = "Its value is not one that the portal can predict, so it may change what a job gets or refuse the job."
)

// table classes every attribute of OpenPBS, and those that PBS Professional is known to add. isOff spares a flagged one that does nothing.
var table = []attribute{
	{of: ofServer, class: modelled, names: "default_queue max_array_size node_group_enable"},
	{of: ofQueue, class: modelled, names: "queue_type priority enabled started from_route_only route_destinations partition"},
	{of: ofNode, class: modelled, names: "mom name priority queue sharing partition"},
	{of: ofBoth, class: perResource, names: "resources_max resources_default default_chunk"},
	{of: ofQueue, class: perResource, names: "resources_min"},
	{of: ofNode, class: perResource, names: "resources_available"},
	{of: ofBoth | ofNode, class: runningJobs, names: "max_running max_user_run max_group_run"},
	{of: ofBoth, class: runningJobs, names: "max_run"},
	{of: ofBoth, class: queuedJobs, names: "max_queued queued_jobs_threshold"},
	{of: ofQueue, class: queuedJobs, names: "max_queuable max_array_size"},
	{of: ofBoth, class: sharedAmount, names: "resources_available max_run_res max_user_res max_group_res max_queued_res queued_jobs_threshold_res"},

	{
		of: ofQueue, names: "acl_user_enable acl_group_enable acl_host_enable",
		effect: "Only some users, groups or hosts may use the queue. A job from any other is refused, or is routed to another queue.",
	},
	{
		of: ofServer, names: "acl_user_enable acl_host_enable acl_krb_realm_enable", jobs: site.NoJobs,
		effect: "Only some users or hosts may use the server.",
	},
	{of: ofBoth, names: "require_cred_enable", effect: "A job without the right credential is refused."},
	{of: ofQueue, names: "alt_router", effect: "The site's own code routes the jobs, so they may go to another queue."},
	{of: ofServer, names: "default_qsub_arguments", effect: "qsub adds these options to every job, which may change what it gets."},
	{
		of: ofBoth, names: "node_group_key", jobs: site.SeveralNodeJobs,
		effect: "PBS keeps a job within a group of nodes, so it may get other nodes or never run.",
	},
	{of: ofServer, names: "elim_on_subjobs", jobs: site.ArrayJobs, effect: "An array counts as one job, where the portal counts its tasks against a limit."},
	{of: ofNode, names: "no_multinode_jobs", jobs: site.SeveralNodeJobs, effect: "These nodes take no job that needs another node as well."},

	// Who may do what, and the lists that do nothing until they are enabled.
	{of: ofBoth, class: harmless, names: "acl_hosts acl_users require_cred"},
	{of: ofQueue, class: harmless, names: "acl_groups"},
	{of: ofServer, class: harmless, names: `acl_host_moms_enable acl_roots acl_krb_realms acl_krb_submit_realms managers operators flatuid
		query_other_jobs single_signon_password_enable cred_renew_enable cred_renew_tool cred_renew_period cred_renew_cache_period`},
	// When jobs start, and which are stopped for others.
	{of: ofBoth, class: harmless, names: `backfill_depth max_run_soft max_run_res_soft max_user_run_soft max_group_run_soft max_user_res_soft
		max_group_res_soft`},
	{of: ofServer, class: harmless, names: `scheduling scheduler_iteration job_sort_formula eligible_time_enable est_start_time_freq
		clear_topjob_estimates_enable restrict_res_to_release_on_suspend node_fail_requeue job_requeue_timeout resend_term_delay
		default_qdel_arguments`},
	{of: ofQueue, class: harmless, names: "route_held_jobs route_waiting_jobs route_retry_time route_lifetime checkpoint_min kill_delay"},
	// Reservations, provisioning and power.
	{of: ofServer, class: harmless, names: `acl_resv_host_enable acl_resv_hosts acl_resv_group_enable acl_resv_groups acl_resv_user_enable
		acl_resv_users reserve_retry_time reserve_retry_init reserve_retry_cutoff resv_post_processing_time max_concurrent_provision
		provision_timeout`},
	{of: ofServer | ofNode, class: harmless, names: "resv_enable provision_enable power_provisioning pnames pbs_version"},
	{of: ofNode, class: harmless, names: "current_aoe current_eoe poweroff_eligible"},
	// The server's own upkeep.
	{of: ofServer, class: harmless, names: `log_events mailer mail_from job_history_enable job_history_duration jobscript_max_size
		max_job_sequence_id rpp_retry rpp_highwater rpp_max_pkt_check python_restart_max_hooks python_restart_max_objects
		python_restart_min_interval show_hidden_attribs sync_mom_hookfiles_timeout pbs_license_info pbs_license_file_location
		pbs_license_min pbs_license_max pbs_license_linger_time license_count flicenses python_gc_min_interval webapi_enable
		webapi_auth_issuers webapi_oidc_clientid webapi_oidc_provider_url`},
	// What PBS only reports.
	{of: ofBoth | ofNode | ofScheduler, class: harmless, names: "comment"},
	{of: ofBoth | ofNode, class: harmless, names: "resources_assigned"},
	{of: ofBoth, class: harmless, names: "total_jobs state_count"},
	{of: ofServer, class: harmless, names: "server_state server_host has_runjob_hook"},
	{of: ofQueue, class: harmless, names: "hasnodes"},
	{of: ofNode, class: harmless, names: `port ntype state pcpus jobs resv in_multivnode_host maintenance_jobs license license_info lictype
		topology_info vnode_pool last_state_change_time last_used_time`},
	// What PBS keeps and no longer acts on.
	{of: ofServer, class: harmless, names: "default_node node_pack resources_cost system_cost"},
	{of: ofQueue, class: harmless, names: "rendezvous_retry reserved_expedite reserved_sync"},
	{of: ofNode, class: harmless, names: "no_tasks"},
	// The scheduler's settle when jobs start. The two on placement sets matter only beside node_group_key, which is flagged.
	{of: ofScheduler, class: harmless, names: `sched_host sched_port sched_priv sched_log sched_user pbs_version state scheduling partition
		scheduler_iteration sched_cycle_length log_events throughput_mode job_run_wait attr_update_period server_dyn_res_alarm
		job_sort_formula job_sort_formula_threshold opt_backfill_fuzzy sched_preempt_enforce_resumption preempt_targets_enable
		preempt_queue_prio preempt_prio preempt_order preempt_sort do_not_span_psets only_explicit_psets`},
}

// inertResources bound a job's processes or only describe it. A default changes no price, and a limit touches only a job that asks.
var inertResources = strings.Fields("cput pcput file nice pmem pvmem vmem mpiprocs ompthreads preempt_targets site software soft_walltime")

type classKey struct {
	of   kind
	name string
}

var classes = func() map[classKey]attribute {
	all := map[classKey]attribute{}
	for _, row := range table {
		for name := range strings.FieldsSeq(row.names) {
			for _, of := range [...]kind{ofServer, ofQueue, ofNode, ofScheduler} {
				if row.of&of != 0 {
					all[classKey{of, name}] = row
				}
			}
		}
	}
	return all
}()

// classOf returns the row of an attribute, which may have a resource after its dot.
func classOf(of kind, name string) attribute {
	group, _, _ := strings.Cut(name, ".")
	row, listed := classes[classKey{of, group}]
	if !listed {
		return attribute{effect: unknownEffect}
	}
	return row
}

// The limits from before the form [u:PBS_GENERIC=N]. A server that has any of them refuses every limit in that form.
var oldStyleLimits = strings.Fields(`max_queuable max_running max_user_run max_group_run max_user_res max_group_res
	max_user_run_soft max_group_run_soft max_user_res_soft max_group_res_soft`)

func (p *printout) hasOldStyleLimits() bool {
	return slices.ContainsFunc(append([]*object{&p.server}, p.queues.all...), func(o *object) bool {
		return slices.ContainsFunc(o.names(), func(name string) bool {
			group, _, _ := strings.Cut(name, ".")
			return slices.Contains(oldStyleLimits, group)
		})
	})
}
