"""The exported tables. One description gives the query, the header and the data dictionary."""

from collections.abc import Sequence
from typing import NamedTuple


class Column(NamedTuple):
    name: str
    meaning: str
    sql: str = ""
    """Where it is not the store's column of the same name."""
    private: bool = False
    """A clock time, free text or a link to the stored session: never in an anonymised export."""


class Table(NamedTuple):
    source: str
    """The query from FROM on. Empty where the rows are made in Python."""
    columns: Sequence[Column]


KEY = (
    Column("participant", "The participant's code"),
    Column("condition", "The study's condition"),
    Column("study", "The study's name"),
    Column("session", "Unique to the session, also where two share a participant's code"),
    Column("simulated", "1 if a simulated partner played, 0 if a person did"),
    Column("status", "enrolled, unenrolled, dropped-out, or pilot or excluded: not for analysis"),
)

_GAMES = (
    "(SELECT *, row_number() OVER (PARTITION BY game ORDER BY id) AS attempt"
    " FROM games ORDER BY id) AS games"
)
_GAME = (
    Column("game", "The game's number in the session, from 1"),
    Column("attempt", "From 1. A void game is played again under the same number"),
    Column("block", "From 1, counted apart for each phase"),
    Column("phase", "practice, train or test"),
    Column("outcome", "The game's: win, loss, or void, which counts in no measure"),
)

_SESSIONS = (
    Column("reason", "Why the session has its status", private=True),
    Column("finished", "1 if the session was played to its end"),
    Column("games_played", "Games that count, so without the void ones"),
    Column("games_planned", "Games in the whole session"),
    Column("task", "reach, maze, or the class of a task of your own"),
    Column("origin", "live, simulated (in process) or imported"),
    Column("robot", "sim, ur3, external, or none for a task without the arm"),
    Column("seed", "Decides the session's random draws", private=True),
    Column("code_version", "The release and commit that began the session", private=True),
    Column("created_at", "When the session began, or was imported (UTC)", private=True),
)

_GAME_RESULTS = (
    Column("steps", "Agent steps played"),
    Column("reward", "The sum of the steps' rewards, without shaping"),
    Column("score", "The score that the participant saw"),
    Column("duration_s", "Play time in seconds, without pauses"),
    Column("distance_m", "The path's length: metres on the arm, otherwise the task's own unit"),
    Column(
        "normalised_distance",
        "distance_m × steps / the most steps that a game may have. Empty for practice games",
        "CASE WHEN phase != 'practice' THEN distance_m * steps / :max_steps END",
    ),
    Column("players", "team, person (own axis only), solo (both axes), pair or agent"),
    Column("flagged", "1 if the game is void or something was unusual about it", "flags != ''"),
    Column("flags", "Why the game is void, or what was unusual about it", private=True),
    Column("agent_hash", "The saved agent as the game began", private=True),
    Column("ended_at", "When the game ended (UTC)", private=True),
)

_STEPS = (
    Column("step", "From 1 in each game"),
    Column("time_s", "Play time at the end of the step, in seconds"),
    Column("agent_action", "-1, 0 or 1 on the agent's axis"),
    Column("human_action", "-1, 0 or 1: the key in force at the end of the step"),
    Column("human_mean", "The person's action, averaged over the step"),
    Column("source", "Who chose agent_action: random, own, expert, person, none or unknown"),
    Column("reward", "The task's reward for the step", "steps.reward"),
    Column("shaped_reward", "The reward that the agent learned from"),
)

_KEYS = (
    Column("time_s", "Play time at which the person's action changed, in seconds"),
    Column("human_action", "-1, 0 or 1 from then on"),
)

_UPDATES = (
    Column("block", "The round of training, from 1"),
    Column("kind", "offline (between games) or online (during one game)"),
    Column("count", "Gradient updates"),
    Column("duration_s", "Seconds of computing"),
    Column("idle_s", "Seconds without a game because of the updates or their break"),
    Column("critic_loss", "Mean over the updates"),
    Column("actor_loss", "Mean over the updates"),
    Column("entropy_nats", "The policy's entropy, mean over the updates"),
    Column("temperature", "The weight of entropy after the updates"),
)

_ANSWERS = (
    Column("form", "The questionnaire's name"),
    Column("occasion", "before, round-1, round-2 and so on, or after"),
    Column("item", "The item's id"),
    Column("kind", "scale, choice or text"),
    Column("answer", "The rating, choice or text as given. Empty if skipped"),
    Column("score", "The rating, turned round if the item is reversed"),
    Column("medium", "screen or paper"),
)

_NOTES = (
    Column("at", "When (UTC)", private=True),
    Column("kind", "note, fault, launch, or damage found in an imported log", private=True),
    Column("text", "What was noted", private=True),
)


def exported_tables(state_names: Sequence[str], anonymise: bool) -> dict[str, Table]:
    """By name, each table with the columns that follow `KEY`."""
    state = [
        Column(
            prefix + name, f"The task's {name} {when} the step, in its own units (SI on the arm)"
        )
        for prefix, when in (("", "before"), ("next_", "after"))
        for name in state_names
    ]
    # CROSS JOIN keeps SQLite from reordering, so that steps stream out in the order played.
    steps = f"{_GAMES} CROSS JOIN steps ON game_id = games.id"
    tables = {
        "sessions": Table("", _SESSIONS),
        "games": Table(_GAMES, (*_GAME, *_GAME_RESULTS)),
        "steps": Table(steps, (*_GAME, *_STEPS, *state)),
        "keys": Table(f"keys CROSS JOIN {_GAMES} ON game_id = games.id", (*_GAME, *_KEYS)),
        "updates": Table("updates", _UPDATES),
        "answers": Table("", _ANSWERS),
        "notes": Table("events", _NOTES),
    }
    return {
        name: table._replace(columns=columns)
        for name, table in tables.items()
        if (columns := [column for column in table.columns if not (anonymise and column.private)])
    }
