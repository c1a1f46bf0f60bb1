-- The GPU time for which a mean over time was recorded, the part of it whose mean was zero, and all of it weighted by its means.
-- unused_amount paid for GPUs that were asked for and sat idle. It never overlaps idle_amount, which is for those not asked for.
ALTER TABLE runs
    ADD COLUMN measured_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN idle_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN busy_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN unused_amount numeric NOT NULL DEFAULT 0;

ALTER TABLE daily_totals
    ADD COLUMN measured_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN idle_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN busy_gpu_seconds bigint NOT NULL DEFAULT 0,
    ADD COLUMN unused_amount numeric NOT NULL DEFAULT 0;

-- Few runs have any, so a list of them would otherwise read all the others.
CREATE INDEX runs_with_idle_gpus ON runs (site_id, project_code, day, ended_at, id) WHERE idle_gpu_seconds > 0;
