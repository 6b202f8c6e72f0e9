import pytest

from tests.support.arm_graph import arm_graph

BRISK = {"reset_gain_per_s": 6.0, "human_acceleration_m_s2": 1.0}


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    with arm_graph(tmp_path_factory.mktemp("ros"), arm=BRISK) as graph:
        yield graph


@pytest.fixture
def graph(shared_graph):
    """A whole graph, unarmed and at rest in the middle, with the dead nodes respawned."""
    shared_graph.restore()
    return shared_graph
