#pragma once

#include <array>
#include <functional>
#include <string>

#include "motion/control_law.hpp"

namespace coplay {

/// Gives the finite number called `name`, such as "arm/lag_s", or throws. Nothing has a default.
using Lookup = std::function<double(const std::string& name)>;

/// From the study.
struct ArmSettings {
  explicit ArmSettings(const Lookup& lookup);

  GameRules rules;
  double height_m;
  double reset_gain_per_s;
  double reset_tolerance_m;
};

/// From config/safety.yaml.
struct SafetyLimits {
  explicit SafetyLimits(const Lookup& lookup);

  double motion_timeout_s;
  double joint_state_timeout_s;
  double watchdog_timeout_s;
  double heartbeat_timeout_s;
  double holding_timeout_s;
  double speed_cap_m_s;
  double reset_speed_m_s;
  double reset_grace_s;
  double arming_margin_m;
  double stray_margin_m;
  double min_singular_value;
};

/// Formats as printf does, for reasons that quote a measurement.
std::string format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

}  // namespace coplay
