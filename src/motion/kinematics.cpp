#include "motion/kinematics.hpp"

#include <Eigen/LU>
#include <kdl/chainiksolverpos_nr.hpp>
#include <kdl/chainiksolvervel_wdls.hpp>

namespace coplay {
namespace {

using Vector6 = Eigen::Matrix<double, 6, 1>;
using Matrix6 = Eigen::Matrix<double, 6, 6>;

constexpr double kTravelStepM = 0.02;
constexpr double kRangeMarginRad = 0.05;

KDL::Chain read_chain(const Lookup& lookup) {
  // A KDL segment is a joint and then a fixed frame, so each origin ends the segment before it.
  KDL::Chain chain;
  KDL::Joint joint(KDL::Joint::None);
  KDL::Frame mounting(KDL::Rotation::RotZ(M_PI));
  for (const std::string link :
       {"shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3"}) {
    const auto entry = [&](const char* key) { return lookup("kinematics/" + link + "/" + key); };
    const KDL::Frame origin(KDL::Rotation::RPY(entry("roll"), entry("pitch"), entry("yaw")),
                            KDL::Vector(entry("x"), entry("y"), entry("z")));
    chain.addSegment(KDL::Segment(joint, mounting * origin));
    joint = KDL::Joint(KDL::Joint::RotZ);
    mounting = KDL::Frame::Identity();
  }
  chain.addSegment(KDL::Segment(joint));
  return chain;
}

}  // namespace

Kinematics::Kinematics(const Lookup& lookup) : chain_(read_chain(lookup)) {}

KDL::Frame Kinematics::pose(const Joints& position_rad) {
  KDL::Frame flange;
  pose_solver_.JntToCart(load(position_rad), flange);
  return flange;
}

KDL::Vector Kinematics::velocity(const JointState& state) {
  jacobian_solver_.JntToJac(load(state.position_rad), jacobian_);
  const Vector6 twist = Matrix6(jacobian_.data) * Vector6(state.velocity_rad_s.data());
  return {twist[0], twist[1], twist[2]};
}

Joints Kinematics::joint_velocity(const Joints& position_rad, const KDL::Twist& twist) {
  jacobian_solver_.JntToJac(load(position_rad), jacobian_);
  Vector6 wanted;
  for (int row = 0; row < 6; ++row) wanted[row] = twist[row];
  // Exact, where damping would bend the path. Arming has ruled out singularities.
  Joints velocity_rad_s;
  Vector6::Map(velocity_rad_s.data()) = Matrix6(jacobian_.data).partialPivLu().solve(wanted);
  return velocity_rad_s;
}

double Kinematics::smallest_singular_value(const Joints& position_rad) {
  KDL::ChainIkSolverVel_wdls solver(chain_);
  KDL::JntArray unused(kJointCount);
  solver.CartToJnt(load(position_rad), KDL::Twist::Zero(), unused);
  return solver.getSigmaMin();
}

std::optional<Joints> Kinematics::travel(Joints from_rad, const KDL::Vector& target_m,
                                         double min_singular_value) {
  KDL::ChainIkSolverVel_wdls velocity_solver(chain_);
  KDL::ChainIkSolverPos_NR solver(chain_, pose_solver_, velocity_solver, 10);
  const KDL::Frame start = pose(from_rad);
  const double steps = std::ceil((target_m - start.p).Norm() / kTravelStepM);
  KDL::JntArray solution(kJointCount);
  for (double step = 1; step <= steps; ++step) {
    const KDL::Frame waypoint(start.M, start.p + (target_m - start.p) * (step / steps));
    if (solver.CartToJnt(load(from_rad), waypoint, solution) < 0) return std::nullopt;
    std::copy_n(solution.data.data(), kJointCount, from_rad.begin());
    if (joint_at_limit(from_rad) || smallest_singular_value(from_rad) < min_singular_value) {
      return std::nullopt;
    }
  }
  return from_rad;
}

const KDL::JntArray& Kinematics::load(const Joints& position_rad) {
  std::copy(position_rad.begin(), position_rad.end(), position_.data.data());
  return position_;
}

const char* joint_at_limit(const Joints& position_rad) {
  for (std::size_t j = 0; j < kJointCount; ++j) {
    if (std::abs(position_rad[j]) > kJointRangeRad[j] - kRangeMarginRad) return kJointNames[j];
  }
  return nullptr;
}

std::optional<Joints> centred_joints(Kinematics& kinematics, const ArmSettings& arm) {
  const KDL::Vector centre_m(arm.rules.centre_m()[0], arm.rules.centre_m()[1], arm.height_m);
  // Turn to face the workspace first: a straight line to it could pass through the base.
  const KDL::Vector home_m = kinematics.pose(kHomeRad).p;
  Joints facing_rad = kHomeRad;
  facing_rad[0] += std::remainder(
      std::atan2(centre_m.y(), centre_m.x()) - std::atan2(home_m.y(), home_m.x()), 2 * M_PI);
  return kinematics.travel(facing_rad, centre_m, 0);
}

}  // namespace coplay
