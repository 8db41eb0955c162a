-- A removed shop keeps its data until it is purged, so that the removal can be reverted.
ALTER TABLE shops ADD COLUMN removed_at BIGINT NOT NULL DEFAULT 0;

-- The products whose implausible price may still be confirmed. From this format on, products.offers also marks relisted offers.
ALTER TABLE alert_checkpoints ADD COLUMN unconfirmed_products {bytes};

-- A catalog crawl remembers only permanent redirects. A temporary one to another shop becomes a move after a period.
ALTER TABLE shops ADD COLUMN temporary_redirect_to TEXT NOT NULL DEFAULT '';
ALTER TABLE shops ADD COLUMN temporary_redirect_since BIGINT NOT NULL DEFAULT 0;
ALTER TABLE robots_files ADD COLUMN has_temporary_redirect BIGINT NOT NULL DEFAULT 0;

-- An earlier catalog_root may come from a temporary redirect, so the next crawl derives it from the home page again.
ALTER TABLE shops ADD COLUMN is_root_permanent BIGINT NOT NULL DEFAULT 0;
