package site

import (
	"slices"

	"gpuportal/internal/job"
)

func (v *validator) rules() {
	r, known := &v.site.Rules, OptionNames(v.site.Scheduler)
	for _, options := range [][]string{r.RequiredOptions, r.RecommendedOptions, r.ForbiddenOptions} {
		for i := range options {
			if v.site.Scheduler == PBS {
				oneOf(v, &options[i], known...)
			}
			v.spell(&options[i], options[i], optionSpelling)
			if v.site.Scheduler == Slurm && !slices.Contains(known, options[i]) {
				v.report(&options[i], "sbatch has no option %s%s", job.Quote(options[i]), hint(options[i], known))
			}
		}
	}
	for i, option := range r.ForbiddenOptions {
		if slices.Contains(r.RequiredOptions, option) || slices.Contains(r.RecommendedOptions, option) {
			v.report(&r.ForbiddenOptions[i], "%s is also required or recommended", job.Quote(option))
		}
	}
	for i, code := range r.FindingsOff {
		if !slices.Contains(SwitchableFindings(), code) {
			v.report(&r.FindingsOff[i], "%s is not a finding that can be switched off%s", job.Quote(code), hint(code, SwitchableFindings()))
		}
	}
	notBelowMinimum(v, &r.ChunkDefault.CPUs, r.ChunkMinimum.CPUs)
	notBelowMinimum(v, &r.ChunkDefault.GPUs, r.ChunkMinimum.GPUs)
	notBelowMinimum(v, &r.ChunkDefault.Mem, r.ChunkMinimum.Mem)
}

func notBelowMinimum[T int | job.Size](v *validator, chunkDefault *T, minimum T) {
	if *chunkDefault > 0 && *chunkDefault < minimum {
		v.report(chunkDefault, "%v is below a chunk's minimum, %v", *chunkDefault, minimum)
	}
}
