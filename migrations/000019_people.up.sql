-- Those who see all of a site's spend, and change nothing.
CREATE TABLE site_finance (
    person_id bigint NOT NULL REFERENCES people,
    site_id   text NOT NULL REFERENCES sites,
    PRIMARY KEY (person_id, site_id)
);
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON site_finance FOR EACH ROW EXECUTE FUNCTION announce_access_change();

-- A row is now one spell for which a person had a name, and a name's spells are in the order of their ids.
ALTER TABLE scheduler_users
    DROP CONSTRAINT scheduler_users_pkey,
    DROP CONSTRAINT scheduler_users_person_id_site_id_key,
    ADD COLUMN id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- The days of the changes, on the site's calendar. The first is null where it was not recorded, and the second while they have the name.
    ADD COLUMN given_on date,
    ADD COLUMN ended_on date,
    -- The days whose runs are theirs, which the query DateUserName works out. There are none if the last is before the first.
    ADD COLUMN first_day date,
    ADD COLUMN last_day date;
CREATE UNIQUE INDEX ON scheduler_users (site_id, user_name) WHERE ended_on IS NULL;
CREATE UNIQUE INDEX ON scheduler_users (person_id, site_id) WHERE ended_on IS NULL;
CREATE INDEX scheduler_users_of_name ON scheduler_users (user_name, site_id);
CREATE INDEX scheduler_users_of_person ON scheduler_users (person_id);

-- Whose a name's runs are, by their day. The days of one name never overlap.
CREATE VIEW user_name_holders AS
SELECT u.site_id, u.user_name, u.person_id, p.login, p.name,
    (CASE WHEN u.first_day > u.last_day THEN 'empty' ELSE daterange(u.first_day, u.last_day, '[]') END)::daterange AS days,
    u.id, u.first_day, u.last_day,
    -- All of a person's runs are counted under this. No user name has a space, so it is nobody else's.
    coalesce((SELECT c.user_name FROM scheduler_users c WHERE c.person_id = u.person_id AND c.site_id = u.site_id AND c.ended_on IS NULL),
        p.login || ' (no user name)')::text AS known_as
FROM scheduler_users u JOIN people p ON p.id = u.person_id;

-- The days on which a name's runs are not those of whoever has it now, with what they are counted under. Few names have any.
CREATE VIEW former_user_names AS
SELECT site_id, user_name, days, known_as FROM user_name_holders WHERE last_day IS NOT NULL AND NOT isempty(days)
UNION ALL
SELECT h.site_id, h.user_name, daterange(h.last_day + 1, (
    SELECT min(later.first_day) FROM user_name_holders later
    WHERE later.site_id = h.site_id AND later.user_name = h.user_name AND later.id > h.id AND NOT isempty(later.days)
)), h.user_name || ' (no holder)'
FROM user_name_holders h WHERE h.last_day IS NOT NULL AND NOT isempty(h.days);

CREATE OR REPLACE VIEW person_details AS
SELECT id, login, name, email, portal_admin, disabled, signed_in_at,
    (password_hash <> '')::boolean AS has_password,
    (oidc_subject IS NOT NULL)::boolean AS single_sign_on,
    coalesce(added_by, 0)::bigint AS added_by,
    ARRAY(SELECT a.site_id FROM site_admins a WHERE a.person_id = people.id ORDER BY a.site_id)::text[] AS admin_sites,
    ARRAY(SELECT u.site_id FROM scheduler_users u WHERE u.person_id = people.id AND u.ended_on IS NULL ORDER BY u.site_id)::text[] AS user_sites,
    ARRAY(SELECT u.user_name FROM scheduler_users u WHERE u.person_id = people.id ORDER BY u.site_id)::text[] AS user_names,
    ARRAY(SELECT f.site_id FROM site_finance f WHERE f.person_id = people.id ORDER BY f.site_id)::text[] AS finance_sites,
    (SELECT jsonb_agg(jsonb_build_object('Site', h.site_id, 'User', h.user_name, 'KnownAs', h.known_as,
        'First', to_char(h.first_day, 'YYYY-MM-DD"T00:00:00Z"'), 'Last', to_char(h.last_day, 'YYYY-MM-DD"T00:00:00Z"')) ORDER BY h.id)
        FROM user_name_holders h WHERE h.person_id = people.id)::jsonb AS held_names
FROM people;

-- A membership or a cap is its person's. Its user name, if it has one, is how it came to them, or what it waits for an account to have.
-- Someone can come to be listed twice, by their account and by a name, and then has the higher role and the lower cap.
ALTER TABLE project_members DROP CONSTRAINT project_members_check, ADD CONSTRAINT names_someone CHECK (num_nonnulls(user_name, person_id) > 0);
DROP INDEX project_members_user_name_project_id_idx, project_members_person_id_project_id_idx;
CREATE INDEX ON project_members (user_name);
CREATE INDEX ON project_members (person_id);

ALTER TABLE spending_caps DROP CONSTRAINT spending_caps_pkey;
ALTER TABLE spending_caps
    ALTER COLUMN user_name DROP NOT NULL,
    ADD COLUMN person_id bigint REFERENCES people,
    ADD CONSTRAINT names_someone CHECK (num_nonnulls(user_name, person_id) > 0);
CREATE INDEX ON spending_caps (project_id);

UPDATE project_members m SET person_id = u.person_id
FROM projects p JOIN scheduler_users u USING (site_id) WHERE p.id = m.project_id AND u.user_name = m.user_name;
UPDATE spending_caps c SET person_id = u.person_id
FROM projects p JOIN scheduler_users u USING (site_id) WHERE p.id = c.project_id AND u.user_name = c.user_name;
