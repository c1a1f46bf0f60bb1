package site

import "gpuportal/internal/job"

// Preset is a set of modules and settings that a script can start from.
type Preset struct {
	Name        string       `yaml:"name"`
	Title       string       `yaml:"title"`
	Models      []string     `yaml:"models,omitempty"`
	Recommended bool         `yaml:"recommended,omitempty"`
	Modules     []string     `yaml:"modules,omitempty"`
	Environment []Variable   `yaml:"environment,omitempty"`
	Launcher    job.Launcher `yaml:"launcher,omitempty"`
}

var presetFields = []Description{
	{Key: "name", spelling: nameSpelling, Help: "One word, which saved jobs and links refer to it by."},
	{Key: "title", Listed: true, Help: "What the builder offers."},
	{Key: "models", Label: "node models", Refers: ToModel, Blank: "all", Listed: true, Help: "Those that the software runs on. With none ticked, it runs on all."},
	{Key: "recommended", Help: "The builder starts with it."},
	{Section: "In the script", Key: "modules", spelling: moduleSpelling, Listed: true, Help: "Loaded in this order, with commas between them."},
	{
		Key: "environment", Help: "Variables that the script exports.",
		Fields: []Description{{Key: "name", Label: "variable", spelling: variableSpelling}, {Key: "value"}}, Row: "{name}={value}",
	},
	{
		Key: "launcher", Help: "What starts the user's program.",
		Choices: []Choice{{string(job.Plain), "none"}, {string(job.MPI), "MPI"}, {string(job.Torchrun), "torchrun"}},
	},
}

// RunsOn reports whether the preset's software runs on a model.
func (p *Preset) RunsOn(model string) bool { return allows(p.Models, model) }

// Variable is an environment variable.
type Variable struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}
