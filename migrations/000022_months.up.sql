-- One row for each time that a month was closed. It stays when the month is reopened.
CREATE TABLE closings (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id       text NOT NULL REFERENCES sites,
    month         date NOT NULL CHECK (extract(day FROM month) = 1),
    closed_at     timestamptz NOT NULL,
    closed_by     text NOT NULL,
    -- The site's revision, whose prices in money the month keeps, and what the checklist said.
    revision      integer NOT NULL,
    checklist     jsonb NOT NULL,
    reopened_at   timestamptz,
    reopened_by   text NOT NULL DEFAULT '',
    reopen_reason text NOT NULL DEFAULT '',
    CHECK ((reopened_at IS NULL) = (reopen_reason = ''))
);
CREATE UNIQUE INDEX ON closings (site_id, month) WHERE reopened_at IS NULL;

-- The site's export as it was at closing. Its files are kept too, so no later release or library can change their bytes.
CREATE TABLE closed_exports (
    closing_id bigint NOT NULL REFERENCES closings,
    grouping   text NOT NULL CHECK (grouping IN ('project', 'member')),
    lines      jsonb NOT NULL,
    csv        bytea NOT NULL,
    xlsx       bytea NOT NULL,
    PRIMARY KEY (closing_id, grouping)
);

-- A document is all of a statement but its job lines, which are in booked_runs.
CREATE TABLE statements (
    site_id    text NOT NULL REFERENCES sites,
    number     integer NOT NULL CHECK (number > 0),
    closing_id bigint NOT NULL REFERENCES closings,
    project_id bigint NOT NULL REFERENCES projects,
    document   jsonb NOT NULL,
    PRIMARY KEY (site_id, number),
    UNIQUE (closing_id, project_id)
);
CREATE INDEX ON statements (project_id);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON closed_exports
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_to_awards();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON statements
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_to_awards();

-- The day on which a closed month took each end of an award entry, which holds even if its period is moved.
CREATE TABLE booked_entries (
    entry_id   bigint NOT NULL REFERENCES award_entries,
    period_id  bigint NOT NULL REFERENCES award_periods,
    closing_id bigint NOT NULL REFERENCES closings,
    booked_day date NOT NULL,
    PRIMARY KEY (entry_id, period_id)
);

CREATE INDEX booked_runs_in_order ON booked_runs (project_id, booked_day, ended_at, id);

-- The ledger by the day on which it was booked: the present totals, with each late line moved from its run's day to its own.
-- An account is a project or, where project_id is null, a code. The kind is empty for what was booked on its own day.
CREATE VIEW booked_totals AS
SELECT t.site_id, t.day AS booked_day, t.day, ''::text AS kind, p.id AS project_id, t.project_code, t.user_name, t.unit,
    t.runs, t.gpu_seconds, t.amount
FROM daily_totals t LEFT JOIN projects p ON p.site_id = t.site_id COLLATE "default" AND p.code = t.project_code
UNION ALL
SELECT site_id, day, day, '', project_id, project_code, user_name, unit, -runs, -gpu_seconds, -amount FROM booked_runs WHERE booked_day > day
UNION ALL
SELECT site_id, booked_day, day, kind, project_id, project_code, user_name, unit, runs, gpu_seconds, amount FROM booked_runs WHERE booked_day > day;

-- Each run as a statement lists it. Closing copies these into booked_runs.
CREATE VIEW run_lines AS
SELECT id, site_id, day, project_code, user_name, unit, drawn(runs)::numeric AS amount, job_id, name, queue, model, started_at, ended_at, seconds, ending,
    CASE WHEN held_gpus IS NOT NULL THEN coalesce(held_cards, held_gpus) END::numeric AS cards,
    coalesce(phased_gpu_seconds, coalesce(held_cards, held_gpus, 0) * seconds)::numeric AS gpu_seconds,
    CASE
        WHEN prepaid THEN 'inside a prepaid block; its price is ' || trim_scale(amount)
        WHEN refunded > 0 THEN 'its price is ' || trim_scale(amount) || ', of which ' || trim_scale(refunded) || ' was refunded'
        ELSE reason
    END::text AS note
FROM runs;

-- A run inside a prepaid block has a price and draws nothing, so it adds nothing to a correction's total.
ALTER TABLE run_corrections DISABLE TRIGGER append_only,
    ADD COLUMN old_prepaid boolean NOT NULL DEFAULT false, ADD COLUMN prepaid boolean NOT NULL DEFAULT false;
UPDATE run_corrections c SET old_prepaid = true, prepaid = true FROM runs r WHERE r.id = c.run_id AND r.prepaid;
ALTER TABLE run_corrections ENABLE TRIGGER append_only;
