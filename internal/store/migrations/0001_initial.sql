-- Written for SQLite; an engine's dialect rewrites the type names.
-- Times are microseconds since 1970, and 0 means "has not happened".
-- A question, answer or grant takes its id from the event that created it.

CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  at INTEGER NOT NULL,
  type TEXT NOT NULL,
  namespace TEXT NOT NULL,
  owner TEXT NOT NULL,
  agent TEXT NOT NULL,
  purpose TEXT NOT NULL,
  matcher TEXT NOT NULL,
  detail TEXT NOT NULL,
  hash BLOB NOT NULL
);

CREATE TABLE questions (
  id INTEGER PRIMARY KEY,
  namespace TEXT NOT NULL,
  owner TEXT NOT NULL,
  agent TEXT NOT NULL,
  purpose TEXT NOT NULL,
  digest BLOB NOT NULL,
  state TEXT NOT NULL,
  asked_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  decided_by_event INTEGER NOT NULL,
  body TEXT NOT NULL,
  proposals TEXT NOT NULL
);
CREATE INDEX questions_by_call ON questions (digest, id);
CREATE INDEX questions_by_state ON questions (state, namespace, expires_at);

CREATE TABLE answers (
  id INTEGER PRIMARY KEY,
  question_id INTEGER NOT NULL UNIQUE,
  namespace TEXT NOT NULL,
  owner TEXT NOT NULL,
  agent TEXT NOT NULL,
  purpose TEXT NOT NULL,
  outcome TEXT NOT NULL,
  kind TEXT NOT NULL,
  person TEXT NOT NULL,
  channel TEXT NOT NULL,
  reason TEXT NOT NULL,
  ceiling TEXT NOT NULL,
  decided_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  pass_expires_at INTEGER NOT NULL,
  max_uses INTEGER NOT NULL,
  uses INTEGER NOT NULL,
  forgotten_at INTEGER NOT NULL
);

CREATE TABLE precedents (
  path_key BLOB NOT NULL,
  answer_id INTEGER NOT NULL,
  request_id TEXT NOT NULL,
  capabilities TEXT NOT NULL,
  overturns INTEGER NOT NULL,
  superseded_at INTEGER NOT NULL,
  PRIMARY KEY (path_key, answer_id, request_id)
) WITHOUT ROWID;
CREATE INDEX precedents_by_request ON precedents (request_id);
CREATE INDEX precedents_by_answer ON precedents (answer_id);

CREATE TABLE citations (
  answer_id INTEGER NOT NULL,
  event_id INTEGER NOT NULL,
  call_event_id INTEGER NOT NULL,
  namespace TEXT NOT NULL,
  matcher TEXT NOT NULL,
  stream INTEGER NOT NULL,
  refused_question_id INTEGER NOT NULL,
  decided_at INTEGER NOT NULL,
  revoked_at INTEGER NOT NULL,
  PRIMARY KEY (answer_id, event_id)
) WITHOUT ROWID;
CREATE INDEX citations_by_stream ON citations (stream, event_id);

CREATE TABLE grants (
  id INTEGER PRIMARY KEY,
  namespace TEXT NOT NULL,
  owner TEXT NOT NULL,
  agent TEXT NOT NULL,
  parent_id INTEGER NOT NULL,
  person TEXT NOT NULL,
  body TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  uses INTEGER NOT NULL,
  revoked_at INTEGER NOT NULL
);

CREATE TABLE grant_paths (
  path_key BLOB NOT NULL,
  grant_id INTEGER NOT NULL,
  PRIMARY KEY (path_key, grant_id)
) WITHOUT ROWID;

CREATE TABLE settings (
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (namespace, name)
) WITHOUT ROWID;

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY,
  hash BLOB NOT NULL UNIQUE,
  parent_id INTEGER NOT NULL,
  namespace TEXT NOT NULL,
  body TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  revoked_at INTEGER NOT NULL
);

CREATE TABLE replies (
  retry_key BLOB NOT NULL UNIQUE,
  request BLOB NOT NULL,
  body TEXT NOT NULL,
  expires_at INTEGER NOT NULL
);
CREATE INDEX replies_by_expiry ON replies (expires_at);

CREATE TABLE outboxes (
  target TEXT NOT NULL PRIMARY KEY,
  done INTEGER NOT NULL,
  lease TEXT NOT NULL,
  due_at INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  rejections INTEGER NOT NULL
) WITHOUT ROWID;

-- What people search their answers by, in lower case.
CREATE TABLE answer_words (
  answer_id INTEGER PRIMARY KEY,
  words TEXT NOT NULL
);

-- Answers to similar needs share a key.
CREATE TABLE answer_kin (
  kin_key BLOB NOT NULL,
  answer_id INTEGER NOT NULL,
  PRIMARY KEY (kin_key, answer_id)
) WITHOUT ROWID;

-- Daily counts, so that charts and filters never read the whole log.
CREATE TABLE tallies (
  namespace TEXT NOT NULL,
  owner TEXT NOT NULL,
  stream INTEGER NOT NULL,
  day INTEGER NOT NULL,
  agent TEXT NOT NULL,
  purpose TEXT NOT NULL,
  matcher TEXT NOT NULL,
  kind TEXT NOT NULL,
  calls INTEGER NOT NULL,
  last_event INTEGER NOT NULL,
  PRIMARY KEY (namespace, owner, stream, day)
) WITHOUT ROWID;

-- What matchers in shadow would have decided. It is no part of the audit log.
CREATE TABLE shadows (
  namespace TEXT NOT NULL,
  matcher TEXT NOT NULL,
  question_id INTEGER NOT NULL,
  need INTEGER NOT NULL,
  version TEXT NOT NULL,
  open_needs INTEGER NOT NULL,
  result TEXT NOT NULL,
  PRIMARY KEY (namespace, matcher, question_id, need)
) WITHOUT ROWID;
