"""Agents and games from elsewhere: a session, an expert file, or the thesis's checkpoint."""

import zipfile
from pathlib import Path

import numpy as np

from coplay.errors import UserError
from coplay.learning.agent import Arrays, Experience
from coplay.learning.policy import thesis_actor_state
from coplay.learning.scaling import Scaling
from coplay.settings import SHIPPED, typed_path
from coplay.study.experience import experience_of
from coplay.study.packing import unpack
from coplay.study.store import STORE_NAME, Store
from coplay.tasks.reach import Reach
from coplay.tasks.task import Task

EXPERT_FORMAT = 1
EXPERT_GAMES = 50
MAX_EXPERT_BYTES = 1_000_000_000


def find_source(source: str, folder: Path) -> Path:
    path = SHIPPED / "expert.npz" if source == "shipped" else typed_path(source, folder)
    if not path.exists():
        raise UserError(f"Cannot find {path}")
    return path.parent if path.name == STORE_NAME else path


def load_agent(source: Path, task_kind: str, block: int | None = None) -> Arrays:
    """From a session, the agent that played test block `block`, or else the last one."""
    if (source / STORE_NAME).exists():
        with Store(source) as store:
            _require_task(source, store.info.settings["task"]["kind"], task_kind)
            return _session_agent(store, block)
    if block is not None:
        raise UserError(f"{source} is not a session, so it has no block {block}")
    if source.suffix == ".npz":
        return _expert_section(source, task_kind, "agent.")
    _require_task(source, "reach", task_kind)
    checkpoint = source / "actor_sac" if source.is_dir() else source
    return thesis_actor_state(checkpoint) | Scaling.none(Reach()).state()


def load_games(source: Path, task: Task, last_games: int | None = None) -> Experience:
    """The steps played there, judged again by this task's goal and rewards."""
    if (source / STORE_NAME).exists():
        with Store(source) as store:
            _require_task(source, store.info.settings["task"]["kind"], task.kind)
            games = _session_games(store, last_games)
    elif source.suffix == ".npz":
        games = _expert_section(source, task.kind, "games.")
    else:
        raise UserError(f"{source} is neither a session's folder nor an expert file")
    if not games:
        raise UserError(f"{source} holds no steps of games with an agent")
    played = Experience(**games)
    won = task.is_won(played.next_states.T)
    timed_out = played.timed_out & ~won
    rewards = task.reward(played.next_states.T, won, timed_out)
    return played._replace(won=won, timed_out=timed_out, rewards=rewards)


def made_from(source: Path) -> list[str]:
    """The identities of the sessions whose data a source holds."""
    if (source / STORE_NAME).exists():
        with Store(source) as store:
            return [store.info.identity]
    if source.suffix != ".npz":
        return []
    with np.load(source, allow_pickle=False) as expert:
        return [str(identity) for identity in expert.get("made_from", ())]


def freeze_expert(source: Path, out: Path, block: int | None = None) -> None:
    """Write an expert file: an agent and, from a session, its last games as demonstrations."""
    task_kind, games = "reach", {}
    if (source / STORE_NAME).exists():
        with Store(source) as store:
            task_kind = store.info.settings["task"]["kind"]
            games = _session_games(store, EXPERT_GAMES)
    agent = load_agent(source, task_kind, block)
    arrays: Arrays = {"format": np.array(EXPERT_FORMAT), "task": np.array(task_kind)}
    arrays["made_from"] = np.array(made_from(source), dtype=str)
    arrays |= {f"agent.{name}": array for name, array in agent.items()}
    arrays |= {f"games.{name}": array for name, array in games.items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("xb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _require_task(source: Path, found: str, needed: str) -> None:
    if found != needed:
        raise UserError(f"{source} is for the {found} task, not for {needed}")


def _session_agent(store: Store, block: int | None) -> Arrays:
    saved = store.latest_agent()
    if block is not None:
        by_block = {
            game.block: game.agent_hash
            for game in store.games().values()
            if game.phase == "test" and game.outcome != "void" and game.agent_hash
        }
        if block not in by_block:
            known = ", ".join(map(str, by_block)) or "none"
            raise UserError(f"{store.folder} has no agent for test block {block}; it has: {known}")
        saved = store.arrays(by_block[block])
    if saved is None or not (agent := unpack(saved)):
        raise UserError(f"{store.folder} holds no saved agent")
    return agent


def _session_games(store: Store, last_games: int | None) -> Arrays:
    games = [
        (game_id, game)
        for game_id, game in store.games().items()
        if game.phase != "practice" and game.outcome != "void"
    ]
    played = [
        experience_of(steps, game.outcome, choice_count=9)
        for game_id, game in games[-(last_games or len(games)) :]
        if (steps := store.steps(game_id))
    ]
    columns = map(np.concatenate, zip(*played, strict=True))
    return dict(zip(Experience._fields, columns, strict=False))


def _expert_section(path: Path, task_kind: str, prefix: str) -> Arrays:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EXPERT_BYTES:
                raise UserError(f"{path} unpacks to over the limit of {MAX_EXPERT_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as expert:
            if (version := int(expert["format"])) > EXPERT_FORMAT:
                raise UserError(f"{path} has format {version}, which needs a newer coplay")
            _require_task(path, str(expert["task"]), task_kind)
            return {n.removeprefix(prefix): expert[n] for n in expert if n.startswith(prefix)}
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise UserError(f"{path} is damaged, or not made by `coplay expert`: {error}") from error
