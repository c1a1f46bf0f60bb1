-- name: TableExists :one
SELECT (to_regclass(sqlc.arg(name)::text) IS NOT NULL)::boolean;
