package demo

import (
	"time"

	"gpuportal/internal/access"
	"gpuportal/internal/account"
	"gpuportal/internal/job"
	"gpuportal/internal/scheduler/sample"
)

var stories = []story{cabeus, imperial, cirrus, scienceCluster, awsPCS}

var (
	demoPI   = member{user: account.DemoPI, role: access.PI}
	demoUser = member{user: account.DemoUser, role: access.Member}
)

const (
	a100  = "-q gpu_normal@pbspl4 -l select="
	gh200 = "-q gpu_normal@pbs05a -l select="
)

var cabeus = story{
	site: "cabeus", crowd: cabeusCrowd, crowdCodes: [...]string{"s2041", "s2187", "s2305"},
	// That is less than any three months, so the first month of each project's year is never measured.
	gpuSource: sample.AltairHook, measuredFor: 88 * job.Day,
	projects: []project{{
		code: "s1001", title: "Sample climate emulator", pace: 155,
		justification: "This is a sample request. At the present pace the award runs out months early, and the ensemble is still to be trained.",
		members: []member{
			demoPI,
			{user: account.DemoUser, role: access.Member, cap: 70_000},
			{user: "user002", role: access.Manager},
			{user: "user004", role: access.Member},
			{user: "user011", role: access.Member},
			{user: "user007", role: access.Member, leftDaysAgo: 55},
		},
		habits: []habit{
			{
				user: "user004", name: "finetune", every: 24 * time.Hour, failing: 6, overrunning: 3,
				options: a100 + "1:ncpus=8:ngpus=1:mem=64gb:model=mil_a100 -l place=exclhost -l walltime=4:00:00",
			},
			{
				user: "user011", name: "downscale", every: 30 * time.Hour, failing: 6, waste: waste{idleGPUs: 1, cores: 10},
				options: a100 + "2:ncpus=24:ngpus=1:mem=96gb:model=mil_a100 -l place=scatter:excl -l walltime=4:00:00",
			},
			{
				user: "user002", name: "train", every: 24 * time.Hour, failing: 6, overrunning: 6,
				options: a100 + "2:ncpus=64:ngpus=4:mem=480gb:model=mil_a100 -l place=scatter:excl -l walltime=6:00:00",
			},
			{
				user: "user007", name: "hindcast", every: 24 * time.Hour, failing: 8, stoppedDaysAgo: 56, waste: waste{idleGPUs: 1},
				options: a100 + "1:ncpus=32:ngpus=2:mem=200gb:model=mil_a100 -l walltime=4:00:00",
			},
			{
				user: account.DemoUser, name: "evaluate", every: 12 * time.Hour, failing: 5, savedAs: "Sample evaluation",
				waste:   waste{idleGPUs: 1, cores: 12, memory: 15},
				options: a100 + "1:ncpus=16:ngpus=2:mem=100gb:model=mil_a100 -l walltime=3:00:00",
			},
			{
				user: account.DemoUser, name: "debug", every: 36 * time.Hour, failing: 10, overrunning: 15, outgrowing: 20,
				options: "-q gpu_devel@pbspl4 -l select=1:ncpus=4:ngpus=1:mem=32gb:model=mil_a100 -l place=exclhost -l walltime=1:00:00",
			},
			{
				user: account.DemoUser, name: "spinup", rhythm: chained, every: 6 * time.Hour, waste: waste{memory: 20},
				options: a100 + "1:ncpus=16:ngpus=1:mem=100gb:model=mil_a100 -l walltime=16:00:00",
			},
			{
				user: account.DemoUser, name: "bigmem", rhythm: hopeless, every: 48 * time.Hour,
				options: a100 + "1:ncpus=64:ngpus=4:mem=600gb:model=mil_a100 -l walltime=4:00:00",
			},
			// This one asks for far more time than it takes, and waits the longer for it.
			{
				user: account.DemoUser, name: "scaling", rhythm: backToBack, every: 3 * time.Minute,
				options: a100 + "3" + wholeA100 + " -l walltime=12:00:00",
			},
			{
				user: account.DemoPI, name: "ensemble", every: 24 * time.Hour, overrunning: 5, savedAs: "Sample ensemble member",
				options: gh200 + "1:ncpus=72:ngpus=1:mem=400gb:model=gh200 -l walltime=8:00:00",
			},
			{
				user: "user019", name: "borrowed", every: 10 * 24 * time.Hour,
				options: a100 + "1:ncpus=16:ngpus=1:mem=64gb:model=mil_a100 -l walltime=2:00:00",
			},
			{
				user: earlierName, name: "regrid", every: 96 * time.Hour, stoppedDaysAgo: renamedDaysAgo + 2,
				options: a100 + "1:ncpus=16:ngpus=1:mem=64gb:model=mil_a100 -l walltime=2:00:00",
			},
		},
	}, {
		code: "s1002", title: "Sample wing flutter study", pace: 35,
		members: []member{demoPI, {user: "user003", role: access.Member}},
		habits: []habit{{
			user: "user003", name: "flutter", every: 36 * time.Hour, failing: 5, waste: waste{idleGPUs: 1, cores: 5, memory: 10},
			options: a100 + "1:ncpus=64:ngpus=4:mem=480gb:model=mil_a100 -l walltime=3:00:00",
		}},
	}, {
		code: "s1003", title: "Sample exoplanet search", pace: 85,
		members: []member{{user: "user021", role: access.PI}, {user: "user022", role: access.Member}},
		habits: []habit{{
			user: "user022", name: "transits", every: 24 * time.Hour, failing: 5, overrunning: 2,
			options: "-q gpu_long@pbs05a -l select=2:ncpus=72:ngpus=1:mem=400gb:model=gh200 -l place=scatter -l walltime=10:00:00",
		}},
	}},
	strays: []project{{code: "s1099", habits: []habit{{
		user: "user030", name: "trial", every: 7 * 24 * time.Hour, failing: 20,
		options: a100 + "1:ncpus=16:ngpus=1:mem=64gb:model=mil_a100 -l walltime=2:00:00",
	}}}},
}

var imperial = story{site: "imperial", gpuSource: sample.AltairHook, crowd: imperialCrowd, crowdCodes: namedCodes, projects: []project{{
	code: "imaging", title: "Sample medical imaging", pace: 70, daysLeft: 20,
	members: []member{demoPI, demoUser, {user: "user041", role: access.Member}},
	habits: []habit{
		{
			user: "user041", name: "segment", every: 36 * time.Hour, failing: 8, overrunning: 5, waste: waste{idleGPUs: 1},
			options: "-l select=1:ncpus=16:mem=96gb:ngpus=4:gpu_type=RTX6000 -l walltime=24:00:00",
		},
		{
			user: account.DemoUser, name: "register", every: 48 * time.Hour, failing: 8, savedAs: "Sample registration",
			options: "-l select=1:ncpus=4:mem=24gb:ngpus=1:gpu_type=RTX6000 -l walltime=8:00:00",
		},
		// There are two, so that one has nearly always been measured and idle for long enough to raise an alert.
		{
			user: account.DemoUser, name: "denoise", rhythm: chained, every: 46 * time.Hour, waste: waste{idleGPUs: 1},
			options: "-l select=1:ncpus=8:mem=48gb:ngpus=2:gpu_type=RTX6000 -l walltime=48:00:00",
		},
		{
			user: account.DemoUser, name: "viewer", rhythm: chained, every: 34 * time.Hour, waste: waste{idleGPUs: 1},
			options: "-l select=1:ncpus=4:mem=24gb:ngpus=1:gpu_type=RTX6000 -l walltime=36:00:00",
		},
	},
}}}

var cirrus = story{site: "cirrus", gpuSource: sample.SlurmPeaks, crowd: cirrusCrowd, crowdCodes: [...]string{"ec204", "ec317", "ec422"}, projects: []project{{
	code: "tc101", title: "Sample molecular dynamics", pace: 85,
	members: []member{demoPI, demoUser, {user: "user051", role: access.Member}},
	habits: []habit{
		{
			user: "user051", name: "production", every: 36 * time.Hour, failing: 5, overrunning: 8,
			options: "--partition=gpu-cascade --qos=gpu --nodes=2 --exclusive --gres=gpu:4 --time=12:00:00",
		},
		{
			user: account.DemoUser, name: "equilibrate", every: 24 * time.Hour, failing: 10, savedAs: "Sample equilibration",
			options: "--partition=gpu-cascade --qos=gpu --gres=gpu:1 --time=6:00:00",
		},
		// Slurm's few polls of so brief a job see no use of its GPUs.
		{
			user: account.DemoUser, name: "scaling", rhythm: backToBack, every: 3 * time.Minute, waste: waste{idleGPUs: 4},
			options: "--partition=gpu-cascade --qos=gpu --nodes=1 --exclusive --gres=gpu:4 --time=12:00:00",
		},
	},
}}}

var scienceCluster = story{site: "sciencecluster", gpuSource: sample.Jobstats, crowd: scienceClusterCrowd, crowdCodes: namedCodes, projects: []project{{
	code: "genomics", title: "Sample genome annotation", pace: 80,
	members: []member{demoPI, demoUser, {user: "user061", role: access.Member}},
	habits: []habit{
		{
			user: "user061", name: "fold", every: 24 * time.Hour, failing: 6, overrunning: 4, waste: waste{idleGPUs: 1},
			options: "--nodes=1 --gpus=A100:2 --cpus-per-task=16 --mem=128G --time=10:00:00",
		},
		{user: "user061", name: "align", every: 24 * time.Hour, failing: 4, outgrowing: 10, options: "--cpus-per-task=32 --mem=96G --time=4:00:00"},
		{
			user: account.DemoUser, name: "basecall", every: 36 * time.Hour, failing: 8, waste: waste{cores: 20, memory: 15},
			options: "--partition=lowprio --gpus=L4:1 --cpus-per-task=4 --mem=16G --time=3:00:00",
		},
	},
}}}

var awsPCS = story{site: "aws-pcs", withoutUse: true, crowd: awsPCSCrowd, crowdCodes: namedCodes, projects: []project{{
	code: "llm", title: "Sample language model", pace: 85, offer: "u-p6e-gb200x36",
	members: []member{demoPI, {user: "user071", role: access.Member}},
	habits: []habit{{
		user: "user071", name: "pretrain", every: 24 * time.Hour, failing: 8, overrunning: 4,
		options: "--nodes=4 --exclusive --gpus-per-node=4 --time=20:00:00",
	}},
}}}
