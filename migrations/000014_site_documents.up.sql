-- A revision becomes JSON with the site file's own keys and values, so that a new field of a site needs no migration.
-- Each node model, queue, QoS and rate has a row in site_parts, and the rest is in the revision's own row.

CREATE TABLE site_parts (
    site_id  text NOT NULL,
    revision integer NOT NULL,
    -- The key of the list in the site file, and the part's place in it, from 0.
    list     text NOT NULL,
    position integer NOT NULL,
    document jsonb NOT NULL CHECK (jsonb_typeof(document) = 'object'),
    PRIMARY KEY (site_id, revision, list, position)
);

-- Most columns are named as their keys are. This turns a row into a document: it applies the changes, and then leaves
-- out the columns that are not keys and the values that are not set.
CREATE FUNCTION as_document(columns jsonb, changes jsonb) RETURNS jsonb LANGUAGE sql AS $$
    SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(columns || changes)
    WHERE key !~ '^(site_id|revision|.*position|is_default|default_.*|billing_.*)$'
        AND value NOT IN ('null', '""', '0', 'false', '[]', '{}')
$$;
CREATE FUNCTION as_size(bytes bigint) RETURNS text LANGUAGE sql AS $$ SELECT nullif(bytes, 0) || ' bytes' $$;
CREATE FUNCTION as_time(span interval) RETURNS text LANGUAGE sql AS $$ SELECT nullif(extract(epoch FROM span)::bigint, 0) || ' s' $$;
CREATE FUNCTION as_week_time(minutes integer) RETURNS text LANGUAGE sql AS $$
    SELECT to_char(timestamp '2023-01-01' + make_interval(mins => minutes), 'FMDay HH24:MI') -- That day was a Sunday.
$$;
CREATE FUNCTION as_billing(factor numeric, min_time interval, whole_nodes boolean) RETURNS jsonb LANGUAGE sql AS $$
    SELECT as_document('{}', jsonb_build_object('factor', factor::text, 'min_time', as_time(min_time), 'whole_nodes', whole_nodes))
$$;
CREATE FUNCTION as_limits(l site_limits) RETURNS jsonb LANGUAGE sql AS $$
    SELECT as_document(to_jsonb(l), jsonb_build_object('max_walltime', as_time(l.max_walltime), 'max_memory_per_node', as_size(l.max_memory_per_node)))
$$;

INSERT INTO site_parts
SELECT site_id, revision, 'models', position, as_document(to_jsonb(m), jsonb_build_object(
    'memory', as_size(memory),
    'gpus', (SELECT jsonb_agg(jsonb_build_object('type', gpu_type, 'count', count) ORDER BY position)
        FROM site_model_gpus WHERE (site_id, revision, model) = (m.site_id, m.revision, m.name))))
FROM site_models m;

INSERT INTO site_parts
SELECT site_id, revision, 'queues', position, as_document(to_jsonb(q), jsonb_build_object(
    'default', is_default,
    'suggest_up_to', as_time(suggest_up_to),
    'limits', (SELECT as_limits(l) FROM site_limits l WHERE (site_id, revision, queue_position) = (q.site_id, q.revision, q.position)),
    'windows', (SELECT jsonb_agg(jsonb_build_object('opens', as_week_time(opens), 'closes', as_week_time(closes)) ORDER BY position)
        FROM site_queue_windows WHERE (site_id, revision, queue_position) = (q.site_id, q.revision, q.position)),
    'defaults', as_document('{}', jsonb_build_object(
        'walltime', as_time(default_walltime),
        'memory_per_cpu', as_size(default_memory_per_cpu),
        'memory_per_node', as_size(default_memory_per_node),
        'memory_per_gpu', as_size(default_memory_per_gpu),
        'cpus_per_gpu', default_cpus_per_gpu)),
    'billing', as_billing(billing_factor, billing_min_time, billing_whole_nodes)))
FROM site_queues q;

INSERT INTO site_parts
SELECT site_id, revision, 'qos', position, as_document(to_jsonb(q), jsonb_build_object(
    'default', is_default,
    'limits', (SELECT as_limits(l) FROM site_limits l WHERE (site_id, revision, qos_position) = (q.site_id, q.revision, q.position)),
    'billing', as_billing(billing_factor, billing_min_time, billing_whole_nodes)))
FROM site_qos q;

INSERT INTO site_parts
SELECT site_id, revision, 'rates', position, as_document(to_jsonb(r), jsonb_build_object(
    'terms', (SELECT jsonb_agg(as_document(to_jsonb(t), jsonb_build_object('price', price::text, 'per_memory', as_size(per_memory))) ORDER BY position)
        FROM site_rate_terms t WHERE (site_id, revision, rate_position) = (r.site_id, r.revision, r.position))))
FROM site_rates r;

ALTER TABLE site_revisions ADD COLUMN document jsonb CHECK (jsonb_typeof(document) = 'object'), DISABLE TRIGGER immutable;

UPDATE site_revisions r
SET document = as_document(to_jsonb(r) - '{number,in_force_from,published_at,published_by,reason,built_in,statuses}'::text[], jsonb_build_object(
    'id', site_id,
    'status', statuses,
    'servers', (SELECT jsonb_agg(as_document(to_jsonb(s), '{}') ORDER BY position)
        FROM site_servers s WHERE (site_id, revision) = (r.site_id, r.number)),
    'gpu_types', (SELECT jsonb_agg(as_document(to_jsonb(g), jsonb_build_object('memory', as_size(memory))) ORDER BY position)
        FROM site_gpu_types g WHERE (site_id, revision) = (r.site_id, r.number))));

ALTER TABLE site_revisions ENABLE TRIGGER immutable, ALTER COLUMN document SET NOT NULL,
    DROP COLUMN name, DROP COLUMN centre, DROP COLUMN description, DROP COLUMN scheduler, DROP COLUMN time_zone,
    DROP COLUMN unit, DROP COLUMN flavours, DROP COLUMN charging, DROP COLUMN awards, DROP COLUMN reservations,
    DROP COLUMN rules, DROP COLUMN presets, DROP COLUMN notices, DROP COLUMN statuses;

DROP FUNCTION as_document, as_size, as_time, as_week_time, as_billing, as_limits;
DROP TABLE site_servers, site_gpu_types, site_models, site_model_gpus, site_queues, site_queue_windows, site_qos, site_limits,
    site_rates, site_rate_terms;

ALTER TABLE site_parts ADD FOREIGN KEY (site_id, revision) REFERENCES site_revisions DEFERRABLE INITIALLY DEFERRED;
CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON site_parts FOR EACH STATEMENT EXECUTE FUNCTION refuse_change_to_revision();
CREATE TRIGGER sealed BEFORE INSERT ON site_parts FOR EACH ROW EXECUTE FUNCTION refuse_addition_to_revision();
