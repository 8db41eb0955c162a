-- Renames tables, columns and indexes to agree with the names in the Go code. No value changes.
-- A new database is created from ../schema.sql, so every change here belongs there too.
-- SQLite cannot rename an index, so indexes are dropped and created again. Only PostgreSQL names primary keys.

-- Change log
ALTER TABLE changes RENAME COLUMN at TO created_at;

ALTER TABLE cursors RENAME TO consumer_cursors;
{postgres only} ALTER INDEX cursors_pkey RENAME TO consumer_cursors_pkey;

-- Crawler
ALTER TABLE signing_keys RENAME COLUMN signs_from TO active_from;

ALTER TABLE site_turns RENAME TO site_states;
{postgres only} ALTER INDEX site_turns_pkey RENAME TO site_states_pkey;
ALTER TABLE site_states RENAME COLUMN holder TO permit_nonce;
ALTER TABLE site_states RENAME COLUMN quiet_until TO backoff_until;
ALTER TABLE site_states RENAME COLUMN claim_priority TO reservation_priority;
ALTER TABLE site_states RENAME COLUMN claim_until TO reservation_expires_at;
ALTER TABLE site_states RENAME COLUMN budget TO rate_limit_group;
ALTER TABLE site_states RENAME COLUMN answered_at TO responded_at;
DROP INDEX site_turns_by_budget;
CREATE INDEX site_states_by_group ON site_states (rate_limit_group, responded_at);

ALTER TABLE shared_budgets RENAME TO rate_limit_groups;
{postgres only} ALTER INDEX shared_budgets_pkey RENAME TO rate_limit_groups_pkey;
ALTER TABLE rate_limit_groups RENAME COLUMN quiet_until TO backoff_until;
ALTER TABLE rate_limit_groups RENAME COLUMN back_off_ms TO backoff_ms;
ALTER TABLE rate_limit_groups RENAME COLUMN claim_priority TO reservation_priority;
ALTER TABLE rate_limit_groups RENAME COLUMN claim_until TO reservation_expires_at;

ALTER TABLE robots_files RENAME COLUMN read_at TO fetched_at;
ALTER TABLE robots_files RENAME COLUMN found_at TO final_url;

ALTER TABLE slower_paces RENAME TO request_delays;
{postgres only} ALTER INDEX slower_paces_pkey RENAME TO request_delays_pkey;
ALTER TABLE request_delays RENAME COLUMN set_by TO source;
ALTER TABLE request_delays RENAME COLUMN pause_ms TO delay_ms;

-- Catalog
ALTER TABLE shops RENAME COLUMN start TO start_url;
ALTER TABLE shops RENAME COLUMN root TO catalog_root;
ALTER TABLE shops RENAME COLUMN absence TO unlisted_reason;
ALTER TABLE shops RENAME COLUMN round_at TO last_crawl_started_at;
ALTER TABLE shops RENAME COLUMN outcome TO last_crawl_outcome;
ALTER TABLE shops RENAME COLUMN reason TO last_crawl_reason;
ALTER TABLE shops RENAME COLUMN held TO last_crawl_quarantined;
ALTER TABLE shops RENAME COLUMN products TO last_crawl_product_count;
ALTER TABLE shops RENAME COLUMN requests TO last_crawl_request_count;
ALTER TABLE shops RENAME COLUMN read_at TO last_success_at;
ALTER TABLE shops RENAME COLUMN home_read_at TO homepage_fetched_at;
ALTER TABLE shops RENAME COLUMN failures TO failure_count;
ALTER TABLE shops RENAME COLUMN doubt TO anomaly;
ALTER TABLE shops RENAME COLUMN doubt_rounds TO anomaly_count;
ALTER TABLE shops RENAME COLUMN missing TO missing_products;
ALTER TABLE shops RENAME COLUMN least_interval_ms TO min_crawl_interval_ms;
ALTER TABLE shops RENAME COLUMN partials TO partial_count;

ALTER TABLE rounds RENAME TO crawls;
{postgres only} ALTER INDEX rounds_pkey RENAME TO crawls_pkey;
ALTER TABLE crawls RENAME COLUMN at TO started_at;
ALTER TABLE crawls RENAME COLUMN held TO quarantined;
ALTER TABLE crawls RENAME COLUMN products TO product_count;
ALTER TABLE crawls RENAME COLUMN requests TO request_count;

ALTER TABLE due_rounds RENAME TO scheduled_crawls;
{postgres only} ALTER INDEX due_rounds_pkey RENAME TO scheduled_crawls_pkey;
ALTER TABLE scheduled_crawls RENAME COLUMN budget TO rate_limit_group;
DROP INDEX due_rounds_by_time;
CREATE INDEX scheduled_crawls_by_time ON scheduled_crawls (due_at, rate_limit_group);

ALTER TABLE stretches RENAME TO price_intervals;
{postgres only} ALTER INDEX stretches_pkey RENAME TO price_intervals_pkey;
ALTER TABLE price_intervals RENAME COLUMN since TO from_seconds;
ALTER TABLE price_intervals RENAME COLUMN lasted TO duration_seconds;
ALTER TABLE price_intervals RENAME COLUMN was TO compare_at_price;

ALTER TABLE sightings RENAME TO observations;
{postgres only} ALTER INDEX sightings_pkey RENAME TO observations_pkey;
ALTER TABLE observations RENAME COLUMN first_at TO observed_from;
ALTER TABLE observations RENAME COLUMN last_at TO observed_until;

ALTER TABLE page_facts RENAME COLUMN read_at TO fetched_at;
ALTER TABLE page_facts RENAME COLUMN said TO facts;

ALTER TABLE fact_rules RENAME TO fact_rule_fingerprints;
{postgres only} ALTER INDEX fact_rules_pkey RENAME TO fact_rule_fingerprints_pkey;

ALTER TABLE detail_reads RENAME TO detail_crawl_states;
{postgres only} ALTER INDEX detail_reads_pkey RENAME TO detail_crawl_states_pkey;
ALTER TABLE detail_crawl_states RENAME COLUMN picture_due_at TO image_due_at;
ALTER TABLE detail_crawl_states RENAME COLUMN picture_source TO image_url;
ALTER TABLE detail_crawl_states RENAME COLUMN label_source TO label_url;

-- Matches
ALTER TABLE match_filings RENAME TO blocking_records;
{postgres only} ALTER INDEX match_filings_pkey RENAME TO blocking_records_pkey;

ALTER TABLE match_blocks RENAME TO block_entries;
{postgres only} ALTER INDEX match_blocks_pkey RENAME TO block_entries_pkey;

ALTER TABLE match_members RENAME COLUMN family TO component_id;
DROP INDEX match_members_by_family;
CREATE INDEX match_members_by_component ON match_members (component_id);

ALTER TABLE match_shops RENAME TO match_shop_fingerprints;
{postgres only} ALTER INDEX match_shops_pkey RENAME TO match_shop_fingerprints_pkey;

ALTER TABLE match_rulings RENAME TO match_overrides;
{postgres only} ALTER INDEX match_rulings_pkey RENAME TO match_overrides_pkey;
ALTER TABLE match_overrides RENAME COLUMN same TO is_same;
DROP INDEX match_rulings_by_other;
CREATE INDEX match_overrides_by_other ON match_overrides (other_product);

-- Ownership
ALTER TABLE site_allowances RENAME TO site_quotas;
{postgres only} ALTER INDEX site_allowances_pkey RENAME TO site_quotas_pkey;
ALTER TABLE site_quotas RENAME COLUMN used TO used_count;
ALTER TABLE site_quotas RENAME COLUMN ends_at TO expires_at;

ALTER TABLE organisations RENAME TO organizations;
{postgres only} ALTER INDEX organisations_pkey RENAME TO organizations_pkey;

ALTER TABLE members RENAME COLUMN manages TO is_manager;

ALTER TABLE member_tokens RENAME COLUMN member TO member_id;

ALTER TABLE member_sessions RENAME COLUMN token TO token_id;

ALTER TABLE profile_visits RENAME TO profile_crawls;
{postgres only} ALTER INDEX profile_visits_pkey RENAME TO profile_crawls_pkey;
ALTER TABLE profile_crawls RENAME COLUMN asked_at TO requested_at;
ALTER TABLE profile_crawls RENAME COLUMN pages TO page_count;
ALTER TABLE profile_crawls RENAME COLUMN requests TO request_count;
ALTER TABLE profile_crawls RENAME COLUMN problem TO failure_reason;

-- Notifications and alerts
ALTER TABLE outbox RENAME COLUMN fault TO error_message;

ALTER TABLE alert_marks RENAME TO alert_checkpoints;
{postgres only} ALTER INDEX alert_marks_pkey RENAME TO alert_checkpoints_pkey;
ALTER TABLE alert_checkpoints RENAME COLUMN read_at TO processed_until;
ALTER TABLE alert_checkpoints RENAME COLUMN whole TO is_complete;

ALTER TABLE alert_events RENAME COLUMN found_at TO created_at;

ALTER TABLE subscribers RENAME COLUMN address TO email;

ALTER TABLE watches RENAME COLUMN address TO email;
ALTER TABLE watches RENAME COLUMN digested_at TO last_digest_at;
DROP INDEX watches_by_address;
CREATE INDEX watches_by_email ON watches (email);

ALTER TABLE alert_hits RENAME TO watch_hits;
{postgres only} ALTER INDEX alert_hits_pkey RENAME TO watch_hits_pkey;
ALTER TABLE watch_hits RENAME COLUMN watch TO watch_id;
ALTER TABLE watch_hits RENAME COLUMN event TO event_id;
DROP INDEX alert_hits_by_event;
CREATE INDEX watch_hits_by_event ON watch_hits (event_id);

ALTER TABLE mail_requests RENAME TO confirmation_requests;
ALTER TABLE confirmation_requests RENAME COLUMN mailbox TO mailbox_hash;
ALTER TABLE confirmation_requests RENAME COLUMN refused TO blocked;
ALTER TABLE confirmation_requests RENAME COLUMN at TO created_at;
DROP INDEX mail_requests_by_mailbox;
CREATE INDEX confirmation_requests_by_mailbox ON confirmation_requests (mailbox_hash);
DROP INDEX mail_requests_by_time;
CREATE INDEX confirmation_requests_by_time ON confirmation_requests (created_at);

-- Assessments
ALTER TABLE domains RENAME COLUMN registered_by TO registration_source;
ALTER TABLE domains RENAME COLUMN revisit TO is_revisit;
ALTER TABLE domains RENAME COLUMN line TO rate_limit_group;

ALTER TABLE assessments RENAME COLUMN first_at TO first_assessed_at;
ALTER TABLE assessments RENAME COLUMN warnings TO warning_count;
ALTER TABLE assessments RENAME COLUMN words TO search_text;

ALTER TABLE domain_marks RENAME TO domain_indicators;
{postgres only} ALTER INDEX domain_marks_pkey RENAME TO domain_indicators_pkey;
ALTER TABLE domain_indicators RENAME COLUMN first_at TO first_seen_at;
DROP INDEX domain_marks_by_value;
CREATE INDEX domain_indicators_by_value ON domain_indicators (value, kind, ended_at, first_seen_at);
DROP INDEX domain_marks_ended;
CREATE INDEX domain_indicators_ended ON domain_indicators (ended_at) WHERE ended_at > 0;

ALTER TABLE domain_changes RENAME COLUMN was TO old_value;
ALTER TABLE domain_changes RENAME COLUMN became TO new_value;

ALTER TABLE domain_answers RENAME TO owner_responses;
{postgres only} ALTER INDEX domain_answers_pkey RENAME TO owner_responses_pkey;
ALTER TABLE owner_responses RENAME COLUMN answer TO response;
ALTER TABLE owner_responses RENAME COLUMN answered_at TO responded_at;

ALTER TABLE erased_details RENAME TO suppressed_indicators;
{postgres only} ALTER INDEX erased_details_pkey RENAME TO suppressed_indicators_pkey;

-- Site checks
ALTER TABLE checks RENAME COLUMN start TO start_url;
ALTER TABLE checks RENAME COLUMN asked_at TO requested_at;
ALTER TABLE checks RENAME COLUMN step TO current_step;
ALTER TABLE checks RENAME COLUMN steps TO completed_step_count;
ALTER TABLE checks RENAME COLUMN memory TO saved_state;
ALTER TABLE checks RENAME COLUMN refusal TO refusal_reason;

ALTER TABLE check_subscriptions RENAME COLUMN member TO member_id;
ALTER TABLE check_subscriptions RENAME COLUMN address TO email;

-- Scheduler: River keeps jobs unique. Due work is stored in the tables of each product, so none is lost.
DROP TABLE handouts;
