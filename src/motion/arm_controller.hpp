#pragma once

#include <string>

#include "motion/control_law.hpp"
#include "motion/kinematics.hpp"

namespace coplay {

/// What the driver last reported.
struct ArmReading {
  JointState joints;
  double age_s = 0;
  double speed_scaling = 1;
};

/// The control law on six joints: it holds height and orientation, and keeps the joints' limits.
/// A request returns the reason for refusing it, or an empty string.
class ArmController {
 public:
  explicit ArmController(const Lookup& lookup);

  std::string pose_problem(const JointState& joints);
  /// Checks the pose and the whole workspace, and adopts the present orientation.
  std::string arm(const JointState& joints);
  std::string reset(const JointState& joints, const Planar& start_m);
  std::string play(const JointState& joints);

  /// Always finite and within the joints' speed limits. Exactly zero unless the law is moving.
  Joints tick(const ArmReading& reading);

  ControlLaw& law() { return law_; }
  Kinematics& kinematics() { return kinematics_; }

 private:
  Joints steer(const ArmReading& reading);
  void latch_if_stuck(const ArmReading& reading);
  std::string workspace_problem(Joints position_rad);
  std::string unarmed_reason() const;
  bool near_workspace(const KDL::Vector& flange_m, double margin_m) const;

  ArmSettings arm_;
  SafetyLimits safety_;
  Kinematics kinematics_;
  ControlLaw law_;
  KDL::Rotation orientation_;
  std::array<DelayLine, kJointCount> sent_;
  Joints command_rad_s_{};
  Joints arriving_rad_s_{};
  Joints previous_position_rad_{};
  double stuck_s_ = 0;
};

}  // namespace coplay
