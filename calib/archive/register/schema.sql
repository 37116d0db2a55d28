BEGIN IMMEDIATE;

CREATE TABLE IF NOT EXISTS archives (
    sha256 TEXT PRIMARY KEY,
    file TEXT NOT NULL,
    -- An archive is known by its log's last hash, which zipping it again does not change.
    log_head TEXT NOT NULL UNIQUE,
    first_head TEXT NOT NULL,  -- that of the session's first archive
    log_entries INTEGER NOT NULL,
    session TEXT NOT NULL,
    date TEXT,
    resit_of TEXT,
    sealed_at TEXT NOT NULL,
    signer TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS supersessions (
    archive TEXT NOT NULL REFERENCES archives,
    earlier TEXT NOT NULL,  -- a log_head, which need not be in the register
    PRIMARY KEY (earlier, archive)
);

CREATE TABLE IF NOT EXISTS results (
    archive TEXT NOT NULL REFERENCES archives,
    name TEXT NOT NULL,
    id TEXT,
    "index" TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    ruled INTEGER NOT NULL,
    cases INTEGER,
    bias REAL,
    lower REAL,
    upper REAL,
    tolerance REAL,
    kappa REAL,
    min_kappa REAL,
    PRIMARY KEY (archive, name, "index")
);

CREATE TABLE IF NOT EXISTS certificates (
    archive TEXT NOT NULL REFERENCES archives,
    code TEXT NOT NULL,
    name TEXT NOT NULL,
    id TEXT,
    indices TEXT,  -- a JSON list; null for one that was withdrawn
    expires TEXT,
    withdrawn TEXT CHECK (withdrawn IN ('superseded', 'revoked')),
    reason TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (archive, code)
);

-- The title and date on a certificate that was withdrawn, which need not be its archive's.
CREATE TABLE IF NOT EXISTS occasions (
    archive TEXT NOT NULL REFERENCES archives,
    code TEXT NOT NULL,
    session TEXT NOT NULL,
    date TEXT,
    PRIMARY KEY (archive, code)
);

-- Each person's group and day. Without a row or a date, the day is the archive's.
CREATE TABLE IF NOT EXISTS sittings (
    archive TEXT NOT NULL REFERENCES archives,
    name TEXT NOT NULL,
    "group" TEXT,
    date TEXT,
    PRIMARY KEY (archive, name)
);

-- Which standard was shown to whom.
CREATE TABLE IF NOT EXISTS showings (
    archive TEXT NOT NULL REFERENCES archives,
    session_id TEXT,
    practice INTEGER NOT NULL,
    "index" TEXT NOT NULL,
    viewers TEXT NOT NULL,  -- a JSON list of names and IDs
    fingerprints TEXT NOT NULL,  -- a JSON table, by case
    PRIMARY KEY (archive, "index")
);

-- The figures of the rule behind a result.
CREATE TABLE IF NOT EXISTS figures (
    archive TEXT NOT NULL REFERENCES archives,
    name TEXT NOT NULL,
    "index" TEXT NOT NULL,
    criteria TEXT NOT NULL,  -- a JSON list of each one's name, value, limit and whether it was met
    PRIMARY KEY (archive, name, "index")
);

CREATE VIEW IF NOT EXISTS current AS
SELECT * FROM archives WHERE log_head NOT IN (SELECT earlier FROM supersessions);

-- Version 1 kept the limits at the middle case. Only the archive has what is needed to average them.
CREATE TABLE IF NOT EXISTS middle_case_limits (archive TEXT PRIMARY KEY REFERENCES archives);
INSERT INTO middle_case_limits SELECT sha256 FROM archives, pragma_user_version WHERE user_version = 1;

PRAGMA user_version = 2;
COMMIT;
