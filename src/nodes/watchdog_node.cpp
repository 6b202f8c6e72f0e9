// /watchdog: sends zeros when the motion node cannot, as the controller repeats its last command.
#include <coplay_ros/MotionPulse.h>
#include <coplay_ros/WatchdogStatus.h>
#include <std_msgs/Float64MultiArray.h>

#include "motion/settings.hpp"
#include "motion/timing.hpp"
#include "motion/ur3.hpp"
#include "nodes/lifelines.hpp"
#include "nodes/node.hpp"

namespace coplay {
namespace {

class Watchdog {
 public:
  void run() {
    Ticker ticker;
    while (keep_running()) tick(ticker.wait());
    // The motion node may be going down too, and less tidily.
    status_.reason = "the watchdog is shutting down";
    for (int i = 0; i < kFarewellTicks; ++i) {
      publish();
      ticker.wait();
    }
  }

 private:
  void tick(double period_s) {
    pulse_.age(period_s);
    ros::spinOnce();
    if (motion_.moving) pulse_.note_gap();

    // A latch lasts until the motion node is heard to be unarmed, so it cannot just carry on.
    const bool was_clear = status_.reason.empty();
    if (was_clear || !motion_.armed) status_.reason = problem();
    publish();
    // After the zeros, as a terminal can block.
    if (was_clear && motion_.moving && !status_.reason.empty()) {
      ROS_WARN("Stopping the arm: %s", status_.reason.c_str());
    }
  }

  std::string problem() const {
    if (!lifelines_.published(kMotionHeartbeatTopic)) {
      return "the watchdog finds no motion node";
    }
    if (pulse_.silence_s() >
        (motion_.moving ? safety_.motion_timeout_s : safety_.holding_timeout_s)) {
      return "the motion node stalled, and the watchdog stopped the arm";
    }
    if (!command_publisher_.reaches_other_than(kMotionNode)) {
      return "the watchdog cannot reach the arm's driver";
    }
    return {};
  }

  void publish() {
    if (!status_.reason.empty()) {
      std_msgs::Float64MultiArray zeros;
      zeros.data.resize(kJointCount);
      command_publisher_.publish(zeros);
    }
    status_.worst_gap_s = pulse_.worst_gap_s();
    status_publisher_.publish(status_);
  }

  const SafetyLimits safety_{parameter};
  Pulse pulse_;
  coplay_ros::MotionPulse motion_;
  coplay_ros::WatchdogStatus status_;

  ros::NodeHandle node_;
  Lifelines lifelines_;
  WatchedPublisher<std_msgs::Float64MultiArray> command_publisher_{node_, kCommandTopic, 1};
  ros::Publisher status_publisher_ =
      node_.advertise<coplay_ros::WatchdogStatus>(kWatchdogStatusTopic, 1);
  ros::Subscriber subscriber_ =
      listen<coplay_ros::MotionPulse>(node_, kMotionHeartbeatTopic, 1, [this](auto& motion) {
        motion_ = motion;
        pulse_.beat();
      });
};

}  // namespace
}  // namespace coplay

int main(int argc, char** argv) {
  return coplay::run_node(argc, argv, coplay::kWatchdogNode, [] { coplay::Watchdog().run(); });
}
