-- name: SumCorrections :many
SELECT r.correction_id, r.old_unit, r.unit, count(*) AS runs,
    coalesce(sum(r.old_amount) FILTER (WHERE NOT r.old_prepaid), 0)::numeric AS old_amount,
    coalesce(sum(r.amount) FILTER (WHERE NOT r.prepaid), 0)::numeric AS amount
FROM run_corrections r JOIN corrections c ON c.id = r.correction_id
WHERE c.site_id = @site_id AND r.correction_id = ANY(@ids::bigint[])
GROUP BY 1, 2, 3;
