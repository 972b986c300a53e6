CREATE TABLE sources (
    id    INTEGER PRIMARY KEY,
    path  TEXT NOT NULL UNIQUE, -- the folder, absolute
    kind  TEXT NOT NULL,        -- experiment, sweep, study or tournament
    game  TEXT                  -- a tournament's
);
CREATE TABLE settings (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    name      TEXT NOT NULL -- a sweep's values, a study's arm, or an experiment's folder
);
CREATE INDEX settings_by_source ON settings (source_id);
CREATE TABLE setting_values (
    setting_id INTEGER NOT NULL REFERENCES settings ON DELETE CASCADE,
    key        TEXT NOT NULL,    -- dotted, as in trainer.kind
    value,                       -- a number, 0 or 1, or text; a list is its TOML
    swept      INTEGER NOT NULL,
    PRIMARY KEY (setting_id, key)
);
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY,
    setting_id INTEGER NOT NULL REFERENCES settings ON DELETE CASCADE,
    seed       INTEGER NOT NULL,
    fresh      INTEGER NOT NULL, -- 1 if it scores a sweep's best again
    status     TEXT NOT NULL,    -- done, unfinished or failed
    error      TEXT,
    folder     TEXT,             -- its mind's, from the source's
    UNIQUE (setting_id, seed)
);
CREATE TABLE curves (
    run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    episodes  INTEGER NOT NULL,
    decisions INTEGER NOT NULL,
    wins      INTEGER NOT NULL,
    draws     INTEGER NOT NULL,
    losses    INTEGER NOT NULL,
    value     REAL,
    PRIMARY KEY (run_id, episodes)
) WITHOUT ROWID;
CREATE TABLE figures ( -- the other columns of curves.csv; an empty cell has no row
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    episodes INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    REAL NOT NULL,
    PRIMARY KEY (run_id, episodes, name)
) WITHOUT ROWID;
CREATE TABLE matches (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    mind      TEXT NOT NULL,
    opponent  TEXT NOT NULL,
    seat      TEXT NOT NULL, -- the mind's faction
    wins      INTEGER NOT NULL,
    draws     INTEGER NOT NULL,
    losses    INTEGER NOT NULL,
    PRIMARY KEY (source_id, mind, opponent, seat)
);
CREATE TABLE ratings (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    mind      TEXT NOT NULL,
    rating    REAL NOT NULL,
    low       REAL NOT NULL,
    high      REAL NOT NULL,
    PRIMARY KEY (source_id, mind)
);
