#pragma once

#include "motion/ur3.hpp"

namespace coplay {

/// How a UR3's joints follow velocity commands. Like the real controller, it checks nothing.
class SimulatedJoints {
 public:
  SimulatedJoints(const Joints& position_rad, double lag_s)
      : state_{position_rad, {}}, lag_(joint_delays(lag_s)) {}

  void tick(const Joints& command_rad_s, double speed_scaling) {
    constexpr double kMostRadS = kJointAccelerationRadS2 * kTickS;
    for (std::size_t j = 0; j < kJointCount; ++j) {
      double& velocity_rad_s = state_.velocity_rad_s[j];
      velocity_rad_s = std::clamp(lag_[j].push(command_rad_s[j]) * speed_scaling,
                                  velocity_rad_s - kMostRadS, velocity_rad_s + kMostRadS);
      state_.position_rad[j] += velocity_rad_s * kTickS;
    }
  }

  const JointState& state() const { return state_; }

 private:
  JointState state_;
  std::array<DelayLine, kJointCount> lag_;
};

}  // namespace coplay
