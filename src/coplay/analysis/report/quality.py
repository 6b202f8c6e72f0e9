"""Who is in the analysis, and everything unusual about their data."""

from collections import Counter
from collections.abc import Iterator

from coplay.analysis.measures import Results
from coplay.analysis.report.content import Item, Table, counted, listed
from coplay.analysis.report.details import Details
from coplay.analysis.report.methods import flattened, usual_settings
from coplay.analysis.sessions import Session


def exceptions(results: Results) -> Iterator[str]:
    """A line for each session that is not simply finished and analysed."""
    played = results.games.session.value_counts()
    for session in results.cohort.sessions:
        status, reason = session.standing
        if why := results.cohort.left_out.get(session.name):
            yield f"{session.name} is left out of the analysis ({why})."
        elif not session.finished or status == "dropped-out":
            state = f"dropped out ({reason})" if status == "dropped-out" else "is unfinished"
            games = f"{played.get(session.name, 0)} of {session.info.game_count} games"
            yield f"{session.name} {state}, after {games}. Only its whole blocks count."


def participants(results: Results) -> Iterator[Item]:
    rows = []
    for condition in results.conditions:
        own = [s for s in results.cohort.sessions if s.info.condition == condition]
        analysed = [s for s in own if s.name not in results.cohort.left_out]
        finished = sum(session.finished for session in analysed)
        rows.append([condition, finished, len(analysed) - finished, len(own) - len(analysed)])
    yield Table("Sessions.", ["Condition", "Finished", "Unfinished", "Left out"], rows)
    yield from exceptions(results)


def data_quality(results: Results, details: dict[str, Details]) -> Iterator[Item]:
    usual = usual_settings(results)
    game_flags: dict[str, list[str]] = {session.name: [] for session in results.cohort.sessions}
    flagged = results.games[results.games["flags"] != ""]
    for games, verb in ((results.void_games, "was void"), (flagged, "counts, but was flagged")):
        for name, game, why in zip(games.session, games.game, games["flags"], strict=True):
            game_flags[name].append(f"Game {game} {verb}: {why}")

    played = results.games.session.value_counts()
    flags, notes = [], []
    for session in results.cohort.sessions:
        own, settings = details[session.name], results.settings[session.name]
        found = [*_flags(session, own, played.get(session.name, 0)), *game_flags[session.name]]
        if settings is not (expected := usual[session.info.condition]):
            first, second = (flattened(s.model_dump(mode="json")) for s in (settings, expected))
            if keys := [key for key in first | second if first.get(key) != second.get(key)]:
                found.append(f"Differs from the rest of its condition in {listed(keys)}")
        flags += [[session.name, flag] for flag in found]
        notes += [[session.name, event.text] for event in own.events if event.kind == "note"]
    if flags:
        yield Table("Data-quality flags.", ["Session", "Flag"], flags, 2, folded=len(flags) > 40)
    else:
        yield "No session has a void or flagged game, a fault, missing steps or unusual settings."
    if notes:
        yield Table("The researcher's notes.", ["Session", "Note"], notes, 2)


def _flags(session: Session, details: Details, played: int) -> Iterator[str]:
    for kind, text in details.events:
        if kind in ("fault", "damage"):
            yield f"{kind.capitalize()}: {text}"
    if (launches := Counter(event.kind for event in details.events)["launch"]) > 1:
        yield f"Resumed {counted(launches - 1, 'time')}"
    if (stepless := played - len(details.games_with_steps)) > 0:
        yield f"No steps for {stepless} of {counted(played, 'game')}"
    if details.games_without_keys and not session.info.simulated:
        yield f"No key was pressed in {counted(details.games_without_keys, 'game')}"
