#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "motion/delay_line.hpp"

namespace coplay {

inline constexpr std::size_t kJointCount = 6;

/// One value a joint, in the order of the velocity controller's command.
using Joints = std::array<double, kJointCount>;

struct JointState {
  Joints position_rad{};
  Joints velocity_rad_s{};
};

inline constexpr std::array<const char*, kJointCount> kJointNames{
    "shoulder_pan_joint", "shoulder_lift_joint", "elbow_joint",
    "wrist_1_joint",      "wrist_2_joint",       "wrist_3_joint"};
inline constexpr Joints kJointRangeRad{2 * M_PI, 2 * M_PI, M_PI, 2 * M_PI, 2 * M_PI, 2 * M_PI};
inline constexpr Joints kJointSpeedRadS{M_PI, M_PI, M_PI, 2 * M_PI, 2 * M_PI, 2 * M_PI};
inline constexpr double kJointAccelerationRadS2 = 40;

/// The flange points down at the thesis's goal.
inline constexpr Joints kHomeRad{-0.4229, -1.9174, -1.8572, -0.9378, 1.5708, 0.5};

inline double largest_magnitude(const Joints& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// The speed of the joint that is nearest to its limit, as a share of that limit.
inline double speed_share(Joints velocity_rad_s) {
  for (std::size_t j = 0; j < kJointCount; ++j) velocity_rad_s[j] /= kJointSpeedRadS[j];
  return largest_magnitude(velocity_rad_s);
}

inline std::array<DelayLine, kJointCount> joint_delays(double lag_s) {
  const DelayLine line(lag_s);
  return {line, line, line, line, line, line};
}

}  // namespace coplay
