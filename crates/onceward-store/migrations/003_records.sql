-- Every kind of the core's `Record`. The columns between `name` and `record` are its `Filing`.
CREATE TABLE records (
    kind   key_text NOT NULL,
    tenant key_text NOT NULL,
    name   key_text NOT NULL,
    folder key_text,
    trace  key_text,
    due_at BIGINT,
    ready_at BIGINT,
    words  TEXT,
    record TEXT NOT NULL,
    PRIMARY KEY (kind, tenant, name)
);
CREATE INDEX records_by_folder ON records (kind, tenant, folder, name) WHERE folder IS NOT NULL;
CREATE INDEX records_by_trace ON records (trace, kind, tenant, name) WHERE trace IS NOT NULL;
CREATE INDEX records_due ON records (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX records_ready ON records (kind, tenant, folder, ready_at) WHERE ready_at IS NOT NULL;

-- The two databases share no JSON function. Each record so far starts
-- {"id":"UUID","version":DIGITS,"traceId":"UUID", with the digits at character 56.
ALTER TABLE operations ADD COLUMN trace key_text;
UPDATE operations SET trace = substr(ltrim(substr(record, 56, 64), '0123456789'), 13, 36);
CREATE INDEX operations_by_trace ON operations (trace, tenant, id);
