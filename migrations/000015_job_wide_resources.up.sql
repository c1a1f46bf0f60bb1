-- The resources of a site's own that PBS recorded for the whole job, such as job_priority=premium. A price may go by them.
ALTER TABLE runs ADD COLUMN pbs_job_wide text NOT NULL DEFAULT '';
