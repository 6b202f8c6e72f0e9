"""All the sessions under a folder as CSV tables, streamed one row at a time."""

import contextlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from coplay.analysis.answers import read_answers, stored_forms
from coplay.analysis.columns import KEY, Table, exported_tables
from coplay.analysis.output import CsvFile, drafting, write_csv
from coplay.analysis.sessions import Session, reading
from coplay.errors import UserError
from coplay.progress import with_progress
from coplay.study.derived import record_derived
from coplay.study.store import Store, state_columns

Row = Sequence[object]


def export(sessions: Sequence[Session], out: Path, anonymise: bool = False) -> list[Path]:
    """Write the tables and their dictionary into `out`, and give the files."""
    state_names = list(dict.fromkeys(name for s in sessions for name in s.info.state_names))
    tables = exported_tables(state_names, anonymise)
    if anonymise:
        _require_nothing_else(out, {f"{name}.csv" for name in (*tables, "dictionary")})
    keyed = _with_new_codes(sessions) if anonymise else [_keyed(s) for s in sessions]

    written: list[Path] = []
    with drafting(out, "export", written) as draft, contextlib.ExitStack() as stack:
        files = {}
        for name, table in tables.items():
            header = [column.name for column in (*KEY, *table.columns)]
            file = CsvFile(draft / f"{name}.csv", header)
            files[name] = stack.enter_context(contextlib.closing(file))
        for key, session in with_progress(keyed, "Exporting"):
            with reading(session.folder) as store:
                for name, table in tables.items():
                    if table.source:
                        rows = _query(store, table, set(state_names))
                    else:
                        records = _records(name, session, store, anonymise)
                        rows = ([record[c.name] for c in table.columns] for record in records)
                    files[name].write((*key, *row) for row in rows)
        dictionary = _dictionary(tables, sessions)
        write_csv(draft / "dictionary.csv", ("table", "column", "meaning"), dictionary)
    kind = "anonymised export" if anonymise else "export"
    record_derived((session.folder for session in sessions), kind, out, files=written)
    return written


def _keyed(session: Session, participant: str = "", name: str = "") -> tuple[Row, Session]:
    info = session.info
    participant, name = participant or info.participant, name or session.name
    key = (participant, info.condition, info.study, name, int(info.simulated))
    return (*key, session.standing.status), session


def _with_new_codes(sessions: Sequence[Session]) -> list[tuple[Row, Session]]:
    """Codes and order come from the system's random source, and the mapping is kept nowhere."""
    people = defaultdict(list)
    for session in secrets.SystemRandom().sample(sessions, len(sessions)):
        people[session.info.study, session.info.simulated, session.info.participant].append(session)
    numbers = sorted(secrets.SystemRandom().sample(range(10**8), len(people)))
    return [
        _keyed(session, f"X{number:08}", f"X{number:08}-{count}")
        for number, own in zip(numbers, people.values(), strict=True)
        for count, session in enumerate(own, start=1)
    ]


def _require_nothing_else(out: Path, names: set[str]) -> None:
    others = {path.name for path in out.glob("[!.]*")} - names - {"coplay-export-draft"}
    if others:
        raise UserError(
            f"{out} already holds {min(others)}, which could be shared by mistake. "
            "An anonymised export needs a folder of its own."
        )


def _query(store: Store, table: Table, all_state_names: set[str]) -> Iterable[Row]:
    own = store.info.state_names
    # A session of another task has other numbers in its state: those are left empty.
    state = {prefix + name: "NULL" for prefix in ("", "next_") for name in all_state_names}
    state |= zip([*own, *(f"next_{name}" for name in own)], state_columns(store.info), strict=True)
    selected = ", ".join(c.sql or state.get(c.name, c.name) for c in table.columns)
    parameters = {"max_steps": store.info.settings["task"]["max_steps"]}
    return store.connection.execute(f"SELECT {selected} FROM {table.source}", parameters)


def _records(
    table: str, session: Session, store: Store, anonymise: bool
) -> Iterable[Mapping[str, object]]:
    if table == "answers":
        return [a._asdict() for a in read_answers(store) if not (anonymise and a.kind == "text")]
    facts = {
        "reason": session.standing.reason,
        "finished": int(store.finished),
        "games_played": sum(game.outcome != "void" for game in store.games().values()),
        "games_planned": store.info.game_count,
        "task": store.info.settings["task"]["kind"],
    }
    return [vars(store.info) | facts]


def _dictionary(tables: dict[str, Table], sessions: Sequence[Session]) -> Iterator[Row]:
    for name, table in tables.items():
        yield from ((name, column.name, column.meaning) for column in (*KEY, *table.columns))
    items = set()
    for session in sessions:
        for name, form in stored_forms(session.info).items():
            for item in form.items:
                offered = {
                    "scale": f"1 {item.low} to {item.points} {item.high}"
                    + ("; reversed" if item.reversed else ""),
                    "choice": " | ".join(item.choices),
                    "text": "free text",
                }[item.kind]
                items.add(("answers", f"item {name}/{item.id}", f"{item.text} ({offered})"))
    yield from sorted(items)
