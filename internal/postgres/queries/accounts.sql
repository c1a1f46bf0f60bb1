-- name: LockPeople :exec
SELECT pg_advisory_xact_lock('people'::regclass::oid::bigint);

-- name: PersonByID :one
SELECT * FROM person_details WHERE id = $1;

-- name: PersonByLogin :one
SELECT * FROM person_details WHERE login = $1;

-- name: PersonByEmail :one
SELECT * FROM person_details WHERE email <> '' AND lower(email) = lower(@email);

-- name: PersonBySchedulerUser :one
SELECT * FROM person_details
WHERE person_details.id = (SELECT person_id FROM scheduler_users WHERE site_id = $1 AND user_name = $2 AND ended_on IS NULL);

-- name: PersonByIdentity :one
SELECT * FROM person_details
WHERE person_details.id = (SELECT p.id FROM people p WHERE oidc_issuer = @issuer::text AND oidc_subject = @subject::text);

-- name: ListPeople :many
SELECT * FROM person_details
WHERE login > @after
    AND (@search::text = '' OR strpos(lower(concat_ws(' ', login COLLATE "default", name, email, array_to_string(user_names, ' ') COLLATE "default")), lower(@search)) > 0)
    AND (@site_id::text = '' OR @site_id = ANY(user_sites))
    AND (@admins_of::text = '' OR NOT disabled AND (portal_admin OR @admins_of = ANY(admin_sites)))
ORDER BY login
LIMIT nullif(@most::integer, 0);

-- name: InsertPerson :one
INSERT INTO people (login, name, email, added_by, added_at)
VALUES (@login, @name, @email, nullif(@added_by::bigint, 0), @added_at)
RETURNING id;

-- name: SetPersonDetails :exec
UPDATE people SET name = $2, email = $3 WHERE id = $1;

-- name: SetPersonDisabled :exec
UPDATE people SET disabled = $2 WHERE id = $1;

-- name: SetPortalAdmin :exec
UPDATE people SET portal_admin = $2 WHERE id = $1;

-- name: SetPersonIdentity :exec
UPDATE people SET oidc_issuer = @issuer::text, oidc_subject = @subject::text, password_hash = '' WHERE id = @id;

-- name: SetPasswordHash :exec
UPDATE people SET password_hash = $2 WHERE id = $1;

-- name: PasswordHash :one
SELECT password_hash FROM people WHERE id = $1;

-- name: OtherPortalAdminCanSignIn :one
SELECT EXISTS (
    SELECT FROM people
    WHERE id <> $1 AND portal_admin AND NOT disabled AND (password_hash <> '' OR oidc_subject IS NOT NULL)
);

-- name: AddSiteAdmin :exec
INSERT INTO site_admins (person_id, site_id) VALUES ($1, $2);

-- name: RemoveSiteAdmin :exec
DELETE FROM site_admins WHERE person_id = $1 AND site_id = $2;

-- name: AddSiteFinance :exec
INSERT INTO site_finance (person_id, site_id) VALUES ($1, $2);

-- name: RemoveSiteFinance :exec
DELETE FROM site_finance WHERE person_id = $1 AND site_id = $2;

-- name: SitesOfPerson :many
SELECT u.site_id FROM scheduler_users u WHERE u.person_id = @person_id::bigint
UNION
SELECT f.site_id FROM site_finance f WHERE f.person_id = @person_id::bigint
UNION
SELECT p.site_id FROM project_members m JOIN projects p ON p.id = m.project_id WHERE m.person_id = @person_id::bigint;

-- name: KnownSiteIDs :many
SELECT id FROM sites ORDER BY id;

-- name: InsertSession :exec
WITH marked AS (UPDATE people SET signed_in_at = @started_at::timestamptz WHERE people.id = @person_id)
INSERT INTO sessions (secret_hash, person_id, address, browser, started_at, seen_at, expires_at)
VALUES (@secret_hash, @person_id, @address, @browser, @started_at, @started_at, @expires_at);

-- name: SessionBySecret :one
SELECT sqlc.embed(sessions), sqlc.embed(person_details), people.typist_id
FROM sessions JOIN person_details ON person_details.id = sessions.person_id JOIN people ON people.id = sessions.person_id
WHERE secret_hash = $1 AND expires_at > @now AND NOT people.disabled;

-- name: MarkSessionSeen :exec
UPDATE sessions SET seen_at = $2 WHERE id = $1;

-- name: ListSessions :many
SELECT * FROM sessions WHERE person_id = $1 AND expires_at > @now ORDER BY seen_at DESC, id DESC;

-- name: DeleteSessionBySecret :exec
DELETE FROM sessions WHERE secret_hash = $1;

-- name: DeleteSession :execrows
DELETE FROM sessions WHERE id = $1 AND person_id = $2;

-- name: DeleteSessionsExcept :exec
DELETE FROM sessions WHERE person_id = $1 AND id <> @kept;

-- name: DeleteExpiredSessions :exec
DELETE FROM sessions WHERE id IN (SELECT s.id FROM sessions s WHERE s.expires_at <= $1 FOR UPDATE SKIP LOCKED);

-- name: InsertPasswordLink :exec
INSERT INTO password_links (secret_hash, person_id, by_site_admin, expires_at) VALUES ($1, $2, $3, $4);

-- name: PersonByPasswordLink :one
SELECT * FROM person_details
WHERE NOT disabled AND person_details.id = (SELECT person_id FROM password_links WHERE secret_hash = $1 AND expires_at > @now);

-- name: DeletePasswordLinks :exec
DELETE FROM password_links WHERE person_id = $1;

-- name: DeleteSiteAdminsLinks :exec
DELETE FROM password_links WHERE person_id = $1 AND by_site_admin;

-- name: InsertToken :exec
INSERT INTO api_tokens (secret_hash, name, person_id, site_id, scopes, created_at, expires_at)
VALUES (@secret_hash, @name, nullif(@person_id::bigint, 0), nullif(@site_id::text, ''), @scopes, @created_at, @expires_at);

-- name: TokenBySecret :one
SELECT * FROM api_tokens WHERE secret_hash = $1 AND expires_at > @now;

-- name: TokenByID :one
SELECT * FROM api_tokens WHERE id = $1;

-- name: ListTokens :many
SELECT * FROM api_tokens WHERE coalesce(person_id, 0) = @person_id::bigint ORDER BY id DESC;

-- name: MarkTokenUsed :exec
UPDATE api_tokens SET used_at = @used_at::timestamptz WHERE id = @id;

-- name: DeleteToken :exec
DELETE FROM api_tokens WHERE id = $1;

-- name: DeleteTokensOf :exec
DELETE FROM api_tokens WHERE person_id = @person_id::bigint;

-- name: DeleteEndedThrottles :exec
DELETE FROM throttles WHERE (action, login_hash, address) IN (
    SELECT t.action, t.login_hash, t.address FROM throttles t WHERE t.ends_at <= $1 FOR UPDATE SKIP LOCKED
);

-- name: CountAttempt :one
INSERT INTO throttles (action, login_hash, address, attempts, ends_at) VALUES ($1, $2, $3, 1, $4)
ON CONFLICT (action, login_hash, address) DO UPDATE SET attempts = throttles.attempts + 1
RETURNING attempts, ends_at;

-- name: UncountAttempt :exec
UPDATE throttles SET attempts = attempts - 1 WHERE action = $1 AND login_hash = '' AND address = $2 AND attempts > 0;

-- name: DeleteThrottlesOf :exec
DELETE FROM throttles WHERE action = $1 AND login_hash = $2;

-- name: ClaimInstallation :exec
INSERT INTO installation (demo)
SELECT @demo::boolean AND NOT (
    EXISTS (SELECT FROM people) OR EXISTS (SELECT FROM audit_events) OR EXISTS (SELECT FROM runs)
    OR EXISTS (SELECT FROM site_revisions WHERE NOT built_in)
)
ON CONFLICT DO NOTHING;

-- name: InstallationIsDemo :one
SELECT EXISTS (SELECT FROM installation WHERE demo);

-- name: IssuerOfPerson :one
SELECT coalesce(oidc_issuer, '')::text FROM people WHERE id = $1;
