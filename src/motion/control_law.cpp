#include "motion/control_law.hpp"

#include <algorithm>
#include <cmath>

namespace coplay {
namespace {

constexpr std::array<std::size_t, 2> kAxes{kAgentAxis, kHumanAxis};
constexpr double kBrakingPerTickMS = kBrakingMS2 * kTickS;
constexpr double kWallSlackM = 1e-5;
constexpr double kNudgeGainPerS = 10;

/// Lowers a speed towards a wall until one more tick at it, then full braking, fits into the room.
double brake_for_wall(double speed_m_s, double room_m) {
  if (speed_m_s * (kTickS + speed_m_s * (0.5 / kBrakingMS2)) <= room_m) return speed_m_s;
  if (room_m <= 0) return 0;
  const double allowed_m_s =
      std::sqrt(kBrakingPerTickMS * kBrakingPerTickMS + 2 * kBrakingMS2 * room_m) -
      kBrakingPerTickMS;
  return std::max(allowed_m_s, 0.0);
}

double nudge(double outside_m) { return std::min(kNudgeGainPerS * outside_m, kBrakingPerTickMS); }

void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

}  // namespace

bool GameRules::contains(const Planar& position_m, double margin_m) const {
  return std::all_of(kAxes.begin(), kAxes.end(), [&](std::size_t axis) {
    return position_m[axis] >= min_m[axis] - margin_m && position_m[axis] <= max_m[axis] + margin_m;
  });
}

ControlLaw::ControlLaw(const GameRules& rules)
    : rules_(rules), sent_{DelayLine(rules.lag_s), DelayLine(rules.lag_s)} {
  for (const auto axis : kAxes) {
    const double width_m = rules.max_m[axis] - rules.min_m[axis];
    require(std::isfinite(width_m) && width_m > 0,
            "the workspace's minimum must be below its maximum on both axes");
    require(std::isfinite(rules.acceleration_m_s2[axis]), "accelerations must be finite");
  }
  require(std::isfinite(rules.max_speed_m_s) && rules.max_speed_m_s > 0,
          "max_speed_m_s must be positive");
}

void ControlLaw::arm() {
  if (armed()) return;
  fault_reason_.clear();
  enter(Mode::kHold);
}

void ControlLaw::hold() {
  if (!moving()) return;
  mode_ = Mode::kBrake;
  actions_ = {};
}

void ControlLaw::reset(const ResetRequest& request) {
  if (!armed()) return;
  enter(Mode::kReset);
  reset_ = request;
  reset_elapsed_s_ = 0;
  reset_arrived_ = false;
}

void ControlLaw::play() {
  if (armed()) enter(Mode::kPlay);
}

void ControlLaw::latch(const std::string& reason) {
  if (mode_ == Mode::kFault) return;
  enter(Mode::kFault);
  fault_reason_ = reason;
  ++fault_count_;
}

void ControlLaw::assume_velocity(const Planar& velocity_m_s) {
  if (mode_ != Mode::kPlay) return;
  velocity_m_s_ = velocity_m_s;
  for (const auto axis : kAxes) sent_[axis].fill(velocity_m_s[axis]);
}

void ControlLaw::act(std::size_t axis, double action) {
  if (mode_ == Mode::kPlay) actions_[axis] = (action > 0) - (action < 0);
}

Planar ControlLaw::tick(const Feedback& feedback) {
  if (moving() && !std::isfinite(feedback.position_m[0] + feedback.position_m[1] +
                                 feedback.height_error_m + feedback.speed_scaling)) {
    latch("the arm's measured state is not a number");
  }
  if (mode_ == Mode::kBrake) tick_brake();
  if (mode_ == Mode::kReset) tick_reset(feedback);
  const Planar command_m_s = mode_ == Mode::kPlay ? tick_play(feedback) : velocity_m_s_;
  for (const auto axis : kAxes) sent_[axis].push(command_m_s[axis]);
  return command_m_s;
}

void ControlLaw::enter(Mode mode) {
  mode_ = mode;
  actions_ = {};
  velocity_m_s_ = {};
}

Planar ControlLaw::tick_play(const Feedback& feedback) {
  // The slider slows the integrators as it slows the arm, so they cannot run ahead of it.
  const double step_s = kTickS * feedback.speed_scaling;
  Planar command_m_s;
  for (const auto axis : kAxes) {
    const double wanted_m_s =
        std::clamp(velocity_m_s_[axis] + step_s * rules_.acceleration_m_s2[axis] * actions_[axis],
                   -rules_.max_speed_m_s, rules_.max_speed_m_s);
    const double position_m = committed_position_m(feedback, axis);
    const double above_m = rules_.max_m[axis] - position_m;
    const double below_m = position_m - rules_.min_m[axis];
    velocity_m_s_[axis] = wanted_m_s >= 0 ? brake_for_wall(wanted_m_s, above_m)
                                          : -brake_for_wall(-wanted_m_s, below_m);
    command_m_s[axis] = velocity_m_s_[axis];
    // Small errors would add up along a wall. The nudge back is no part of the player's velocity.
    if (above_m < -kWallSlackM) command_m_s[axis] = std::min(command_m_s[axis], -nudge(-above_m));
    if (below_m < -kWallSlackM) command_m_s[axis] = std::max(command_m_s[axis], nudge(-below_m));
  }
  return command_m_s;
}

void ControlLaw::tick_brake() {
  for (double& velocity_m_s : velocity_m_s_) {
    velocity_m_s -= std::clamp(velocity_m_s, -kBrakingPerTickMS, kBrakingPerTickMS);
  }
  if (velocity_m_s_ == Planar{}) enter(Mode::kHold);
}

void ControlLaw::tick_reset(const Feedback& feedback) {
  const double distance_m =
      std::hypot(reset_.start_m[0] - feedback.position_m[0],
                 reset_.start_m[1] - feedback.position_m[1], feedback.height_error_m);
  const Planar to_go_m{reset_.start_m[0] - committed_position_m(feedback, 0),
                       reset_.start_m[1] - committed_position_m(feedback, 1)};
  const double to_go_length_m = std::hypot(to_go_m[0], to_go_m[1]);
  if (std::max(distance_m, to_go_length_m) <= reset_.tolerance_m) {
    reset_arrived_ = true;
    return enter(Mode::kHold);
  }
  reset_elapsed_s_ += kTickS * feedback.speed_scaling;
  if (reset_elapsed_s_ > reset_.timeout_s) {
    return latch("the reset did not arrive in time: is something in the arm's way?");
  }
  const double ramp_m_s = std::hypot(velocity_m_s_[0], velocity_m_s_[1]) + kBrakingPerTickMS;
  const double speed_m_s =
      brake_for_wall(std::min({reset_.gain_per_s * to_go_length_m, reset_.max_speed_m_s, ramp_m_s}),
                     to_go_length_m);
  for (const auto axis : kAxes) {
    velocity_m_s_[axis] = speed_m_s > 0 ? speed_m_s * to_go_m[axis] / to_go_length_m : 0;
  }
}

/// Where the arm would come to rest if zeros were sent from now on.
double ControlLaw::committed_position_m(const Feedback& feedback, std::size_t axis) const {
  return feedback.position_m[axis] + sent_[axis].travel_in_flight();
}

}  // namespace coplay
