-- name: SumUnfundedStretches :many
-- A gap follows each period, and one comes before them all. Only the totals inside the gaps are read.
SELECT sqlc.embed(p), gap.number::bigint AS gap, used.unit::text, used.runs::bigint, used.amount::numeric,
    used.first_day::date, used.last_day::date
FROM projects p
CROSS JOIN LATERAL (
    SELECT 0 AS number, '-infinity'::date AS after_day
    UNION ALL
    SELECT a.id, a.last_day FROM award_periods a WHERE a.project_id = p.id
) gap
CROSS JOIN LATERAL (
    SELECT t.unit, sum(t.runs) AS runs, sum(t.amount) AS amount, min(t.day) AS first_day, max(t.day) AS last_day
    FROM daily_totals t
    WHERE t.site_id = p.site_id COLLATE "C" AND t.project_code = p.code
        AND t.day >= greatest(gap.after_day + 1, @first_day::date)
        AND t.day <= least(@last_day::date, 'infinity',
            (SELECT min(a.first_day) - 1 FROM award_periods a WHERE a.project_id = p.id AND a.first_day > gap.after_day))
    GROUP BY t.unit
) used
WHERE p.site_id = @site_id
ORDER BY p.code, gap.after_day, used.unit;
