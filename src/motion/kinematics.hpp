#pragma once

#include <kdl/chain.hpp>
#include <kdl/chainfksolverpos_recursive.hpp>
#include <kdl/chainjnttojacsolver.hpp>
#include <optional>

#include "motion/settings.hpp"
#include "motion/ur3.hpp"

namespace coplay {

/// The chain from base_link to the flange (tool0). Not thread-safe: KDL's solvers keep state.
class Kinematics {
 public:
  /// Reads the entries of a ur_calibration file, such as "kinematics/forearm/x".
  explicit Kinematics(const Lookup& lookup);
  Kinematics(const Kinematics&) = delete;  // The solvers refer to this object's chain.

  KDL::Frame pose(const Joints& position_rad);
  KDL::Vector velocity(const JointState& state);
  Joints joint_velocity(const Joints& position_rad, const KDL::Twist& twist);
  double smallest_singular_value(const Joints& position_rad);

  /// Follows a straight line to `target_m`, keeping the orientation. Gives nothing if the line
  /// leaves the arm's reach or a joint's range, or comes that near to a singularity.
  std::optional<Joints> travel(Joints from_rad, const KDL::Vector& target_m,
                               double min_singular_value);

 private:
  const KDL::JntArray& load(const Joints& position_rad);

  KDL::Chain chain_;
  KDL::ChainFkSolverPos_recursive pose_solver_{chain_};
  KDL::ChainJntToJacSolver jacobian_solver_{chain_};
  KDL::JntArray position_{kJointCount};
  KDL::Jacobian jacobian_{kJointCount};
};

/// The name of a joint that is at the end of its range, or null.
const char* joint_at_limit(const Joints& position_rad);

/// Joint angles that put the flange in the middle of the workspace, pointing down.
std::optional<Joints> centred_joints(Kinematics& kinematics, const ArmSettings& arm);

}  // namespace coplay
