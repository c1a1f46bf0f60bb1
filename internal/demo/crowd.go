package demo

import (
	"fmt"
	"slices"
	"time"

	"gpuportal/internal/access"
)

const (
	crowdPace       = 75
	crowdPerProject = 5
)

var (
	crowdTitles = [...]string{"Sample turbulence simulation", "Sample protein design", "Sample speech recognition"}
	namedCodes  = [...]string{"fluids", "proteins", "speech"}
)

// allProjects adds the crowd's to those of the story, and deals out its habits. The copies of one go to different people
// for as long as there are any, which keeps each within the limits for one user.
func (s story) allProjects() []project {
	var crowd []project
	for i, code := range s.crowdCodes {
		p := project{code: code, title: crowdTitles[i], pace: crowdPace, inCrowd: true}
		for n := range crowdPerProject {
			p.members = append(p.members, member{user: fmt.Sprintf("user%d0%d", i+1, n+1), role: access.Member})
		}
		p.members[0].role = access.PI
		crowd = append(crowd, p)
	}
	dealt := 0
	for _, h := range s.crowd {
		for range h.copies {
			p := &crowd[dealt%len(crowd)]
			h.user = p.members[dealt/len(crowd)%crowdPerProject].user
			p.habits = append(p.habits, h)
			dealt++
		}
	}
	return slices.Concat(s.projects, crowd)
}

// busy is a habit of so many people, whose jobs run one after another for up to so many hours.
// Together these ask for a little more than the nodes have, so that some jobs are always waiting.
func busy(copies int, name string, hours int, options string) habit {
	return habit{copies: copies, name: name, rhythm: backToBack, every: time.Duration(hours) * time.Hour, failing: 3, options: options}
}

// brief is a habit of short tests, with time between them.
func brief(copies int, name string, hours int, options string) habit {
	return habit{copies: copies, name: name, every: time.Duration(hours) * time.Hour, failing: 25, overrunning: 5, options: options}
}

func stuck(why rhythm, name, options string) habit {
	return habit{copies: 1, name: name, rhythm: why, every: 72 * time.Hour, options: options}
}

func (h habit) array(tasks int) habit {
	h.tasks = tasks
	return h
}

func (h habit) leavingIdle(gpus int) habit {
	h.waste.idleGPUs = gpus
	return h
}

const (
	wholeA100  = ":ncpus=64:ngpus=4:mem=480gb:model=mil_a100 -l place=scatter:excl"
	wholeGH200 = ":ncpus=72:ngpus=1:mem=400gb:model=gh200 -l place=scatter"
)

var cabeusCrowd = []habit{
	busy(1, "channel", 20, a100+"16"+wholeA100+" -l walltime=24:00:00"),
	busy(4, "les", 14, a100+"8"+wholeA100+" -l walltime=16:00:00"),
	busy(11, "pretrain", 10, a100+"2"+wholeA100+" -l walltime=12:00:00"),
	busy(54, "relax", 7, a100+"1"+wholeA100+" -l walltime=8:00:00"),
	busy(12, "dock", 10, a100+"1:ncpus=32:ngpus=2:mem=200gb:model=mil_a100 -l walltime=12:00:00").leavingIdle(1),
	busy(32, "infer", 7, a100+"1:ncpus=16:ngpus=1:mem=100gb:model=mil_a100 -l walltime=8:00:00"),
	busy(2, "sweep", 8, a100+"1:ncpus=8:ngpus=1:mem=64gb:model=mil_a100 -l walltime=10:00:00").array(12),
	// The first of these strands three GPUs of its node, and the second holds three idle.
	busy(4, "mesh", 11, a100+"1:ncpus=64:ngpus=1:mem=200gb:model=mil_a100 -l walltime=12:00:00"),
	busy(4, "notebook", 7, a100+"1:ncpus=8:ngpus=1:mem=64gb:model=mil_a100 -l place=exclhost -l walltime=8:00:00").leavingIdle(1),
	brief(4, "test", 3, "-q gpu_devel@pbspl4 -l select=1:ncpus=16:ngpus=1:mem=64gb:model=mil_a100 -l walltime=1:00:00"),
	stuck(held, "restart", a100+"4"+wholeA100+" -l walltime=12:00:00"),

	busy(2, "dns", 11, "-q gpu_wide@pbs05a -l select=64"+wholeGH200+" -l walltime=12:00:00"),
	busy(6, "anneal", 70, "-q gpu_long@pbs05a -l select=8"+wholeGH200+" -l walltime=96:00:00"),
	busy(7, "finetune", 20, gh200+"16"+wholeGH200+" -l walltime=24:00:00"),
	busy(20, "fold", 10, gh200+"4"+wholeGH200+" -l walltime=12:00:00"),
	busy(20, "decode", 7, gh200+"1"+wholeGH200+" -l walltime=8:00:00"),
	busy(1, "screen", 10, gh200+"1"+wholeGH200+" -l walltime=12:00:00").array(12),
	brief(3, "test", 3, "-q gpu_devel@pbs05a -l select=1"+wholeGH200+" -l walltime=1:00:00"),
}

const (
	rome    = ":gpu_type=RTX6000:cpu_type=rome"
	skylake = ":gpu_type=RTX6000:cpu_type=skylake"
)

var imperialCrowd = []habit{
	busy(4, "pretrain", 40, "-l select=1:ncpus=64:mem=480gb:ngpus=8"+rome+" -l walltime=48:00:00"),
	busy(10, "les", 20, "-l select=1:ncpus=32:mem=192gb:ngpus=4"+rome+" -l walltime=24:00:00"),
	busy(1, "assemble", 30, "-l select=1:ncpus=256:mem=900gb:ngpus=2"+rome+" -l walltime=36:00:00"),
	busy(2, "sweep", 11, "-l select=1:ncpus=8:mem=48gb:ngpus=1"+rome+" -l walltime=12:00:00").array(10),
	busy(18, "dock", 20, "-l select=1:ncpus=8:mem=48gb:ngpus=2"+skylake+" -l walltime=24:00:00"),
	busy(32, "infer", 10, "-l select=1:ncpus=4:mem=24gb:ngpus=1"+skylake+" -l walltime=12:00:00"),
	stuck(held, "restart", "-l select=1:ncpus=16:mem=96gb:ngpus=4"+rome+" -l walltime=24:00:00"),
	stuck(hopeless, "scaleup", "-l select=1:ncpus=32:mem=192gb:ngpus=16:gpu_type=RTX6000 -l walltime=24:00:00"),
}

const cascade = "--partition=gpu-cascade --qos=gpu "

var cirrusCrowd = []habit{
	busy(3, "channel", 22, cascade+"--nodes=4 --exclusive --gres=gpu:4 --time=24:00:00"),
	busy(3, "anneal", 90, "--partition=gpu-cascade --qos=long --nodes=2 --exclusive --gres=gpu:4 --time=5-00:00:00"),
	busy(16, "relax", 10, cascade+"--nodes=1 --exclusive --gres=gpu:4 --time=12:00:00"),
	busy(2, "notebook", 7, cascade+"--nodes=1 --exclusive --gres=gpu:1 --time=8:00:00"),
	busy(6, "dock", 10, cascade+"--gres=gpu:2 --time=12:00:00"),
	busy(14, "infer", 7, cascade+"--gres=gpu:1 --time=8:00:00"),
	busy(1, "sweep", 7, cascade+"--gres=gpu:1 --time=8:00:00").array(8),
	brief(3, "test", 2, "--partition=gpu-skylake --qos=short --gres=gpu:1 --time=0:20:00"),
	stuck(held, "restart", cascade+"--gres=gpu:2 --time=12:00:00"),
	stuck(hopeless, "marathon", cascade+"--gres=gpu:2 --time=7-00:00:00"),
}

var scienceClusterCrowd = []habit{
	busy(2, "pretrain", 40, "--qos=medium --nodes=1 --gpus=H200:4 --cpus-per-task=32 --mem=600G --time=48:00:00"),
	busy(5, "distil", 20, "--nodes=1 --gpus=H200:2 --cpus-per-task=16 --mem=256G --time=24:00:00"),
	busy(9, "finetune", 20, "--nodes=1 --gpus=H100:2 --cpus-per-task=16 --mem=256G --time=24:00:00"),
	busy(1, "assemble", 22, "--nodes=1 --gpus=A100:2 --cpus-per-task=96 --mem=900G --time=24:00:00").leavingIdle(2),
	busy(6, "les", 11, "--nodes=1 --gpus=A100:4 --cpus-per-task=32 --mem=400G --time=12:00:00"),
	busy(12, "dock", 7, "--gpus=A100:1 --cpus-per-task=8 --mem=64G --time=8:00:00"),
	busy(1, "sweep", 7, "--gpus=L4:1 --cpus-per-task=8 --mem=32G --time=8:00:00").array(8),
	busy(4, "infer", 4, "--partition=lowprio --gpus=L4:1 --cpus-per-task=4 --mem=16G --time=4:00:00"),
	busy(12, "align", 11, "--constraint=AMD --cpus-per-task=32 --mem=96G --time=12:00:00"),
	busy(6, "mesh", 20, "--constraint=INTEL --cpus-per-task=64 --mem=200G --time=24:00:00"),
	stuck(held, "restart", "--nodes=1 --gpus=A100:2 --cpus-per-task=16 --mem=128G --time=12:00:00"),
}

var awsPCSCrowd = []habit{
	busy(1, "foundation", 44, "--nodes=14 --exclusive --gpus-per-node=4 --time=48:00:00"),
	busy(4, "finetune", 11, "--nodes=4 --exclusive --gpus-per-node=4 --time=12:00:00"),
	busy(6, "evaluate", 5, "--nodes=1 --exclusive --gpus-per-node=4 --time=6:00:00"),
	busy(1, "notebook", 7, "--nodes=1 --exclusive --gpus-per-node=1 --time=8:00:00"),
	busy(1, "sweep", 5, "--nodes=1 --exclusive --gpus-per-node=4 --time=6:00:00").array(3),
	stuck(held, "restart", "--nodes=4 --exclusive --gpus-per-node=4 --time=12:00:00"),
}
