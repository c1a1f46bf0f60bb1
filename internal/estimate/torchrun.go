package estimate

import (
	"strconv"
	"strings"

	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/directive"
)

// checkTorchrun warns of a torchrun that stays on one of several nodes, or starts more processes than a node has GPUs.
func (c *Check) checkTorchrun(s statement) {
	if s.name() != "torchrun" {
		return
	}
	totals := c.Placement.Totals()
	_, standalone := valueOf(s.words, "--standalone")
	nodes, namesNodes := valueOf(s.words, "--nnodes")
	// The options may go on in the next line.
	whole := !strings.HasSuffix(s.line.Text, `\`)
	if totals.Nodes > 1 && (standalone || nodes == "1" || whole && !namesNodes) {
		c.report(job.Warnf(CodeFirstNodeOnly, "", "This torchrun stays on one node, and the job pays for %d. It needs --nnodes, and must be started on each node.",
			totals.Nodes).OnLine(s.span.Line))
	}
	text, _ := valueOf(s.words, "--nproc-per-node")
	gpus := c.Placement.Groups[0].Node().Assigned.GPUs
	if processes, err := strconv.Atoi(text); err == nil && gpus > 0 && processes > gpus {
		c.report(job.Warnf(CodeTooManyRanks, "", "torchrun starts %s processes on a node, and the job has %s there.",
			job.Number(processes), job.Count(gpus, "GPU")).OnLine(s.span.Line))
	}
}

// valueOf returns what follows a long option among some words. Underscores in its name count as hyphens.
func valueOf(words []directive.Word, option string) (value string, given bool) {
	for i, word := range words {
		name, value, attached := strings.Cut(word.Text, "=")
		if strings.ReplaceAll(name, "_", "-") != option {
			continue
		}
		if !attached && i+1 < len(words) {
			value = words[i+1].Text
		}
		return value, true
	}
	return "", false
}
