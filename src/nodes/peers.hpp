#pragma once

#include <coplay_ros/MotionStatus.h>
#include <coplay_ros/WatchdogStatus.h>

#include <map>
#include <vector>

#include "motion/settings.hpp"
#include "motion/timing.hpp"
#include "nodes/lifelines.hpp"
#include "nodes/node.hpp"

namespace coplay {

/// The other nodes that must be there for the arm to move, and those that must not.
class Peers {
 public:
  Peers(ros::NodeHandle& node, const Lifelines& lifelines, const SafetyLimits& safety);

  void age(double period_s);
  /// What is wrong, or an empty string. A holding arm can bear with a node that is merely busy.
  std::string problem(bool moving) const;
  void note_gaps();
  void report_gaps(coplay_ros::MotionStatus& status) const;

 private:
  const Lifelines& lifelines_;
  SafetyLimits safety_;
  std::map<std::string, Pulse> heartbeats_;
  Pulse watchdog_pulse_;
  coplay_ros::WatchdogStatus watchdog_;
  std::vector<ros::Subscriber> subscribers_;
};

void report_gap(coplay_ros::MotionStatus& status, const std::string& peer, double worst_gap_s,
                double limit_s);

}  // namespace coplay
