.PHONY: test-slurm bench-slurm

SLURM_LAB = go test -tags slurm -exec '$(CURDIR)/scripts/slurm-isolate' -count=1 -timeout 30m ./internal/slurmlab

test-slurm: ## Compare estimates with a real Slurm (Debian or Ubuntu; needs root or sudo)
	@scripts/ensure-installed slurm
	$(SLURM_LAB) -v $(TESTFLAGS)

bench-slurm: build ## Time portal estimate and the submit filter beside a bare sbatch
	@scripts/ensure-installed slurm
	$(SLURM_LAB) -run '^$$' -bench . -benchtime 200x -portal '$(CURDIR)/bin/portal'
