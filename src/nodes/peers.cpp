#include "nodes/peers.hpp"

#include <std_msgs/Empty.h>

namespace coplay {
namespace {

std::string heartbeat_topic(const std::string& name) { return "/heartbeat/" + name; }

}  // namespace

Peers::Peers(ros::NodeHandle& node, const Lifelines& lifelines, const SafetyLimits& safety)
    : lifelines_(lifelines), safety_(safety) {
  std::vector<std::string> names;
  if (!ros::param::get("/coplay/heartbeats", names)) {
    throw std::invalid_argument("the parameter /coplay/heartbeats must be a list of node names");
  }
  for (const auto& name : names) {
    subscribers_.push_back(listen<std_msgs::Empty>(
        node, heartbeat_topic(name), 1, [pulse = &heartbeats_[name]](auto&) { pulse->beat(); }));
  }
  subscribers_.push_back(
      listen<coplay_ros::WatchdogStatus>(node, kWatchdogStatusTopic, 1, [this](auto& status) {
        watchdog_ = status;
        watchdog_pulse_.beat();
      }));
  // Only to learn who else publishes the motion node's own topics.
  for (const char* topic : {kStateTopic, kStatusTopic}) {
    subscribers_.push_back(
        listen<std_msgs::Empty>(node, topic, 1, [](auto&) {}, /*any_type=*/true));
  }
}

void Peers::age(double period_s) {
  watchdog_pulse_.age(period_s);
  for (auto& entry : heartbeats_) entry.second.age(period_s);
}

std::string Peers::problem(bool moving) const {
  for (const std::string topic : {kStateTopic, kStatusTopic}) {
    if (lifelines_.published(topic)) {
      return "another node publishes " + topic + ": is a bag playing, or a second launch running?";
    }
  }
  if (!lifelines_.published(kWatchdogStatusTopic)) return "the watchdog is not running";
  if (watchdog_pulse_.silence_s() >
      (moving ? safety_.watchdog_timeout_s : safety_.holding_timeout_s)) {
    return "the watchdog does not answer";
  }
  if (!watchdog_.reason.empty()) return watchdog_.reason;
  for (const auto& [name, pulse] : heartbeats_) {
    if (!lifelines_.published(heartbeat_topic(name))) return "/" + name + " is not running";
    if (moving && pulse.silence_s() > safety_.heartbeat_timeout_s) {
      return "/" + name + " does not answer";
    }
  }
  if (!lifelines_.published(kHumanActionTopic)) {
    return std::string("no keyboard node is running: nothing publishes ") + kHumanActionTopic;
  }
  return {};
}

void Peers::note_gaps() {
  watchdog_pulse_.note_gap();
  for (auto& entry : heartbeats_) entry.second.note_gap();
}

void Peers::report_gaps(coplay_ros::MotionStatus& status) const {
  report_gap(status, "robot_movement_generation", watchdog_.worst_gap_s, safety_.motion_timeout_s);
  report_gap(status, "watchdog", watchdog_pulse_.worst_gap_s(), safety_.watchdog_timeout_s);
  for (const auto& [name, pulse] : heartbeats_) {
    report_gap(status, name, pulse.worst_gap_s(), safety_.heartbeat_timeout_s);
  }
}

void report_gap(coplay_ros::MotionStatus& status, const std::string& peer, double worst_gap_s,
                double limit_s) {
  status.peers.push_back(peer);
  status.worst_gaps_s.push_back(worst_gap_s);
  status.gap_limits_s.push_back(limit_s);
}

}  // namespace coplay
