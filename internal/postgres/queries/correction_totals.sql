-- name: SumCorrections :many
SELECT r.correction_id, r.old_unit, r.unit, count(*) AS runs, sum(r.old_amount)::numeric AS old_amount, sum(r.amount)::numeric AS amount
FROM run_corrections r JOIN corrections c ON c.id = r.correction_id
WHERE c.site_id = @site_id AND r.correction_id = ANY(@ids::bigint[])
GROUP BY 1, 2, 3;
