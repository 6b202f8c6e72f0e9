// What all the C++ nodes share: start-up, shutdown, parameters and the topics between them.
#pragma once

#include <ros/ros.h>

#include <functional>
#include <optional>
#include <set>
#include <string>

namespace coplay {

inline constexpr char kMotionNode[] = "/robot_movement_generation";
inline constexpr char kWatchdogNode[] = "/watchdog";

inline constexpr char kCommandTopic[] = "/joint_group_vel_controller/command";
inline constexpr char kJointStateTopic[] = "/joint_states";
inline constexpr char kSpeedScalingTopic[] = "/speed_scaling_factor";
inline constexpr char kProgramTopic[] = "/ur_hardware_interface/robot_program_running";
inline constexpr char kSafetyModeTopic[] = "/ur_hardware_interface/safety_mode";
inline constexpr char kStateTopic[] = "/ee_state";
inline constexpr char kStatusTopic[] = "/motion_status";
inline constexpr char kHumanActionTopic[] = "/human_action_topic";
inline constexpr char kMotionHeartbeatTopic[] = "/watchdog/motion_pulse";
inline constexpr char kWatchdogStatusTopic[] = "/watchdog/status";

/// How long a node that is shutting down goes on sending zeros.
inline constexpr int kFarewellTicks = 12;

/// The values of ur_dashboard_msgs/SafetyMode that have a name here.
enum SafetyMode : std::uint8_t {
  kNormal = 1,
  kReduced = 2,
  kProtectiveStop = 3,
  kSafeguardStop = 5,
  kSystemEmergencyStop = 6,
  kRobotEmergencyStop = 7,
};

/// Runs `body` as a real-time node, if the system allows that, and returns the exit code.
/// Refuses to start beside a live node of the same name, which ROS would shut down, or beside a
/// live publisher of `exclusive_topic`.
int run_node(int argc, char** argv, const std::string& name, const std::function<void()>& body,
             const std::string& exclusive_topic = "");

/// False after a signal or `rosnode kill`. ROS still works then, so last words get out.
bool keep_running();

std::pair<std::string, int> split_uri(const std::string& uri);
/// Calls a method of the slave API at a node's URI. Gives nothing if the node is gone.
std::optional<XmlRpc::XmlRpcValue> ask_node(const std::string& uri, const char* method);

/// The Lookup for the study's coplay/arm/*, and the lab's motion/safety/* and motion/kinematics/*.
/// It asks the master, so use it only at the start.
double parameter(const std::string& name);

/// Subscribes without Nagle's delay. `Argument` is the callback's: a message or a MessageEvent.
template <class Argument, class Callback>
ros::Subscriber listen(ros::NodeHandle& node, const std::string& topic, std::uint32_t queue_size,
                       Callback callback, bool any_type = false) {
  ros::SubscribeOptions options;
  options.initByFullCallbackType<const Argument&>(topic, queue_size, callback);
  options.transport_hints = ros::TransportHints().tcpNoDelay();
  if (any_type) options.md5sum = options.datatype = "*";
  return node.subscribe(options);
}

/// A publisher that knows its subscribers by name, as of the node handle's last callbacks.
template <class Message>
class WatchedPublisher {
 public:
  WatchedPublisher(ros::NodeHandle& node, const std::string& topic, std::uint32_t queue_size)
      : publisher_(node.advertise<Message>(
            topic, queue_size,
            [this](const ros::SingleSubscriberPublisher& link) {
              subscribers_.insert(link.getSubscriberName());
            },
            [this](const ros::SingleSubscriberPublisher& link) {
              const auto found = subscribers_.find(link.getSubscriberName());
              if (found != subscribers_.end()) subscribers_.erase(found);
            })) {}
  WatchedPublisher(const WatchedPublisher&) = delete;

  void publish(const Message& message) { publisher_.publish(message); }
  bool reaches(const std::string& node) const { return subscribers_.count(node) > 0; }
  bool reaches_other_than(const std::string& node) const {
    return subscribers_.size() > subscribers_.count(node);
  }

 private:
  std::multiset<std::string> subscribers_;
  ros::Publisher publisher_;
};

}  // namespace coplay
