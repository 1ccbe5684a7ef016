/** "cupi": marks the file as this product's, in SQLite's header. */
export const APPLICATION_ID = 0x63757069;

/** A database's `user_version` is how many of these it has had. Released ones never change. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE process_groups (
     tag TEXT PRIMARY KEY,
     pid INTEGER NOT NULL,
     born TEXT NOT NULL,
     owner_pid INTEGER NOT NULL,
     owner_born TEXT NOT NULL,
     folder TEXT NOT NULL
   ) STRICT`,

  `CREATE TABLE asks (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     project TEXT NOT NULL,
     session TEXT NOT NULL,
     subject TEXT NOT NULL,
     question TEXT NOT NULL,
     asked_at INTEGER NOT NULL,
     waiter TEXT NOT NULL,
     state TEXT NOT NULL DEFAULT 'open',
     answer TEXT,
     answered_at INTEGER
   ) STRICT;
   CREATE INDEX asks_by_state ON asks (state, project);
   CREATE TABLE rules (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     project TEXT NOT NULL,
     text TEXT NOT NULL,
     risk TEXT NOT NULL,
     UNIQUE (project, text, risk)
   ) STRICT;

   CREATE TABLE spend (
     at INTEGER NOT NULL,
     day TEXT NOT NULL,
     session TEXT NOT NULL,
     run TEXT NOT NULL,
     agent TEXT NOT NULL,
     model TEXT NOT NULL,
     input INTEGER NOT NULL,
     output INTEGER NOT NULL,
     cache_read INTEGER NOT NULL,
     cache_write INTEGER NOT NULL,
     usd REAL NOT NULL,
     unpriced INTEGER NOT NULL
   ) STRICT;
   CREATE INDEX spend_by_day ON spend (day);
   CREATE INDEX spend_by_session ON spend (session);
   CREATE INDEX spend_by_run ON spend (run);
   CREATE TABLE ceilings (cap TEXT PRIMARY KEY, usd REAL NOT NULL) STRICT;

   CREATE TABLE blobs (hash TEXT PRIMARY KEY, key TEXT NOT NULL, used_at INTEGER NOT NULL, sealed BLOB NOT NULL) STRICT;
   CREATE INDEX blobs_by_use ON blobs (used_at);
   CREATE TABLE turns (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     project TEXT NOT NULL,
     kind TEXT NOT NULL,
     session TEXT NOT NULL,
     entry TEXT NOT NULL,
     agent TEXT NOT NULL,
     task TEXT NOT NULL,
     at INTEGER NOT NULL,
     reverts INTEGER REFERENCES turns ON DELETE CASCADE,
     reverted INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE INDEX turns_by_project ON turns (project, id);
   CREATE TABLE changes (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
     agent TEXT NOT NULL,
     path TEXT NOT NULL,
     before TEXT,
     after TEXT,
     doubt TEXT NOT NULL
   ) STRICT;
   CREATE INDEX changes_by_turn ON changes (turn);
   CREATE TABLE checkpoints (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     project TEXT NOT NULL,
     label TEXT NOT NULL,
     automatic INTEGER NOT NULL,
     session_file TEXT NOT NULL,
     entry TEXT NOT NULL,
     manifest TEXT NOT NULL,
     at INTEGER NOT NULL
   ) STRICT`,

  `CREATE TABLE projects (
     id INTEGER PRIMARY KEY,
     path TEXT NOT NULL UNIQUE,
     shared_with TEXT,
     revision INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE TABLE shelves (name TEXT PRIMARY KEY, size INTEGER NOT NULL) STRICT;

   CREATE TABLE memories (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     project INTEGER NOT NULL,
     id TEXT NOT NULL,
     kind TEXT NOT NULL,
     claim TEXT NOT NULL,
     likeness TEXT NOT NULL,
     idempotency_key TEXT,
     subject TEXT,
     object TEXT,
     confidence REAL NOT NULL,
     updated_at INTEGER NOT NULL,
     expires_at INTEGER,
     body TEXT NOT NULL,
     UNIQUE (project, id)
   ) STRICT;
   CREATE INDEX memories_by_claim ON memories (project, claim);
   CREATE INDEX memories_by_likeness ON memories (project, likeness);
   CREATE INDEX memories_by_key ON memories (project, idempotency_key) WHERE idempotency_key IS NOT NULL;
   CREATE INDEX memories_by_expiry ON memories (expires_at) WHERE expires_at IS NOT NULL;
   CREATE INDEX records_by_time ON memories (project, updated_at) WHERE kind = 'record';
   CREATE INDEX triplets_by_confidence ON memories (project, confidence, updated_at) WHERE kind = 'triplet';
   CREATE INDEX triplets_by_subject ON memories (project, subject, confidence, updated_at) WHERE subject IS NOT NULL;
   CREATE INDEX triplets_by_object ON memories (project, object, confidence, updated_at) WHERE object IS NOT NULL;
   CREATE VIRTUAL TABLE memory_terms USING fts5
     (terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_+#'");
   CREATE VIRTUAL TABLE memory_terms_counts USING fts5vocab (memory_terms, row);
   CREATE TABLE vectors (
     memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
     model TEXT NOT NULL,
     size INTEGER NOT NULL,
     vector BLOB NOT NULL
   ) STRICT;
   CREATE TABLE sightings (
     number INTEGER PRIMARY KEY,
     memory INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE,
     project INTEGER NOT NULL,
     was TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sightings_by_project ON sightings (project);
   CREATE TABLE removals (number INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT;
   CREATE TABLE outbox (
     project INTEGER NOT NULL,
     id TEXT NOT NULL,
     changed_at INTEGER NOT NULL,
     PRIMARY KEY (project, id)
   ) STRICT;

   CREATE TABLE session_files (
     number INTEGER PRIMARY KEY AUTOINCREMENT,
     path TEXT NOT NULL UNIQUE,
     session TEXT NOT NULL,
     project INTEGER NOT NULL,
     stamp TEXT NOT NULL DEFAULT '',
     position INTEGER NOT NULL DEFAULT 0,
     seam TEXT NOT NULL DEFAULT '',
     messages INTEGER NOT NULL DEFAULT 0,
     first_at INTEGER NOT NULL DEFAULT 9000000000000000,
     last_at INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE INDEX session_files_by_project ON session_files (project);
   CREATE INDEX session_files_by_session ON session_files (session);
   CREATE TABLE messages (
     id INTEGER PRIMARY KEY,
     entry TEXT NOT NULL,
     role TEXT NOT NULL,
     at INTEGER NOT NULL,
     text TEXT NOT NULL
   ) STRICT;
   CREATE VIRTUAL TABLE chat_terms USING fts5
     (terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_+#'");
   CREATE VIRTUAL TABLE chat_terms_counts USING fts5vocab (chat_terms, row);

   CREATE TABLE lessons (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     project TEXT NOT NULL,
     at INTEGER NOT NULL,
     attempts INTEGER NOT NULL DEFAULT 0,
     body TEXT NOT NULL
   ) STRICT;
   CREATE INDEX lessons_by_project ON lessons (project);
   CREATE TABLE offers (name TEXT PRIMARY KEY, accepted INTEGER) STRICT;
   CREATE TABLE chores (name TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT`,
];
