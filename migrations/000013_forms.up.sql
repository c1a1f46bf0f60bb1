-- Each form that is drawn for a person carries this, so that it still says whose it is after their session has ended.
-- It signs nobody in.
ALTER TABLE people ADD COLUMN typist_id text NOT NULL UNIQUE DEFAULT gen_random_uuid()::text;

-- A form that is being carried out, or has been. The key is in the page that the form was on, and only its SHA-256 is here.
CREATE TABLE sent_forms (
    key_hash    bytea PRIMARY KEY,
    -- The request whose turn it is. The lease goes by the database's clock, which all servers share.
    holder      text NOT NULL,
    lease_until timestamptz NOT NULL,
    -- Encrypted with the key and with all that was sent, since it may hold a token, a link or a session's cookie.
    answer      bytea,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX ON sent_forms (expires_at);

-- What someone sent after their session had ended, until they have signed in and sent it again.
CREATE TABLE kept_forms (
    id         text PRIMARY KEY,
    person_id  bigint NOT NULL REFERENCES people,
    -- Encrypted with a secret that only their browser has.
    typing     bytea NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON kept_forms (person_id);
