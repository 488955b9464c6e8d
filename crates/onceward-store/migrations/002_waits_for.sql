-- The digest of an operation's target, while it is PROPOSED. Rows from before get it at their next write.
ALTER TABLE operations ADD COLUMN waits_for key_text;
CREATE INDEX operations_waiting ON operations (waits_for) WHERE waits_for IS NOT NULL;
