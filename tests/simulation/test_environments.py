import gymnasium
import pytest
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.utils import parallel_to_aec

from coplay.errors import UserError
from coplay.simulation.environments import PartneredEnv, TwoPlayerEnv
from coplay.simulation.reach_partner import ReachPartner
from coplay.tasks.reach import Reach

AT_THE_GOAL = {"kind": "reach", "starts_m": [[-0.264, 0.242]], "max_steps": 1}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["coplay/Reach-v0", "coplay/Maze-v0"])
def test_gymnasiums_checker_passes(name):
    check_env(gymnasium.make(name).unwrapped)


@pytest.mark.parametrize("task", ["reach", "maze"])
def test_pettingzoos_checkers_pass(task):
    parallel_api_test(TwoPlayerEnv(task), num_cycles=1000)
    parallel_seed_test(lambda: TwoPlayerEnv(task))
    api_test(parallel_to_aec(TwoPlayerEnv(task)), num_cycles=300)


def test_a_time_out_is_a_truncation_and_a_win_is_not():
    env = PartneredEnv(Reach(max_steps=2))
    env.reset(seed=0)
    assert [env.step(1)[1:4] for _ in range(2)] == [(-1, False, False), (-1, False, True)]
    with pytest.raises(ResetNeeded):
        env.step(1)
    env = PartneredEnv(AT_THE_GOAL)
    env.reset(seed=0)
    assert env.step(1)[1:4] == (10, True, False)


def test_each_player_moves_their_own_axis():
    env = TwoPlayerEnv(AT_THE_GOAL)
    env.reset(seed=0)
    observations, rewards, *_, infos = env.step({"agent": 2, "human": 0})
    assert infos["agent"]["state"][2:] == pytest.approx((0.034, -0.017), abs=0.001)
    assert observations["human"][2:] == pytest.approx((0.17, -0.085), abs=0.005)
    assert rewards == {"agent": 10, "human": 10}
    assert env.agents == []


@pytest.mark.parametrize("action", [-1, 3, 0.5, None])
def test_a_wrong_action_is_refused(action):
    env = PartneredEnv()
    env.reset(seed=0)
    with pytest.raises(InvalidAction):
        env.step(action)


def test_the_same_partner_practises_until_another_is_asked_for(monkeypatch):
    begun, begin = [], ReachPartner.begin

    def spy(partner, game, rng):
        begun.append((partner, game.number))
        begin(partner, game, rng)

    monkeypatch.setattr(ReachPartner, "begin", spy)
    env = PartneredEnv()
    for arguments in {}, {}, {"options": {"new_partner": True}}, {}, {"seed": 1}:
        env.reset(**arguments)
    partners, numbers = zip(*begun, strict=True)
    assert [partners.index(partner) for partner in partners] == [0, 0, 2, 2, 4]
    assert numbers == (1, 2, 1, 2, 1)


def test_a_partners_file_is_used(tmp_path):
    (path := tmp_path / "partners.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="partners file"):
        PartneredEnv(partners=path).reset()
