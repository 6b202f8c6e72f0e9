// /ur_hardware_interface: a UR3 with ur_robot_driver's topics and quirks, and faults on request.
#include <coplay_ros/Text.h>
#include <sensor_msgs/JointState.h>
#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <std_msgs/Float64MultiArray.h>
#include <std_msgs/UInt8.h>

#include <map>

#include "motion/kinematics.hpp"
#include "motion/simulated_joints.hpp"
#include "motion/timing.hpp"
#include "nodes/node.hpp"

namespace coplay {
namespace {

constexpr double kScalingRisePerTick = 0.01;
constexpr int kTicksPerFrozenState = 12;
constexpr int kBurstMessages = 200;
constexpr Joints kFarRad{1.2, -1.2, -1.8572, -0.9378, 1.5708, 0.5};
constexpr Joints kUprightRad{0, -M_PI / 2, 0, -M_PI / 2, 0, 0};

/// Everything that "clear" puts back.
struct Condition {
  SafetyMode safety_mode = kNormal;
  bool program_running = true;
  bool paused = false;
  double slider = 1;
  bool blocked = false;
  bool silent = false;
  bool gripper = false;
  double clock_offset_s = 0;
  std::vector<std::size_t> joint_order{2, 1, 0, 3, 4, 5};  // The driver's: alphabetical.
  std::optional<JointState> frozen;
  std::optional<double> false_angle_rad;
};

template <class Message, class Value>
void publish_value(const ros::Publisher& publisher, Value value) {
  Message message;
  message.data = value;
  publisher.publish(message);
}

class SimulatedDriver {
 public:
  void run() {
    publish_value<std_msgs::Bool>(program_publisher_, false);  // As the driver does at first.
    publish_latched();
    Ticker ticker;
    for (std::uint64_t tick = 0; keep_running(); ++tick) {
      ticker.wait();
      ros::spinOnce();
      move();
      if (!condition_.frozen || tick % kTicksPerFrozenState == 0) publish_state();
    }
  }

 private:
  void move() {
    const bool halted =
        condition_.paused || condition_.safety_mode != kNormal || !condition_.program_running;
    ramp_ = halted ? 0 : std::min(1.0, ramp_ + kScalingRisePerTick);
    if (!condition_.program_running) command_rad_s_ = {};  // Its restart zeroes the controller.
    joints_.tick(command_rad_s_, condition_.blocked ? 0 : speed_scaling());
  }

  double speed_scaling() const { return ramp_ * condition_.slider; }

  void on_command(const std_msgs::Float64MultiArray& message) {
    if (message.data.size() != kJointCount) return;
    std::copy(message.data.begin(), message.data.end(), command_rad_s_.begin());
  }

  void publish_state() {
    if (condition_.silent) return;
    const JointState state = condition_.frozen.value_or(joints_.state());
    sensor_msgs::JointState message;
    message.header.stamp = ros::Time::now() + ros::Duration(condition_.clock_offset_s);
    if (condition_.gripper) {
      auto gripper = message;
      gripper.name = {"finger_joint"};
      gripper.position = gripper.velocity = {0.4};
      joint_publisher_.publish(gripper);
    }
    for (const auto j : condition_.joint_order) {
      message.name.push_back(kJointNames[j]);
      message.position.push_back(condition_.false_angle_rad.value_or(state.position_rad[j]));
      message.velocity.push_back(state.velocity_rad_s[j]);
      message.effort.push_back(0);
    }
    joint_publisher_.publish(message);
    publish_value<std_msgs::Float64>(scaling_publisher_, speed_scaling());
  }

  void publish_latched() {
    publish_value<std_msgs::UInt8>(safety_publisher_, condition_.safety_mode);
    publish_value<std_msgs::Bool>(program_publisher_, condition_.program_running);
  }

  bool inject(coplay_ros::Text::Request& request, coplay_ros::Text::Response& response) {
    const auto place = [this](const Joints& at_rad) { joints_ = {at_rad, arm_.rules.lag_s}; };
    const auto burst = [this] {
      for (int i = 0; i < kBurstMessages; ++i) publish_state();
    };
    const std::map<std::string, std::function<void()>> faults{
        {"clear", [&] { condition_ = {}; }},
        {"pause", [&] { condition_.paused = true; }},
        {"protective_stop", [&] { condition_.safety_mode = kProtectiveStop; }},
        {"safeguard_stop", [&] { condition_.safety_mode = kSafeguardStop; }},
        {"emergency_stop", [&] { condition_.safety_mode = kRobotEmergencyStop; }},
        {"program_stop", [&] { condition_.program_running = false; }},
        {"slider_down", [&] { condition_.slider = 0.3; }},
        {"blocked", [&] { condition_.blocked = true; }},
        {"silent_state", [&] { condition_.silent = true; }},
        {"frozen_state", [&] { condition_.frozen = joints_.state(); }},
        {"nan_state", [&] { condition_.false_angle_rad = NAN; }},
        {"huge_state", [&] { condition_.false_angle_rad = 1e9; }},
        {"reordered_joints", [&] { condition_.joint_order = {5, 3, 1, 4, 0, 2}; }},
        {"missing_joint", [&] { condition_.joint_order = {2, 1, 0, 3, 4}; }},
        {"gripper", [&] { condition_.gripper = true; }},
        {"clock_jump", [&] { condition_.clock_offset_s = 3600; }},
        {"burst", burst},
        {"far_pose", [&] { place(kFarRad); }},
        {"singular_pose", [&] { place(kUprightRad); }},
        {"start_pose", [&] { place(start_rad_); }},
    };
    const auto found = faults.find(request.text);
    response.success = found != faults.end();
    if (response.success) {
      found->second();
      publish_latched();
    } else {
      response.message = "There is no fault '" + request.text + "'. Choose from:";
      for (const auto& fault : faults) response.message += " " + fault.first;
    }
    return true;
  }

  static Joints start_pose(const ArmSettings& arm) {
    Kinematics kinematics(parameter);
    if (const auto joints_rad = centred_joints(kinematics, arm)) return *joints_rad;
    throw std::invalid_argument("the middle of the study's workspace is out of a UR3's reach");
  }

  const ArmSettings arm_{parameter};
  const Joints start_rad_ = start_pose(arm_);
  SimulatedJoints joints_{start_rad_, arm_.rules.lag_s};
  Joints command_rad_s_{};
  Condition condition_;
  double ramp_ = 1;

  ros::NodeHandle node_;
  ros::Publisher joint_publisher_ =
      node_.advertise<sensor_msgs::JointState>(kJointStateTopic, kBurstMessages);
  ros::Publisher scaling_publisher_ = node_.advertise<std_msgs::Float64>(kSpeedScalingTopic, 8);
  ros::Publisher program_publisher_ = node_.advertise<std_msgs::Bool>(kProgramTopic, 8, true);
  ros::Publisher safety_publisher_ = node_.advertise<std_msgs::UInt8>(kSafetyModeTopic, 8, true);
  ros::Subscriber subscriber_ = listen<std_msgs::Float64MultiArray>(
      node_, kCommandTopic, 1, [this](auto& message) { on_command(message); });
  ros::ServiceServer service_ =
      node_.advertiseService("/ur_hardware_interface/inject_fault", &SimulatedDriver::inject, this);
};

}  // namespace
}  // namespace coplay

int main(int argc, char** argv) {
  return coplay::run_node(
      argc, argv, "/ur_hardware_interface", [] { coplay::SimulatedDriver().run(); },
      /*exclusive_topic=*/coplay::kJointStateTopic);
}
