"""/simulated_partner: the partner of `coplay simulate`, at the keys of the live graph."""

from pathlib import Path
from typing import Any

import rospy
from coplay_ros.msg import Screen as ScreenMessage
from coplay_ros.msg import State
from geometry_msgs.msg import Twist, Vector3

from coplay.display.screen import Screen
from coplay.ros import graph
from coplay.simulation.partner import Population, Reaction, draw_partner, read_population
from coplay.study.plan import Game, make_plan
from coplay.study.records import SessionInfo
from coplay.study.session import stored_condition
from coplay.study.store import Store
from coplay.study.streams import Streams


class LivePartner:
    """Keeps time by counting the plant's ticks, as the simulated world does."""

    def __init__(self, info: SessionInfo, population: Population | None) -> None:
        condition = stored_condition(info)
        self._task = condition.task
        self._practice_games = condition.protocol.practice_games
        self._streams = Streams(condition, info.seed)
        self._partner = draw_partner(self._streams, population)
        self._games = [game for game in make_plan(condition, info.seed) if isinstance(game, Game)]
        self._game: Game | None = None
        self._tick = 0
        self._reaction = Reaction(0.0, 0)
        self._keys = graph.publisher(graph.HUMAN_ACTION, Twist)
        graph.subscribe(graph.SCREEN, ScreenMessage, self._on_screen)
        graph.subscribe(graph.STATE, State, self._on_state)

    def _on_screen(self, message: Any) -> None:
        screen = Screen.model_validate_json(message.json)
        if screen.game:
            earlier = 0 if screen.practice else self._practice_games
            self._game = self._games[earlier + screen.game - 1]

    def _on_state(self, message: Any) -> None:
        game, ticks = self._game, self._task.ticks_per_step
        if not message.playing or game is None or game.players == "agent":
            self._tick = 0
            return
        if self._tick == 0:
            self._partner.begin(game, self._streams("partner", game.number))
        if self._tick % ticks == 0:
            self._reaction = self._partner.react(graph.state_of(message))
        after_s, human_action, agent_action = self._reaction[:3]
        if self._tick % ticks == min(int(after_s / self._task.tick_s), ticks - 1):
            graph.publish(self._keys, Twist(linear=Vector3(x=human_action, y=agent_action)))
        self._tick += 1


def main() -> None:
    rospy.init_node("simulated_partner")
    with Store(Path(rospy.get_param("/coplay/session"))) as store:
        file = rospy.get_param("/coplay/partners")
        LivePartner(store.info, read_population(Path(file)) if file else None)
    graph.start_heartbeat()
    rospy.spin()
