// coplay._motion: the control law for simulations that run in process.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "motion/control_law.hpp"

namespace coplay {
namespace {

/// The control law, driving a point that follows its commands after the arm's lag.
class SimulatedArm {
 public:
  explicit SimulatedArm(const GameRules& rules)
      : law_(rules), lag_{DelayLine(rules.lag_s), DelayLine(rules.lag_s)} {
    law_.arm();
    reset({rules.centre_m()[0], rules.centre_m()[1], 0, 0});
  }

  void reset(const std::array<double, 4>& state) {
    if (!std::all_of(state.begin(), state.end(), [](double v) { return std::isfinite(v); })) {
      throw std::invalid_argument("the state must be finite");
    }
    feedback_.position_m = {state[0], state[1]};
    velocity_m_s_ = {state[2], state[3]};
    law_.play();
    law_.assume_velocity(velocity_m_s_);
    for (std::size_t axis = 0; axis < 2; ++axis) lag_[axis].fill(velocity_m_s_[axis]);
  }

  std::tuple<double, double, double, double> advance(unsigned ticks, double agent, double human) {
    law_.act(kAgentAxis, agent);
    law_.act(kHumanAxis, human);
    for (unsigned tick = 0; tick < ticks; ++tick) {
      const Planar command_m_s = law_.tick(feedback_);
      for (std::size_t axis = 0; axis < 2; ++axis) {
        velocity_m_s_[axis] = lag_[axis].push(command_m_s[axis]);
        feedback_.position_m[axis] += velocity_m_s_[axis] * kTickS;
      }
    }
    return {feedback_.position_m[0], feedback_.position_m[1], velocity_m_s_[0], velocity_m_s_[1]};
  }

 private:
  ControlLaw law_;
  std::array<DelayLine, 2> lag_;
  Feedback feedback_;
  Planar velocity_m_s_{};
};

void construct(SimulatedArm* self, double x_min_m, double x_max_m, double y_min_m, double y_max_m,
               double human_acceleration_m_s2, double agent_acceleration_m_s2, double max_speed_m_s,
               double lag_s) {
  GameRules rules;
  rules.min_m = {x_min_m, y_min_m};
  rules.max_m = {x_max_m, y_max_m};
  rules.acceleration_m_s2[kAgentAxis] = agent_acceleration_m_s2;
  rules.acceleration_m_s2[kHumanAxis] = human_acceleration_m_s2;
  rules.max_speed_m_s = max_speed_m_s;
  rules.lag_s = lag_s;
  new (self) SimulatedArm(rules);
}

}  // namespace
}  // namespace coplay

NB_MODULE(_motion, module) {
  using coplay::SimulatedArm;
  using namespace nanobind::literals;
  nanobind::class_<SimulatedArm>(module, "SimulatedArm")
      .def("__init__", &coplay::construct, nanobind::kw_only(), "x_min_m"_a, "x_max_m"_a,
           "y_min_m"_a, "y_max_m"_a, "human_acceleration_m_s2"_a, "agent_acceleration_m_s2"_a,
           "max_speed_m_s"_a, "lag_s"_a)
      .def("reset", &SimulatedArm::reset, "state"_a)
      .def("advance", &SimulatedArm::advance, "ticks"_a, "agent"_a, "human"_a);
}
