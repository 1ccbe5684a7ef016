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
];
