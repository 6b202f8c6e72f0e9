-- Format 1. docs/sessions.md describes it; records.py documents the columns.
CREATE TABLE session (info TEXT NOT NULL);

-- Named arrays as .npz, by the hash of their content: saved agents and transfer's inputs.
CREATE TABLE arrays (hash TEXT PRIMARY KEY, npz BLOB NOT NULL);
CREATE TABLE inputs (number INTEGER PRIMARY KEY, hash TEXT NOT NULL);

-- One row for each finished activity of the plan, with the agent as it was left.
CREATE TABLE progress (position INTEGER PRIMARY KEY, agent_hash TEXT);

CREATE TABLE games (
    id INTEGER PRIMARY KEY, position INTEGER NOT NULL,
    game INTEGER NOT NULL, block INTEGER NOT NULL, phase TEXT NOT NULL, outcome TEXT NOT NULL,
    steps INTEGER NOT NULL, reward REAL NOT NULL, score REAL NOT NULL, duration_s REAL NOT NULL,
    distance_m REAL NOT NULL, players TEXT NOT NULL, agent_hash TEXT, ended_at TEXT,
    flags TEXT NOT NULL
);
-- The task's state before and after the step follows, as x, y, ... and next_x, next_y, ...
CREATE TABLE steps (
    game_id INTEGER NOT NULL, step INTEGER NOT NULL, time_s REAL NOT NULL,
    agent_action INTEGER NOT NULL, human_action INTEGER NOT NULL, human_mean REAL NOT NULL,
    source TEXT NOT NULL, reward REAL NOT NULL, shaped_reward REAL NOT NULL,
    PRIMARY KEY (game_id, step)
) WITHOUT ROWID;
CREATE TABLE keys (game_id INTEGER NOT NULL, time_s REAL NOT NULL, human_action INTEGER NOT NULL);
CREATE TABLE updates (
    position INTEGER NOT NULL, block INTEGER NOT NULL, kind TEXT NOT NULL, count INTEGER NOT NULL,
    duration_s REAL NOT NULL, idle_s REAL NOT NULL,
    critic_loss REAL, actor_loss REAL, entropy_nats REAL, temperature REAL
);
CREATE TABLE answers (
    form TEXT NOT NULL, occasion TEXT NOT NULL, item TEXT NOT NULL, answer TEXT,
    medium TEXT NOT NULL, PRIMARY KEY (form, occasion, item)
);
-- Notes, faults, launches, and what an imported log lacked.
CREATE TABLE events (at TEXT NOT NULL, position INTEGER NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL);
