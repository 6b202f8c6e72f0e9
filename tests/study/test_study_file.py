import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay.errors import UserError
from coplay.study.session import Setup
from coplay.study.study_file import load_study, shipped_studies


def load(tmp_path, text, **options):
    path = tmp_path / "mine.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study(path, **options)


def test_the_shipped_studies_have_their_public_conditions():
    studies = {name: load_study(name) for name in shipped_studies()}
    assert {name: list(study.conditions) for name, study in studies.items() if name != "maze"} == {
        "demo": ["default"],
        "thesis": ["no-transfer", "ppr"],
        "transfer": ["no-transfer", "ppr", "demonstrations", "shaping", "adaptive"],
        "rapid": ["adaptive", "reference"],
        "maze-rapid": ["adaptive", "reference"],
    }
    for study in studies.values():
        for name, condition in study.conditions.items():
            assert len(Setup.load(study, name).inputs) == len(condition.transfer)


@pytest.mark.parametrize(
    ("lines", "refusal"),
    [
        ("display:\n  sound: Fasle", "line 3: display.sound"),
        ("protocol:\n  rounds: 1#12", "line 3: protocol.rounds"),
        ("protocol:\n  rounds: true", "line 3: protocol.rounds"),
        ("protocol:\n  rounds: 2.5", "line 3: protocol.rounds"),
        ("protocol:\n  rounds:", "line 3: protocol.rounds"),
        ("protocol:\n  break_s: 1:30", "line 3: protocol.break_s"),
        ("protocol:\n  break_s: 1,5", "line 3: protocol.break_s"),
        ("protocol:\n  ronuds: 3", "line 3: protocol.ronuds: there is no such setting"),
        ("protocol:\n  players: pair", "line 3: protocol.players"),
        ("protocol:\n  after: [nowhere]", "line 3: protocol.after: no form is called nowhere"),
        ("protocol:\n  rounds: 9999", "line 2: protocol: has 199,997 games"),
        ("agent:\n  target_entropy_nats: 1.2", "line 3: agent.target_entropy_nats: must be below"),
        ("agent:\n  discount: .nan", "line 3: agent.discount"),
        ("agent:\n  kind: dqn", "line 3: agent.kind: must be one of sac"),
        ("agent:\n  kind: os:getcwd", "line 3: agent.kind: os:getcwd is not a subclass"),
        ("agent:\n  hidden_units:\n  - 8\n  - 0", "line 5: agent.hidden_units.1"),
        ("task:\n  max_speed_m_s: 2", "line 3: task.max_speed_m_s"),
        ("task:\n  step_s: 0.1", "line 3: task.step_s: must be a whole number of ticks"),
        ("task:\n  goal_m: [0, 0]", "goal_m .* is outside the workspace"),
        ("updates:\n  offline: 0\n  per_round: [1, 2]", "line 4: updates.per_round: must list 7"),
        ("updates: {offline: 0, per_round: [1], schedule: descending}", "leave schedule as even"),
        ("conditions:\n  a:\n  b:\n    seed: -1", "line 5: seed"),
        ("conditions:\n  a:\n    transfer:\n    - kind: shaping\n      scale: x", "line 6"),
        ("conditions:\n  ../a:", "line 3: conditions"),
        ("conditions: [a, b]", "line 2: conditions"),
        ("seed: 1\nseed: 2", "line 3: seed is given twice"),
        ("format: 2", "line 2: format"),
        ("task:\n\tkind: reach", "line 3: not valid YAML"),
        ("seed:\xa01\ntask: {}", "non-breaking spaces"),
        ("seed: &a [*a]", "levels deep"),
        ("seed: " + "[" * 5000, "levels deep"),
        ("# " + "x" * 1_000_000, "larger than the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_refused_by_key_and_line(tmp_path, lines, refusal):
    with pytest.raises(UserError, match=refusal):
        load(tmp_path, f"extends: thesis\n{lines}\n")


def test_a_setting_that_every_inherited_condition_replaces_is_refused(tmp_path):
    with pytest.raises(UserError, match="line 2: offline would have no effect"):
        load(tmp_path, "extends: maze\nupdates: {offline: 200}")
    study = load(tmp_path, "extends: maze\nupdates: {offline: 200}\nconditions: {mine: }")
    assert study.conditions["mine"].updates.offline == 200


def test_a_file_cannot_extend_itself(tmp_path):
    with pytest.raises(UserError, match="circle"):
        load(tmp_path, "extends: mine.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_mean_what_was_typed(tmp_path, encoding):
    text = """---
extends: Demo
seed: 010
agent: {actor_learning_rate: 3e-4}
display: {sound: No}
protocol: {before: [], after: [f]}
forms:
  f: {title: Όχι, items: [{id: 1, text: 2024-01-02, kind: choice, choices: [Yes, No]}]}
"""
    condition = load(tmp_path, text.replace("\n", "\r\n").encode(encoding)).conditions["default"]
    assert (condition.seed, condition.agent.actor_learning_rate) == (10, 0.0003)
    assert condition.display.sound is False
    assert list(condition.forms) == ["f"]
    assert condition.forms["f"].items[0].choices == ("Yes", "No")


def test_conditions_lie_over_the_file_and_overrides_over_both(tmp_path):
    text = """
extends: thesis
agent: {batch_size: 64}
conditions:
  slow: {task: {lag_s: 0.1}}
  ceiling: {agent: {kind: reference}}
"""
    study = load(tmp_path, text, overrides={"task.goal_radius_m": "0.02"})
    slow, ceiling = study.conditions.values()
    assert study.name == "mine"
    assert (slow.task.lag_s, slow.agent.batch_size, slow.agent.observations) == (0.1, 64, "raw")
    assert (ceiling.task.lag_s, ceiling.agent.kind) == (0.03, "reference")
    assert slow.task.goal_radius_m == ceiling.task.goal_radius_m == 0.02


def test_a_path_is_relative_to_where_it_was_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    (tmp_path / "sub").mkdir()
    base = "extends: demo\ntransfer: [{kind: policy-reuse, expert: e.npz}]"
    (tmp_path / "sub" / "base.yaml").write_text(base)
    for overrides, expert in ({}, "sub/e.npz"), ({"transfer.0.expert": "f.npz"}, "../f.npz"):
        study = load(tmp_path, "extends: sub/base.yaml", overrides=overrides)
        assert study.conditions["default"].transfer[0].expert == expert


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2000), st.integers(0, 12), st.text(":-[]{},&*#'\"\n 1ax", max_size=6))
def test_a_slip_anywhere_loads_or_is_refused(tmp_path_factory, place, removed, typed):
    text = shipped_studies()["thesis"].read_text()
    place %= len(text)
    try:
        study = load(
            tmp_path_factory.mktemp("slip"), text[:place] + typed + text[place + removed :]
        )
    except UserError as refusal:
        assert "mine.yaml" in str(refusal)  # noqa: PT017
    else:
        assert study.conditions
