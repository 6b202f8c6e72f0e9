#include "nodes/driver_link.hpp"

#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <std_msgs/UInt8.h>

namespace coplay {
namespace {

constexpr double kUpsetMemoryS = 1;
constexpr double kPlausibleRad = 100;
constexpr double kPlausibleRadS = 20;
constexpr double kPausedBelow = 0.005;
// A driver that has lost the robot repeats itself at about 10 Hz.
constexpr double kSlowGapS = 0.05;
constexpr int kMostSlowGaps = 10;

/// Gives nothing for a message that lacks any of the arm's joints, such as a gripper's.
std::optional<JointState> arm_joints(const sensor_msgs::JointState& message) {
  JointState joints;
  for (std::size_t j = 0; j < kJointCount; ++j) {
    const auto found = std::find(message.name.begin(), message.name.end(), kJointNames[j]);
    const auto index = static_cast<std::size_t>(found - message.name.begin());
    if (index >=
        std::min({message.name.size(), message.position.size(), message.velocity.size()})) {
      return std::nullopt;
    }
    joints.position_rad[j] = message.position[index];
    joints.velocity_rad_s[j] = message.velocity[index];
  }
  return joints;
}

bool all_within(const Joints& values, double limit) {
  return std::all_of(values.begin(), values.end(), [=](double v) { return std::abs(v) <= limit; });
}

std::string safety_problem(int mode) {
  switch (mode) {
    case kNormal:
    case kReduced:
      return {};
    case kProtectiveStop:
      return "the robot is in a protective stop";
    case kSafeguardStop:
      return "the robot is in a safeguard stop";
    case kSystemEmergencyStop:
    case kRobotEmergencyStop:
      return "the robot is in an emergency stop";
    default:
      return format("the robot is in safety mode %d: see the pendant", mode);
  }
}

}  // namespace

DriverLink::DriverLink(ros::NodeHandle& node, const Lifelines& lifelines,
                       std::function<void(const std::string&)> on_problem)
    : lifelines_(lifelines),
      on_problem_(std::move(on_problem)),
      command_publisher_(node, kCommandTopic, 1),
      recorded_command_publisher_(
          node.advertise<std_msgs::Float64MultiArray>("/recorded/joint_command", 125)) {
  using JointEvent = ros::MessageEvent<const sensor_msgs::JointState>;
  using CommandEvent = ros::MessageEvent<const std_msgs::Float64MultiArray>;
  const auto on_joints = [this](const JointEvent& event) {
    on_joint_state(*event.getConstMessage(), event.getPublisherName());
  };
  const auto on_command = [this](const CommandEvent& event) {
    const std::string& sender = event.getPublisherName();
    if (sender != ros::this_node::getName() && sender != kWatchdogNode) {
      note_upset(sender + " also commands the arm");
    }
  };
  const auto on_scaling = [this](const std_msgs::Float64& message) {
    if (!(message.data >= 0 && message.data <= 1.01)) {
      return note_upset(format("the driver reports a speed scaling of %g", message.data));
    }
    speed_scaling_ = std::min(message.data, 1.0);
    check_robot();
  };
  const auto on_program = [this](const std_msgs::Bool& message) {
    program_running_ = message.data;
    check_robot();
  };
  const auto on_safety_mode = [this](const std_msgs::UInt8& message) {
    safety_mode_ = message.data;
    check_robot();
  };
  subscribers_ = {
      listen<JointEvent>(node, kJointStateTopic, 32, on_joints),
      listen<CommandEvent>(node, kCommandTopic, 32, on_command),
      listen<std_msgs::Float64>(node, kSpeedScalingTopic, 32, on_scaling),
      listen<std_msgs::Bool>(node, kProgramTopic, 8, on_program),
      // ur_dashboard_msgs/SafetyMode is one byte on the wire, so that package is not needed.
      listen<std_msgs::UInt8>(node, kSafetyModeTopic, 8, on_safety_mode, /*any_type=*/true),
  };
}

void DriverLink::age(double period_s) {
  joint_pulse_.age(period_s);
  upset_pulse_.age(period_s);
}

void DriverLink::send(const Joints& command_rad_s) {
  std_msgs::Float64MultiArray message;
  message.data.assign(command_rad_s.begin(), command_rad_s.end());
  command_publisher_.publish(message);
  recorded_command_publisher_.publish(message);
}

std::string DriverLink::problem(double joint_state_timeout_s) const {
  if (upset_pulse_.silence_s() < kUpsetMemoryS) return upset_;
  if (!lifelines_.published(kJointStateTopic)) return "the arm's driver is not running";
  if (joint_pulse_.silence_s() > joint_state_timeout_s) {
    return "no joint states with all six joints are arriving";
  }
  if (slow_gaps_in_a_row_ >= kMostSlowGaps) {
    return "the joint states arrive too slowly: the driver may have lost the robot";
  }
  if (auto problem = robot_problem(); !problem.empty()) return problem;
  if (!command_publisher_.reaches_other_than(ros::this_node::getName())) {
    return "the arm's driver is not running joint_group_vel_controller";
  }
  return {};
}

ArmReading DriverLink::reading() const {
  // Past a few ticks, the last velocity says little about where the arm is.
  return {joints_, std::min(joint_pulse_.silence_s(), kSlowGapS), speed_scaling_.value_or(0)};
}

void DriverLink::on_joint_state(const sensor_msgs::JointState& message, const std::string& sender) {
  const auto joints = arm_joints(message);
  if (!joints) return;
  if (sender != joint_sender_ && joint_pulse_.silence_s() < kUpsetMemoryS) {
    return note_upset("both " + joint_sender_ + " and " + sender + " publish the arm's joints");
  }
  if (!all_within(joints->position_rad, kPlausibleRad) ||
      !all_within(joints->velocity_rad_s, kPlausibleRadS)) {
    return note_upset("the joint states hold impossible values");
  }
  const bool slow = joint_pulse_.silence_s() > kSlowGapS;
  slow_gaps_in_a_row_ = slow ? std::min(slow_gaps_in_a_row_ + 1, kMostSlowGaps) : 0;
  joints_ = *joints;
  joint_sender_ = sender;
  joint_pulse_.beat();
}

void DriverLink::note_upset(const std::string& upset) {
  upset_ = upset;
  upset_pulse_.beat();
  on_problem_(upset);
}

void DriverLink::check_robot() {
  if (const auto problem = robot_problem(); !problem.empty()) on_problem_(problem);
}

std::string DriverLink::robot_problem() const {
  if (!safety_mode_) return std::string("nothing has arrived on ") + kSafetyModeTopic;
  if (auto problem = safety_problem(*safety_mode_); !problem.empty()) return problem;
  if (!program_running_) return "the pendant's External Control program is not running";
  if (!speed_scaling_) return std::string("nothing has arrived on ") + kSpeedScalingTopic;
  if (*speed_scaling_ < kPausedBelow) return "the robot is paused or stopped: see the pendant";
  return {};
}

}  // namespace coplay
