-- Group records become binary. The table is still empty, because formats 13 to 19 are never opened.
ALTER TABLE product_groups DROP COLUMN record;
ALTER TABLE product_groups ADD COLUMN record {bytes};
