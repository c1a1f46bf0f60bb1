package slurm

import (
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// pyxisOptions are those of NVIDIA's container plugin, which most GPU centres have. None changes what a job is given.
const pyxisOptions = `container-entrypoint container-entrypoint-log container-env= container-image= container-mount-home
	container-mounts= container-name= container-readonly container-remap-root container-save= container-unshare= container-workdir=
	container-writable no-container-entrypoint no-container-mount-home no-container-remap-root`

// pluginOption returns the option of a SPANK plugin that has a name, or nil.
func (r *reader) pluginOption(word directive.Word, name string) *option {
	isNamed := func(o *option) bool { return o.name == name }
	o := job.Find(declare(harmless, strings.Join(r.site.Rules.PluginOptions, " ")), isNamed)
	if o == nil {
		o = job.Find(declare(harmless, pyxisOptions), isNamed)
		r.notePyxis(word, o)
	}
	if o != nil {
		o.ofPlugin = true
	}
	return o
}

// notePyxis says once that a site is not known to have Pyxis. One that lists any of its options has it.
func (r *reader) notePyxis(word directive.Word, o *option) {
	listed := job.Find(r.site.Rules.PluginOptions, func(name *string) bool { return strings.HasPrefix(*name, "container-") })
	noted := job.Find(r.Findings, func(f *job.Finding) bool { return f.Code == codePluginOption })
	if o != nil && listed == nil && noted == nil {
		r.report(job.Notef(codePluginOption, "", "--%s belongs to the Pyxis plugin. %s refuses it if the cluster lacks that.", o.name, r.program()).
			OnLine(word.Span.Line))
	}
}
