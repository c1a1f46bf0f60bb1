-- name: SetProjectReferences :exec
UPDATE projects SET cost_centre = $2, grant_reference = $3 WHERE id = $1;
