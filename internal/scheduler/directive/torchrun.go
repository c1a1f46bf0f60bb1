package directive

import "gpuportal/internal/job"

var (
	// torchrun takes a script or a module, but none of Python's other options.
	python       = job.NewPattern(`^python[\d.]*(?: +-u)? +(-m |[^-\s])`)
	pythonScript = job.NewPattern(`^(-m |\S+\.py["']?([\s;&|<>]|$))`)
)

// Torchrun returns the code with torchrun in front of its program. That starts Python itself, and must be told of a
// program that is not Python.
func (w Work) Torchrun(torchrun string) string {
	return w.launched(func(command string) string {
		program := python().ReplaceAllString(command, "$1")
		if program == command && !pythonScript().MatchString(command) {
			return torchrun + " --no_python " + command
		}
		return torchrun + " " + program
	})
}
