package site

import "strings"

// SwitchableFindings returns the codes of the findings that a site may switch off. The others say why a price is
// missing or in doubt, or that a script cannot be read. The estimate package's tests hold its codes to this list.
func SwitchableFindings() []string {
	return strings.Fields(`
		array_too_large conflicting_options cpu_limit crlf default_walltime first_node_only foreign_directive gpu_ceiling gpu_limit held
		idle_gpus ignored_directive ignored_option job_limit late_directive late_hardware_module login_shell memory_limit missing_option
		node_limit nodes_lowered nvlink_domain odd_cpus plugin_option queue_reserved repeated_option several_nodes several_programs shebang
		short_walltime tiny_memory too_few_nodes too_many_ranks unknown_limit unknown_option unstarted_tasks visible_devices
		walltime_limit whole_memory whole_nodes window window_closes wrong_shell`)
}
