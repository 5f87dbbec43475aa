-- Format 2 changes how some needs are encoded. A format 1 binary would not match the
-- refusals stored under the new encodings, so the format number makes it reject the store.
-- Add only tables and indexes here: a format 1 backup is imported with its original columns.

CREATE INDEX refusals_by_project ON answers (namespace, owner, purpose, id) WHERE outcome = 'refused';

-- Files that did not exist when an agent was allowed to write them.
CREATE TABLE created_files (
  file_key BLOB NOT NULL PRIMARY KEY,
  written_at INTEGER NOT NULL
) WITHOUT ROWID;
