-- The names of one user's runs of one day, in lower case with line ends between. A search by name reads these, and then
-- only the days that they point to. They are added to in the same transaction as the runs; one too many does no harm.
CREATE TABLE daily_names (
    site_id      text COLLATE "C" NOT NULL,
    day          date NOT NULL,
    user_name    text COLLATE "C" NOT NULL,
    project_code text COLLATE "C" NOT NULL,
    names        text NOT NULL,
    PRIMARY KEY (site_id, day, user_name, project_code)
);

INSERT INTO daily_names
SELECT site_id, day, user_name, project_code, string_agg(name, E'\n')
FROM (SELECT DISTINCT site_id, day, user_name, project_code, lower(name) AS name FROM runs WHERE name <> '') AS named
GROUP BY site_id, day, user_name, project_code;
