-- name: DeleteExpiredForms :exec
WITH kept AS (DELETE FROM kept_forms WHERE kept_forms.expires_at <= @now)
DELETE FROM sent_forms WHERE sent_forms.expires_at <= @now AND lease_until <= now();

-- It gives no row while another request has the turn.
-- name: TakeFormTurn :one
INSERT INTO sent_forms (key_hash, holder, lease_until, expires_at)
VALUES (@key_hash, @holder, now() + @lease::interval, @now)
ON CONFLICT (key_hash) DO UPDATE SET holder = excluded.holder, lease_until = excluded.lease_until
WHERE sent_forms.lease_until <= now()
RETURNING answer;

-- name: SetFormLease :exec
UPDATE sent_forms SET lease_until = now() + @lease::interval WHERE key_hash = @key_hash AND holder = @holder;

-- name: SetFormAnswer :exec
UPDATE sent_forms SET answer = @answer, expires_at = @expires_at WHERE key_hash = @key_hash AND holder = @holder;

-- name: PersonOfTypist :one
SELECT id FROM people WHERE typist_id = $1 AND NOT disabled;

-- name: KeepForm :exec
INSERT INTO kept_forms (id, person_id, typing, expires_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (id) DO UPDATE SET typing = excluded.typing, expires_at = excluded.expires_at;

-- name: DeleteOldestKeptForms :exec
DELETE FROM kept_forms WHERE id IN (
    SELECT k.id FROM kept_forms k WHERE k.person_id = @person_id ORDER BY k.id = @newest DESC, k.expires_at DESC OFFSET @most
);

-- name: KeptForm :one
SELECT typing FROM kept_forms WHERE id = $1 AND person_id = $2 AND expires_at > @now;

-- name: DeleteKeptForm :exec
DELETE FROM kept_forms WHERE id = $1;
