// /robot_movement_generation: turns both players' actions into joint velocities at 125 Hz.
#include <coplay_ros/MotionPulse.h>
#include <coplay_ros/MotionStatus.h>
#include <coplay_ros/Reset.h>
#include <coplay_ros/State.h>
#include <geometry_msgs/Twist.h>
#include <ros/callback_queue.h>
#include <std_msgs/Bool.h>
#include <std_msgs/Float64.h>
#include <std_srvs/SetBool.h>
#include <std_srvs/Trigger.h>

#include <condition_variable>

#include "motion/arm_controller.hpp"
#include "nodes/driver_link.hpp"
#include "nodes/peers.hpp"

namespace coplay {
namespace {

using coplay_ros::MotionStatus;

constexpr char kRecorderNode[] = "/recorder";
constexpr char kTrainTopic[] = "/train_topic";
constexpr char kOperatorStop[] = "stopped by the operator";
constexpr int kTicksPerStatus = 12;
constexpr int kServiceThreads = 4;  // /reset blocks one, and /disarm must still get through.
constexpr std::chrono::seconds kPatience{1};

std::string mode_name(Mode mode) {
  switch (mode) {
    case Mode::kDisarmed:
      return MotionStatus::DISARMED;
    case Mode::kBrake:
    case Mode::kHold:
      return MotionStatus::HOLD;
    case Mode::kReset:
      return MotionStatus::RESET;
    case Mode::kPlay:
      return MotionStatus::PLAY;
    default:
      return MotionStatus::FAULT;
  }
}

ros::NodeHandle handle_on(ros::CallbackQueue& queue) {
  ros::NodeHandle node;
  node.setCallbackQueue(&queue);
  return node;
}

/// Messages are read at the start of each tick. Services run on their own threads, between ticks.
class MotionNode {
 public:
  MotionNode() {
    subscribers_ = {
        listen<geometry_msgs::Twist>(node_, kHumanActionTopic, 1,
                                     [this](auto& twist) { law_.act(kHumanAxis, twist.linear.x); }),
        listen<std_msgs::Float64>(node_, "/agent_action_topic", 1,
                                  [this](auto& action) { law_.act(kAgentAxis, action.data); }),
        listen<std_msgs::Bool>(node_, kTrainTopic, 8, [this](auto& flag) { on_train(flag.data); }),
    };
    serve<std_srvs::Trigger>("/arm", [this](auto&, Lock& lock) { return arm(lock); });
    serve<std_srvs::Trigger>("/disarm", [this](auto&, Lock&) { return disarm(); });
    serve<std_srvs::SetBool>(
        "/play", [this](auto& request, Lock& lock) { return request.data ? play(lock) : hold(); });
    serve<coplay_ros::Reset>(
        "/reset", [this](auto& request, Lock& lock) { return reset(request.start, lock); });
  }

  void run() {
    ros::AsyncSpinner service_threads(kServiceThreads);
    service_threads.start();
    Ticker ticker;
    while (keep_running()) tick(ticker.wait());
    // The controller repeats its last command for ever, so see that the last ones are zeros.
    for (int i = 0; i < kFarewellTicks; ++i) tick(ticker.wait());
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void tick(double period_s) {
    const Lock lock(mutex_);
    periods_.add(period_s);
    driver_.age(period_s);
    peers_.age(period_s);
    messages_.callAvailable();
    supervise(period_s);

    const ArmReading reading = driver_.reading();
    driver_.send(controller_.tick(reading));
    if (law_.mode() == Mode::kPlay) {
      lowest_speed_scaling_ = std::min(lowest_speed_scaling_, reading.speed_scaling);
    }
    publish_heartbeat();
    publish_state(reading.joints);
    publish_status(/*even_unchanged=*/++ticks_ % kTicksPerStatus == 0);
    ticked_.notify_all();
  }

  void supervise(double period_s) {
    const bool recording = state_publisher_.reaches(kRecorderNode);
    if (law_.moving()) {
      if (period_s > safety_.motion_timeout_s) {
        law_.latch(format("the motion node stalled for %.0f ms", 1e3 * period_s));
      }
      if (was_recording_ && !recording) law_.latch(std::string(kRecorderNode) + " is not running");
      driver_.joint_pulse().note_gap();
      peers_.note_gaps();
    }
    was_recording_ = recording;
    // A game loop that dies while training must not block its successor.
    const bool trainer_alive = lifelines_.published(kTrainTopic);
    if (trainer_was_alive_ && !trainer_alive) training_ = false;
    trainer_was_alive_ = trainer_alive;
    if (law_.armed()) latch_if_armed(problem(law_.moving()));
  }

  /// What forbids being armed, or moving.
  std::string problem(bool moving) const {
    if (!keep_running()) return "the motion node is shutting down";
    const auto from_driver =
        driver_.problem(moving ? safety_.joint_state_timeout_s : safety_.holding_timeout_s);
    return from_driver.empty() ? peers_.problem(moving) : from_driver;
  }

  void latch_if_armed(const std::string& problem) {
    if (law_.armed() && !problem.empty()) law_.latch(problem);
  }

  void on_train(bool training) {
    training_ = training;
    if (training) law_.hold();
  }

  // Services. Each returns its reason for failing, or an empty string.

  template <class Service, class Handler>
  void serve(const std::string& name, Handler handler) {
    using Request = typename Service::Request;
    using Response = typename Service::Response;
    services_.push_back(ros::NodeHandle().advertiseService<Request, Response>(
        name, [this, handler](Request& request, Response& response) {
          Lock lock(mutex_);
          response.message = handler(request, lock);
          response.success = response.message.empty();
          publish_status(/*even_unchanged=*/false);
          return true;
        }));
  }

  std::string arm(Lock& lock) {
    // A node that has only just started may still be connecting.
    const auto disarms = disarm_requests_;
    ticked_.wait_for(lock, kPatience, [&] { return problem(/*moving=*/true).empty(); });
    if (disarm_requests_ != disarms) return kOperatorStop;
    const auto refusal = problem(/*moving=*/true);
    return refusal.empty() ? controller_.arm(driver_.reading().joints) : refusal;
  }

  std::string disarm() {
    ++disarm_requests_;
    law_.latch(kOperatorStop);
    return {};
  }

  std::string hold() {
    ++motion_requests_;
    law_.hold();
    return {};
  }

  std::string play(Lock& lock) {
    if (auto refusal = await_clearance(lock); !refusal.empty()) return refusal;
    if (auto refusal = controller_.play(driver_.reading().joints); !refusal.empty()) return refusal;
    lowest_speed_scaling_ = driver_.reading().speed_scaling;
    return {};
  }

  std::string reset(const std::vector<double>& start, Lock& lock) {
    if (start.size() < 2) return "a start needs x and y";
    if (auto refusal = await_clearance(lock); !refusal.empty()) return refusal;
    const auto refusal = controller_.reset(driver_.reading().joints, {start[0], start[1]});
    if (!refusal.empty()) return refusal;
    const auto request = motion_requests_;
    ticked_.wait(lock, [&] { return law_.mode() != Mode::kReset || motion_requests_ != request; });
    if (law_.mode() == Mode::kFault) return law_.fault_reason();
    return law_.reset_arrived() && motion_requests_ == request ? "" : "the reset was aborted";
  }

  /// Stops what was going on. Then waits a moment, as a request can overtake the messages that
  /// were sent before it, such as the end of training.
  std::string await_clearance(Lock& lock) {
    hold();
    const auto request = motion_requests_;
    const auto obstacle = [&]() -> std::string {
      if (!law_.armed()) return {};  // The controller refuses, and says why.
      if (law_.moving()) return "the arm is still braking";
      return training_ ? std::string(kTrainTopic) + " is true" : problem(/*moving=*/true);
    };
    messages_.callAvailable();  // Keys pressed before a game must not count in it.
    ticked_.wait_for(lock, kPatience, [&] { return obstacle().empty(); });
    return motion_requests_ == request ? obstacle() : "a later request took this one's place";
  }

  // Publishing.

  void publish_heartbeat() {
    coplay_ros::MotionPulse pulse;
    pulse.armed = law_.armed();
    pulse.moving = law_.moving();
    heartbeat_publisher_.publish(pulse);
  }

  void publish_state(const JointState& joints) {
    // Old values under a fresh stamp would pass for a measurement.
    if (driver_.joint_pulse().silence_s() > safety_.joint_state_timeout_s) return;
    const KDL::Vector position_m = controller_.kinematics().pose(joints.position_rad).p;
    const KDL::Vector velocity_m_s = controller_.kinematics().velocity(joints);
    const auto copy = [](const KDL::Vector& from, auto& to) {
      to.x = from.x();
      to.y = from.y();
      to.z = from.z();
    };
    coplay_ros::State state;
    state.header.stamp = ros::Time::now();
    state.header.frame_id = "base_link";
    copy(position_m, state.position);
    copy(velocity_m_s, state.velocity);
    state.human_action = static_cast<std::int8_t>(law_.action(kHumanAxis));
    state.agent_action = static_cast<std::int8_t>(law_.action(kAgentAxis));
    state.playing = law_.mode() == Mode::kPlay;
    state_publisher_.publish(state);
  }

  void publish_status(bool even_unchanged) {
    const bool new_fault = law_.fault_count() != published_fault_count_;
    const std::string mode = mode_name(law_.mode());
    if (!even_unchanged && !new_fault && mode == published_mode_) return;
    const bool was_holding = published_mode_ == MotionStatus::HOLD;
    published_fault_count_ = law_.fault_count();
    published_mode_ = mode;

    MotionStatus status;
    status.header.stamp = ros::Time::now();
    status.mode = mode;
    status.reason = law_.fault_reason();
    if (law_.mode() == Mode::kDisarmed) {
      status.reason = problem(/*moving=*/true);
      if (status.reason.empty()) status.reason = controller_.pose_problem(driver_.reading().joints);
    }
    status.fault_count = law_.fault_count();
    status.speed_scaling = driver_.reading().speed_scaling;
    status.lowest_speed_scaling = lowest_speed_scaling_;
    status.period_p99_s = periods_.p99_s();
    status.period_max_s = periods_.max_s();
    report_gap(status, "joint_states", driver_.joint_pulse().worst_gap_s(),
               safety_.joint_state_timeout_s);
    peers_.report_gaps(status);
    status_publisher_.publish(status);
    if (!new_fault || !keep_running()) return;
    // Every session ends with the game loop leaving an arm at rest, which is no cause for alarm.
    if (was_holding) {
      ROS_INFO("The arm stays at rest: %s", status.reason.c_str());
    } else {
      ROS_WARN("The arm has stopped: %s", status.reason.c_str());
    }
  }

  const SafetyLimits safety_{parameter};
  ArmController controller_{parameter};
  ControlLaw& law_ = controller_.law();

  std::mutex mutex_;
  std::condition_variable ticked_;
  bool training_ = false;
  bool trainer_was_alive_ = false;
  bool was_recording_ = false;
  double lowest_speed_scaling_ = 1;
  PeriodStatistics periods_;
  std::uint64_t ticks_ = 0;
  std::uint64_t motion_requests_ = 0;
  std::uint64_t disarm_requests_ = 0;
  std::string published_mode_;
  std::uint32_t published_fault_count_ = 0;

  ros::CallbackQueue messages_;
  ros::NodeHandle node_ = handle_on(messages_);
  Lifelines lifelines_;
  WatchedPublisher<coplay_ros::State> state_publisher_{node_, kStateTopic, 125};
  ros::Publisher status_publisher_ = node_.advertise<MotionStatus>(kStatusTopic, 16, true);
  ros::Publisher heartbeat_publisher_ =
      node_.advertise<coplay_ros::MotionPulse>(kMotionHeartbeatTopic, 1);
  DriverLink driver_{node_, lifelines_, [this](auto& problem) { latch_if_armed(problem); }};
  Peers peers_{node_, lifelines_, safety_};
  std::vector<ros::Subscriber> subscribers_;
  std::vector<ros::ServiceServer> services_;
};

}  // namespace
}  // namespace coplay

int main(int argc, char** argv) {
  return coplay::run_node(argc, argv, coplay::kMotionNode, [] { coplay::MotionNode().run(); });
}
