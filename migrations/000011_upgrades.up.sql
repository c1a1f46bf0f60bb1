-- Built-in sites whose admins have been offered an upgrade's changes. Both documents are site files.
CREATE TABLE upgrade_offers (
    site_id text PRIMARY KEY REFERENCES sites,
    -- What came with the latest release that has been started.
    shipped text NOT NULL,
    -- What came with the last release whose changes were put in a draft. While the two differ, an offer waits.
    offered text NOT NULL
);

-- True for a draft that began as an upgrade's offer.
ALTER TABLE site_drafts ADD COLUMN from_upgrade boolean NOT NULL DEFAULT false;

-- Why the collector's latest try did not read the accounting, and when that was.
ALTER TABLE collector_cursors ADD COLUMN failure text NOT NULL DEFAULT '', ADD COLUMN failed_at timestamptz;
