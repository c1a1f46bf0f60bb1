-- A run's shards or MPS shares, as in "shard=8" or "shard:a100=8".
ALTER TABLE runs ADD COLUMN asked_shares text NOT NULL DEFAULT '', ADD COLUMN shares text NOT NULL DEFAULT '';

-- What a run held in whole cards, to 19 places. It is null where that is held_gpus, as it is for every run so far,
-- so the totals that are stored stay the sums of their runs.
ALTER TABLE runs ADD COLUMN held_cards numeric;
ALTER TABLE daily_totals ALTER COLUMN gpu_seconds TYPE numeric;
