#include "motion/settings.hpp"

#include <cstdarg>
#include <cstdio>

namespace coplay {
namespace {

double positive(const Lookup& lookup, const std::string& name) {
  const double value = lookup(name);
  if (value <= 0) throw std::invalid_argument(name + " must be positive");
  return value;
}

}  // namespace

ArmSettings::ArmSettings(const Lookup& lookup)
    : height_m(lookup("arm/height_m")),
      reset_gain_per_s(positive(lookup, "arm/reset_gain_per_s")),
      reset_tolerance_m(positive(lookup, "arm/reset_tolerance_m")) {
  rules.min_m = {lookup("arm/x_min_m"), lookup("arm/y_min_m")};
  rules.max_m = {lookup("arm/x_max_m"), lookup("arm/y_max_m")};
  rules.acceleration_m_s2[kAgentAxis] = lookup("arm/agent_acceleration_m_s2");
  rules.acceleration_m_s2[kHumanAxis] = lookup("arm/human_acceleration_m_s2");
  rules.max_speed_m_s = lookup("arm/max_speed_m_s");
  rules.lag_s = lookup("arm/lag_s");
}

SafetyLimits::SafetyLimits(const Lookup& lookup)
    : motion_timeout_s(positive(lookup, "safety/motion_timeout_s")),
      joint_state_timeout_s(positive(lookup, "safety/joint_state_timeout_s")),
      watchdog_timeout_s(positive(lookup, "safety/watchdog_timeout_s")),
      heartbeat_timeout_s(positive(lookup, "safety/heartbeat_timeout_s")),
      holding_timeout_s(positive(lookup, "safety/holding_timeout_s")),
      speed_cap_m_s(positive(lookup, "safety/speed_cap_m_s")),
      reset_speed_m_s(positive(lookup, "safety/reset_speed_m_s")),
      reset_grace_s(positive(lookup, "safety/reset_grace_s")),
      arming_margin_m(positive(lookup, "safety/arming_margin_m")),
      stray_margin_m(positive(lookup, "safety/stray_margin_m")),
      min_singular_value(positive(lookup, "safety/min_singular_value")) {}

std::string format(const char* pattern, ...) {
  std::array<char, 512> text{};
  va_list values;
  va_start(values, pattern);
  std::vsnprintf(text.data(), text.size(), pattern, values);
  va_end(values);
  return text.data();
}

}  // namespace coplay
