-- When an operation's retention began to run, until it is purged. A settled row from before gets
-- the earliest time, and its true one when retention first looks at it.
ALTER TABLE operations ADD COLUMN retained_since BIGINT;
UPDATE operations SET retained_since = 0 WHERE lifecycle IN ('RESOLVED', 'DENIED');
CREATE INDEX operations_retained ON operations (tenant, retained_since) WHERE retained_since IS NOT NULL;
