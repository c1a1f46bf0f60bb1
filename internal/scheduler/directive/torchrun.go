package directive

import "regexp"

// Torchrun returns the code with torchrun in front of its program. That starts Python itself, and must be told of a
// program that is not Python.
func (w Work) Torchrun(torchrun string) string {
	// torchrun takes a script or a module, but none of Python's other options.
	python := regexp.MustCompile(`^python[\d.]*(?: +-u)? +(-m |[^-\s])`)
	pythonScript := regexp.MustCompile(`^(-m |\S+\.py["']?([\s;&|<>]|$))`)
	return w.launched(func(command string) string {
		program := python.ReplaceAllString(command, "$1")
		if program == command && !pythonScript.MatchString(command) {
			return torchrun + " --no_python " + command
		}
		return torchrun + " " + program
	})
}
