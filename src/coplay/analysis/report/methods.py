"""A methods text for the manuscript, made from the settings that the sessions stored."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from coplay.analysis.comparisons import Comparisons
from coplay.analysis.measures import Results
from coplay.analysis.report.content import NOTHING, Item, Table, counted, listed
from coplay.analysis.robust import RESAMPLES
from coplay.learning.settings import SacSettings
from coplay.study.condition import Condition
from coplay.tasks.task import Task

ROBOTS = {"sim": "a simulated UR3", "ur3": "a UR3", "external": "an arm with an external driver"}
PLAYERS = {
    "team": "The participant controlled one axis and the agent the other",
    "person": "The participant controlled one axis alone",
    "solo": "The participant controlled both axes",
    "pair": "Two people controlled an axis each",
    "agent": "The agent controlled both axes",
}
AGENTS = {"sac": "discrete Soft Actor-Critic", "adaptive": "coplay's adaptive Soft Actor-Critic"}


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """By dotted key, as text."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = (
                value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            )
    return flat


def usual_settings(results: Results) -> dict[str, Condition]:
    """By condition, the settings that most of its sessions had, the left-out ones last of all."""
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for session in results.cohort.sessions:
        counts = session.name not in results.cohort.left_out
        votes[session.info.condition][id(results.settings[session.name])] += counts
    by_id = {id(settings): settings for settings in results.settings.values()}
    return {name: by_id[own.most_common(1)[0][0]] for name, own in votes.items()}


def methods(results: Results, comparisons: Comparisons, seed: int) -> Iterator[Item]:
    conditions = usual_settings(results)
    imported = any(session.info.origin == "imported" for session in results.cohort.sessions)
    parts = [_task, _protocol] if imported else [_task, _protocol, _agent, _updates, _transfer]
    text = [_participants(results), *(_by_condition(conditions, part) for part in parts)]
    yield " ".join(filter(None, [*text, _analysis(comparisons, seed)]))
    if imported:
        yield (
            "The settings of imported sessions are inferred from their logs, which say nothing "
            "of the learner or the transfer method. Add those to the text yourself."
        )
        return
    flat = {
        name: flattened(
            settings.model_dump(mode="json", exclude={"forms": True, "display": {"texts"}})
        )
        for name, settings in conditions.items()
    }
    keys = dict.fromkeys(key for settings in flat.values() for key in settings)
    rows = [[key, *(settings.get(key, NOTHING) for settings in flat.values())] for key in keys]
    header = ["Setting", *flat]
    if differing := [row for row in rows if len(set(row[1:])) > 1]:
        yield Table("The settings in which the conditions differ.", header, differing, len(header))
    if shared := [row[:2] for row in rows if len(set(row[1:])) == 1]:
        yield Table("The settings of every condition.", ["Setting", "Value"], shared, 2, True)


def _by_condition(conditions: dict[str, Condition], describe: Callable[[Condition], str]) -> str:
    """One sentence if it holds for all the conditions, or else one for each set of them."""
    sentences = defaultdict(list)
    for name, condition in conditions.items():
        sentences[describe(condition)].append(name)
    if len(sentences) == 1:
        return next(iter(sentences))
    return " ".join(
        f"In {listed(names)}, {text[0].lower()}{text[1:]}"
        for text, names in sentences.items()
        if text
    )


def _participants(results: Results) -> str:
    cohort = results.cohort
    sizes = Counter(session.info.condition for session in cohort.analysed)
    who = "simulated partner" if cohort.kind.simulated_partner else "participant"
    groups = listed(f"{sizes[name]} in {name}" for name in results.conditions)
    text = f"We analysed the sessions of {counted(sizes.total(), who)} ({groups})"
    if unfinished := sum(not session.finished for session in cohort.analysed):
        text += f", {unfinished} of them unfinished"
    if cohort.left_out:
        text += f", and left out {counted(len(cohort.left_out), 'further session')}"
    infos = [session.info for session in cohort.analysed or cohort.sessions]
    robots = sorted({ROBOTS[info.robot] for info in infos if info.robot in ROBOTS})
    text += f". The task was {cohort.kind.task}" + (f", on {listed(robots)}" if robots else "")
    versions = sorted({info.code_version for info in infos if info.origin != "imported"})
    return text + (f", run with coplay {listed(versions)}." if versions else ".")


def _task(condition: Condition) -> str:
    task, protocol = condition.task, condition.protocol
    if protocol.game_count == protocol.practice_games:
        task, players = task.for_practice(), task.practice_players
    else:
        players = protocol.players
    # A task may have further rewards of its own, such as the maze's `distance_reward`.
    extras = "".join(
        f", and {key} = {value}"
        for key, value in task
        if key.endswith("_reward") and value and key not in Task.model_fields
    )
    return (
        f"{PLAYERS[players]}. A game was lost unless the goal was reached within "
        f"{counted(task.max_steps, 'step')} of {task.step_s:g} s, with a reward of "
        f"{task.step_reward:g} a step and {task.win_reward:g} for the winning one{extras}."
    )


def _protocol(condition: Condition) -> str:
    protocol = condition.protocol
    each_round = {
        counted(protocol.training_games, "training game"): protocol.training_games,
        f"a break of at least {protocol.break_s:g} s": protocol.break_s,
        counted(protocol.test_games, "test game"): protocol.test_games,
    }
    parts = []
    if protocol.practice_games:
        parts.append(counted(protocol.practice_games, "familiarisation game"))
    if protocol.baseline_games:
        parts.append(f"{counted(protocol.baseline_games, 'test game')} with a random agent")
    if protocol.rounds and any(each_round.values()):
        played = listed(text for text, amount in each_round.items() if amount)
        parts.append(f"{counted(protocol.rounds, 'round')} of {played}")
    text = f"A session was {', then '.join(parts)}."
    if at_random := protocol.random_training_games:
        games = f"{at_random} training games" if at_random > 1 else "training game"
        text += f" The agent chose at random in the first {games}."
    if asked := [
        f"“{form.title or name}” ({counted(len(form.items), 'item')}"
        + (")" if form.validated else ", not validated)")
        for name, form in condition.forms.items()
        if form.items
    ]:
        text += f" The questionnaires were {listed(asked)}."
    return text


def _agent(condition: Condition) -> str:
    agent = condition.agent
    if condition.protocol.players not in ("team", "agent"):
        return ""
    text = f"The agent was {AGENTS.get(agent.kind, f'of the kind {agent.kind}')}"
    if isinstance(agent, SacSettings):
        text += (
            f", with hidden layers of {listed(agent.hidden_units)} units, batches of "
            f"{agent.batch_size}, a discount of {agent.discount:g}, and learning rates of "
            f"{agent.actor_learning_rate:g} (actor) and {agent.critic_learning_rate:g} (critics)"
        )
    return f"{text}."


def _updates(condition: Condition) -> str:
    schedule, parts = condition.updates, []
    if any(rounds := schedule.by_round(condition.protocol.rounds)):
        if len(set(rounds)) == 1:
            parts.append(f"{counted(rounds[0], 'update')} after each round's training games")
        else:
            parts.append(f"{listed(f'{n:,}' for n in rounds)} updates in the successive rounds")
    if schedule.after_each_game:
        parts.append(f"{counted(schedule.after_each_game, 'update')} after each training game")
    if schedule.online_per_step:
        parts.append(f"{counted(schedule.online_per_step, 'update')} after each training step")
    return f"Training took {listed(parts)}." if parts else ""


def _transfer(condition: Condition) -> str:
    described = [method.in_words() for method in condition.transfer]
    return f"Knowledge was transferred by {listed(described)}." if described else ""


def _analysis(comparisons: Comparisons, seed: int) -> str:
    text = "Measures were averaged for each participant and block. Void games were not counted."
    tests = {
        "shapiro_wilk": "Shapiro-Wilk's test in each cell",
        "robust_mixed_anova": "a heteroscedastic ANOVA on 20% trimmed means",
        "bootstrap": "percentile bootstrap tests on the modified one-step M-estimator "
        f"({RESAMPLES:,} resamples, seed {seed})",
        "robust_d": "Algina, Keselman and Penfield's robust d as the effect size",
    }
    made = {row.test for row in comparisons.rows}
    used = [words for test, words in tests.items() if test in made]
    return f"{text} For the test blocks we used {listed(used)}." if used else text
