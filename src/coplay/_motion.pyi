"""The motion node's control law (src/motion), for simulations that run in process."""

from collections.abc import Sequence

class SimulatedArm:
    """The control law, driving a point that follows its commands after the arm's lag."""

    def __init__(
        self,
        *,
        x_min_m: float,
        x_max_m: float,
        y_min_m: float,
        y_max_m: float,
        human_acceleration_m_s2: float,
        agent_acceleration_m_s2: float,
        max_speed_m_s: float,
        lag_s: float,
    ) -> None: ...
    def reset(self, state: Sequence[float]) -> None:
        """Start a game in the steady state (x, y, vx, vy)."""

    def advance(self, ticks: int, agent: float, human: float) -> tuple[float, float, float, float]:
        """Run 8 ms ticks with the agent on x and the person on y, and return (x, y, vx, vy)."""
