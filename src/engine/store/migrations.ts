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
];
