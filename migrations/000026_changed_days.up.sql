-- The days, in UTC, on which some run waited or ran. Whoever keeps figures of a day in memory learns here that they are stale.
CREATE TABLE changed_days (
    site_id  text COLLATE "C" NOT NULL,
    day      date NOT NULL,
    -- It rises whenever such a run is added, changed or removed.
    changes  bigint NOT NULL,
    -- No such run has a later runs.day, so a search for them can stop there.
    last_end date NOT NULL,
    PRIMARY KEY (site_id, day)
);

INSERT INTO changed_days (site_id, day, changes, last_end)
SELECT site_id, last_day - back, 1, max(day)
FROM (
    SELECT DISTINCT site_id, day, (least(submitted_at, started_at) AT TIME ZONE 'UTC')::date AS first_day, (ended_at AT TIME ZONE 'UTC')::date AS last_day
    FROM runs
) stretches, generate_series(0, least(last_day - first_day, 3650)) AS back
GROUP BY 1, 2;
