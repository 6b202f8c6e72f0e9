#include "motion/arm_controller.hpp"

namespace coplay {
namespace {

constexpr double kPoseGainPerS = 5;
constexpr double kMaxClimbMS = 0.05;
constexpr double kMaxTiltRad = 0.1;
constexpr double kMaxSpeedShare = 0.95;
constexpr double kRestingRadS = 0.02;
constexpr int kSurveyRows = 7;

}  // namespace

ArmController::ArmController(const Lookup& lookup)
    : arm_(lookup),
      safety_(lookup),
      kinematics_(lookup),
      law_(arm_.rules),
      sent_(joint_delays(arm_.rules.lag_s)) {}

std::string ArmController::pose_problem(const JointState& joints) {
  const GameRules& rules = arm_.rules;
  if (rules.max_speed_m_s > safety_.speed_cap_m_s) {
    return format("the study's max_speed_m_s, %g, is above speed_cap_m_s, %g, in safety.yaml",
                  rules.max_speed_m_s, safety_.speed_cap_m_s);
  }
  if (largest_magnitude(joints.velocity_rad_s) > kRestingRadS) return "the arm is still moving";

  const KDL::Vector flange_m = kinematics_.pose(joints.position_rad).p;
  std::string problem;
  if (const char* joint = joint_at_limit(joints.position_rad)) {
    problem = format("%s is at the end of its range", joint);
  } else if (kinematics_.smallest_singular_value(joints.position_rad) <
             safety_.min_singular_value) {
    problem = "the arm is near a singularity";
  } else if (!near_workspace(flange_m, safety_.arming_margin_m)) {
    problem = "the arm is far from the workspace";
  } else {
    return {};
  }
  // The pendant shows positions in the frame "Base", which is base_link turned by half a turn.
  const auto [x_m, y_m] = rules.centre_m();
  return problem + format(
                       ": jog the flange from (%.3f, %.3f, %.3f) to (%.3f, %.3f, %.3f) m in "
                       "base_link, which is X %.0f, Y %.0f, Z %.0f mm in the pendant's Base frame",
                       flange_m.x(), flange_m.y(), flange_m.z(), x_m, y_m, arm_.height_m,
                       -1e3 * x_m, -1e3 * y_m, 1e3 * arm_.height_m);
}

std::string ArmController::arm(const JointState& joints) {
  if (law_.armed()) return {};
  if (auto problem = pose_problem(joints); !problem.empty()) return problem;
  if (auto problem = workspace_problem(joints.position_rad); !problem.empty()) return problem;
  orientation_ = kinematics_.pose(joints.position_rad).M;
  law_.arm();
  return {};
}

std::string ArmController::reset(const JointState& joints, const Planar& start_m) {
  if (!law_.armed()) return unarmed_reason();
  if (!arm_.rules.contains(start_m)) {
    return format("the start (%g, %g) is outside the workspace", start_m[0], start_m[1]);
  }
  const KDL::Vector to_go_m =
      KDL::Vector(start_m[0], start_m[1], arm_.height_m) - kinematics_.pose(joints.position_rad).p;
  const double time_constants = std::log1p(to_go_m.Norm() / arm_.reset_tolerance_m);
  const double unhindered_s = to_go_m.Norm() / safety_.reset_speed_m_s +
                              std::abs(to_go_m.z()) / kMaxClimbMS +
                              time_constants / std::min(arm_.reset_gain_per_s, kPoseGainPerS);
  ResetRequest request;
  request.start_m = start_m;
  request.gain_per_s = arm_.reset_gain_per_s;
  request.tolerance_m = arm_.reset_tolerance_m;
  request.max_speed_m_s = safety_.reset_speed_m_s;
  request.timeout_s = unhindered_s + safety_.reset_grace_s;
  law_.reset(request);
  return {};
}

std::string ArmController::play(const JointState& joints) {
  if (!law_.armed()) return unarmed_reason();
  if (!near_workspace(kinematics_.pose(joints.position_rad).p, safety_.stray_margin_m)) {
    return "the arm is outside the workspace: reset it first";
  }
  law_.play();
  return {};
}

Joints ArmController::tick(const ArmReading& reading) {
  latch_if_stuck(reading);
  command_rad_s_ = steer(reading);
  for (std::size_t j = 0; j < kJointCount; ++j) {
    arriving_rad_s_[j] = sent_[j].push(command_rad_s_[j]) * reading.speed_scaling;
  }
  return command_rad_s_;
}

Joints ArmController::steer(const ArmReading& reading) {
  // A command acts on the pose that the arm has after the lag, so that is the pose to steer from.
  Joints now_rad;
  Joints ahead_rad;
  for (std::size_t j = 0; j < kJointCount; ++j) {
    now_rad[j] = reading.joints.position_rad[j] + reading.joints.velocity_rad_s[j] * reading.age_s;
    ahead_rad[j] = now_rad[j] + reading.speed_scaling *
                                    (sent_[j].travel_in_flight() + command_rad_s_[j] * kTickS / 2);
  }
  const KDL::Vector flange_m = kinematics_.pose(now_rad).p;
  const Planar planar_m_s = law_.tick(
      {{flange_m.x(), flange_m.y()}, flange_m.z() - arm_.height_m, reading.speed_scaling});
  if (!law_.moving()) return {};

  const KDL::Frame ahead = kinematics_.pose(ahead_rad);
  const KDL::Vector tilt_rad = KDL::diff(ahead.M, orientation_);
  const double climb_m_s =
      std::clamp(kPoseGainPerS * (arm_.height_m - ahead.p.z()), -kMaxClimbMS, kMaxClimbMS);
  Joints command_rad_s = kinematics_.joint_velocity(
      ahead_rad, {{planar_m_s[0], planar_m_s[1], climb_m_s}, kPoseGainPerS * tilt_rad});

  const double margin_m =
      safety_.stray_margin_m + (law_.mode() == Mode::kPlay ? 0 : safety_.arming_margin_m);
  if (!near_workspace(flange_m, margin_m)) {
    law_.latch(format("the flange left the workspace, at (%.3f, %.3f, %.3f) m", flange_m.x(),
                      flange_m.y(), flange_m.z()));
  } else if (tilt_rad.Norm() > kMaxTiltRad) {
    law_.latch("the flange turned away from the orientation that it had on arming");
  } else if (!std::all_of(command_rad_s.begin(), command_rad_s.end(),
                          [](double value) { return std::isfinite(value); })) {
    law_.latch("the arm reached a singularity");
  }
  if (!law_.moving()) return {};

  // All joints slow alike, so the flange keeps its direction.
  const double excess = std::max(1.0, speed_share(command_rad_s) / kMaxSpeedShare);
  for (double& velocity_rad_s : command_rad_s) velocity_rad_s /= excess;
  return command_rad_s;
}

/// A driver that has lost the robot goes on publishing its last values under fresh stamps.
void ArmController::latch_if_stuck(const ArmReading& reading) {
  const bool unchanged = reading.joints.position_rad == previous_position_rad_;
  previous_position_rad_ = reading.joints.position_rad;
  if (!unchanged || !law_.moving()) {
    stuck_s_ = 0;
  } else if (reading.age_s == 0 || stuck_s_ > 0) {  // Mere silence is for the caller to judge.
    stuck_s_ += largest_magnitude(arriving_rad_s_) > kRestingRadS ? kTickS : 0;
  }
  if (stuck_s_ > safety_.joint_state_timeout_s) {
    law_.latch("the joint states do not follow the commands: they froze, or the arm is blocked");
  }
}

/// Travels the workspace row by row, on paper, in the present orientation.
std::string ArmController::workspace_problem(Joints position_rad) {
  const GameRules& rules = arm_.rules;
  for (int row = 0; row < kSurveyRows; ++row) {
    const double y_m = rules.min_m[1] + (rules.max_m[1] - rules.min_m[1]) * row / (kSurveyRows - 1);
    for (const bool far_end : {row % 2 == 1, row % 2 == 0}) {
      const double x_m = far_end ? rules.max_m[0] : rules.min_m[0];
      const auto reached_rad =
          kinematics_.travel(position_rad, {x_m, y_m, arm_.height_m}, safety_.min_singular_value);
      if (!reached_rad) {
        return format(
            "in this orientation, the way to (%.3f, %.3f) in the workspace is out of reach or near "
            "a singularity: jog the flange to point down, or move the study's workspace",
            x_m, y_m);
      }
      position_rad = *reached_rad;
    }
  }
  return {};
}

std::string ArmController::unarmed_reason() const {
  return law_.mode() == Mode::kFault ? law_.fault_reason() : "the arm is not armed";
}

bool ArmController::near_workspace(const KDL::Vector& flange_m, double margin_m) const {
  return arm_.rules.contains({flange_m.x(), flange_m.y()}, margin_m) &&
         std::abs(flange_m.z() - arm_.height_m) <= margin_m;
}

}  // namespace coplay
