"""Games in the simulated world, without a store."""

import numpy as np

from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition
from coplay.study.plan import Game
from coplay.study.streams import Streams


def steps_taken(task, controller, people, games, first_person=0):
    """By person and game. A controller that gives None leaves both axes to the person."""
    condition = Condition(task=task)
    steps = np.zeros((people, games), int)
    for person in range(people):
        world = SimulatedWorld(Streams(condition, first_person + person))
        for game in range(games):
            start = task.starts[game % len(task.starts)]
            state = world.reset(Game(game + 1, "test", 1, task, start))
            while not task.is_won(state) and steps[person, game] < task.max_steps:
                state = world.step(controller(state)).state
                steps[person, game] += 1
    return steps
