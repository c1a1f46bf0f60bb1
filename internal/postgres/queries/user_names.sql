-- name: GiveUserName :one
INSERT INTO scheduler_users (person_id, site_id, user_name, given_on) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: EndUserName :exec
UPDATE scheduler_users SET ended_on = $3 WHERE person_id = $1 AND site_id = $2 AND ended_on IS NULL;

-- name: DeleteUserName :many
DELETE FROM scheduler_users WHERE person_id = $1 AND site_id = $2 AND user_name = $3 RETURNING id;

-- name: DateUserName :exec
-- DateUserName works out whose each day of a name is. Its first holder has all the days before, and one who gets it back has
-- those in between. A day on which it passed from one person to another is neither's, since it may hold runs of both.
WITH spells AS (
    SELECT u.id, u.person_id, u.given_on, u.ended_on, (
        SELECT min(later.given_on) FROM scheduler_users later
        WHERE later.site_id = u.site_id AND later.user_name = u.user_name AND later.id > u.id AND later.person_id <> u.person_id
    ) AS taken_on
    FROM scheduler_users u WHERE u.site_id = @site_id AND u.user_name = @user_name
), ordered AS (
    SELECT id, person_id, given_on, ended_on, taken_on, lag(person_id) OVER (ORDER BY id) AS earlier_holder,
        1 + max(least(ended_on, taken_on)) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS free_from
    FROM spells
)
UPDATE scheduler_users
SET first_day = CASE WHEN o.earlier_holder <> o.person_id THEN greatest(o.given_on, o.free_from) ELSE o.free_from END,
    last_day = least(o.ended_on, o.taken_on - 1)
FROM ordered o WHERE o.id = scheduler_users.id;

-- name: PassOnMemberships :exec
-- PassOnMemberships hands the memberships and caps that a name brought to one person, or to nobody yet, to the first holder from some spell on.
WITH heir AS (
    SELECT u.person_id FROM scheduler_users u
    WHERE u.site_id = @site_id::text AND u.user_name = @user_name::text AND u.id >= @from_spell::bigint ORDER BY u.id LIMIT 1
), caps AS (
    UPDATE spending_caps c SET person_id = (SELECT heir.person_id FROM heir)
    WHERE c.user_name = @user_name::text AND coalesce(c.person_id, 0) = @from_person::bigint
        AND c.project_id IN (SELECT p.id FROM projects p WHERE p.site_id = @site_id::text)
)
UPDATE project_members m SET person_id = (SELECT heir.person_id FROM heir)
WHERE m.user_name = @user_name::text AND coalesce(m.person_id, 0) = @from_person::bigint
    AND m.project_id IN (SELECT p.id FROM projects p WHERE p.site_id = @site_id::text);

-- name: HolderOfUserName :one
-- HolderOfUserName finds who had a name on a day or, failing that, who had it last.
SELECT person_id FROM user_name_holders WHERE site_id = @site_id AND user_name = @user_name
ORDER BY (days @> @day::date) IS TRUE DESC, id DESC
LIMIT 1;

-- name: ListDaysOfUser :many
-- ListDaysOfUser gives the names and days of the runs that are counted under a user. A name that nobody has now stands for all its days.
WITH holder AS (
    SELECT u.person_id FROM scheduler_users u WHERE u.site_id = @site_id::text AND u.user_name = @known_as::text AND u.ended_on IS NULL
)
SELECT u.user_name::text AS user_name, u.first_day, u.last_day FROM scheduler_users u
WHERE u.site_id = @site_id::text AND u.person_id = (SELECT holder.person_id FROM holder)
UNION ALL
-- Only a label has a space.
SELECT f.user_name, lower(f.days), upper(f.days) - 1 FROM former_user_names f
WHERE strpos(@known_as::text, ' ') > 0 AND f.site_id = @site_id::text AND f.known_as = @known_as::text AND NOT isempty(f.days)
UNION ALL
SELECT @known_as::text, NULL, NULL WHERE NOT EXISTS (SELECT FROM holder);

-- name: GetHolderOfUserName :one
-- A name that nobody holds may have had a holder. Its runs are then the caller's only from the day after.
SELECT coalesce(who.id, 0)::bigint AS person_id, who.held_names, coalesce(free.known_as, @user_name::text)::text AS known_as, lower(free.days)::date AS free_from
FROM (SELECT) one
LEFT JOIN scheduler_users u ON u.site_id = @site_id::text AND u.user_name = @user_name::text AND u.ended_on IS NULL
LEFT JOIN person_details who ON who.id = u.person_id
LEFT JOIN former_user_names free ON free.site_id = @site_id::text AND free.user_name = @user_name::text AND upper_inf(free.days);
