package dcgm

import (
	"fmt"
	"regexp"
	"strings"

	"gpuportal/internal/job"
)

// Selector is label matchers with commas between them, and no braces. An empty one picks every series.
type Selector string

// ParseSelector reads matchers such as cluster="a",env=~"prod.*", with or without braces.
func ParseSelector(text string) (Selector, error) {
	const matcher = `\s*[a-zA-Z_]\w*\s*(?:=|!=|=~|!~)\s*(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')\s*`
	inner := strings.Trim(text, "{} ")
	if inner != "" && !regexp.MustCompile(`^`+matcher+`(?:,`+matcher+`)*$`).MatchString(inner) {
		return "", fmt.Errorf(`%s is not a list of labels such as cluster="a", whose double quotes must reach the collector`, job.Quote(text))
	}
	return Selector(inner), nil
}

// dcgm-exporter's names. Utilisation is from 0 to 100, and memory is in MiB.
const (
	utilisation = "DCGM_FI_DEV_GPU_UTIL"
	memoryUsed  = "DCGM_FI_DEV_FB_USED"
	jobLabel    = "hpc_job"
)

// wholeGPUs selects the series of some metrics, but for those of MIG instances, whose utilisation is not their own.
// The metrics and the jobs are regular expressions.
func (s Selector) wholeGPUs(metrics, jobs string) string {
	return fmt.Sprintf(`{__name__=~%q,GPU_I_ID="",%s=~%q,%s}`, metrics, jobLabel, jobs, s)
}
