#pragma once

#include <sensor_msgs/JointState.h>
#include <std_msgs/Float64MultiArray.h>

#include <optional>
#include <vector>

#include "motion/arm_controller.hpp"
#include "motion/timing.hpp"
#include "nodes/lifelines.hpp"
#include "nodes/node.hpp"

namespace coplay {

/// The motion node's side of ur_robot_driver: checked state in, commands out.
class DriverLink {
 public:
  /// `on_problem` hears of a problem with the message that shows it, as the next may hide it.
  DriverLink(ros::NodeHandle& node, const Lifelines& lifelines,
             std::function<void(const std::string&)> on_problem);

  void age(double period_s);
  void send(const Joints& command_rad_s);

  /// Why the arm cannot be trusted to follow commands, or an empty string.
  std::string problem(double joint_state_timeout_s) const;
  ArmReading reading() const;
  Pulse& joint_pulse() { return joint_pulse_; }

 private:
  void on_joint_state(const sensor_msgs::JointState& message, const std::string& sender);
  void note_upset(const std::string& upset);
  void check_robot();
  std::string robot_problem() const;

  const Lifelines& lifelines_;
  std::function<void(const std::string&)> on_problem_;

  JointState joints_;
  Pulse joint_pulse_;
  std::string joint_sender_;
  int slow_gaps_in_a_row_ = 0;
  std::optional<double> speed_scaling_;
  bool program_running_ = false;
  std::optional<int> safety_mode_;
  std::string upset_;  // The latest problem of the kind that one message shows.
  Pulse upset_pulse_;

  WatchedPublisher<std_msgs::Float64MultiArray> command_publisher_;
  ros::Publisher recorded_command_publisher_;
  std::vector<ros::Subscriber> subscribers_;
};

}  // namespace coplay
