package job

// Launch is what a script does once it has its resources. It never changes the price.
type Launch struct {
	Shell Shell
	// Preset names one of the site's software presets, or none.
	Preset   string
	Launcher Launcher
	// Setup and Command are the user's own shell code. The launcher goes in front of the program in Command.
	Setup, Command string
	// Options are the scheduler's options that are no part of a Request, each in its words: {"-j", "oe"}.
	Options [][]string
	// RanksPerNode and ThreadsPerRank size the srun line at a site whose sbatch takes no task counts.
	RanksPerNode, ThreadsPerRank int
}

// Shell is the language of a script.
type Shell string

// The shells that scripts are written in.
const (
	Bash Shell = "bash"
	Csh  Shell = "csh"
)

// Launcher is how a command is started on a job's nodes.
type Launcher string

// The launchers.
const (
	Plain    Launcher = "plain"
	MPI      Launcher = "mpi"
	Torchrun Launcher = "torchrun"
	// Verbatim takes the command for the whole body of the script, and adds no line to it.
	Verbatim Launcher = "verbatim"
)
