// Runs the kinematics and whole games without ROS or a clock, for tests and benchmarks.
// Usage: motion_probe pose|games NAME=VALUE...    It prints "name value" lines.
#include <iostream>
#include <map>
#include <random>

#include "motion/arm_controller.hpp"
#include "motion/simulated_joints.hpp"

namespace coplay {
namespace {

constexpr int kTicksPerGame = 3750;

void print(const std::string& name, double value) {
  std::cout << format("%s %.12g\n", name.c_str(), value);
}

/// Goes from the home pose to (x, y, z), if given, and describes the pose there.
void describe_pose(const Lookup& lookup, bool travel) {
  Kinematics kinematics(lookup);
  const Joints joints_rad =
      travel ? kinematics.travel(kHomeRad, {lookup("x"), lookup("y"), lookup("z")}, 0).value()
             : kHomeRad;
  const KDL::Frame flange = kinematics.pose(joints_rad);
  print("x", flange.p.x());
  print("y", flange.p.y());
  print("z", flange.p.z());
  print("pointing_z", flange.M.UnitZ().z());
  print("singular_value", kinematics.smallest_singular_value(joints_rad));
  print("elbow_rad_s", kinematics.joint_velocity(joints_rad, {{-0.2, 0.2, 0}, {}})[2]);
}

class Session {
 public:
  explicit Session(const Lookup& lookup)
      : arm_(lookup),
        controller_(lookup),
        joints_(centred_joints(controller_.kinematics(), arm_).value(), lookup("true_lag_s")),
        random_(static_cast<std::uint32_t>(lookup("seed"))),
        start_(controller_.kinematics().pose(joints_.state().position_rad)),
        flange_(start_) {
    require(controller_.arm(joints_.state()));
  }

  void play(int game) {
    const Planar start_m{between(arm_.rules.min_m[0], arm_.rules.max_m[0]),
                         between(arm_.rules.min_m[1], arm_.rules.max_m[1])};
    require(controller_.reset(joints_.state(), start_m));
    while (law_.mode() == Mode::kReset) note("reset_speed_m_s", tick());
    note("reset_error_m", std::hypot(flange_.p.x() - start_m[0], flange_.p.y() - start_m[1]));
    require(controller_.play(joints_.state()));
    for (int t = 0; t < kTicksPerGame; ++t) {
      for (std::size_t axis = 0; axis < 2; ++axis) choose(game % 4, axis, t);
      fastest_m_s_ = std::max(fastest_m_s_, tick());
    }
    law_.hold();
    while (law_.moving()) tick();
    note("tilt_rad", KDL::diff(flange_.M, start_.M).Norm());
    require(law_.fault_reason());
  }

  void report() {
    for (const auto& [name, value] : worst_) print(name, value);
    print("speed_m_s", fastest_m_s_);
    print("outside_m", outside_m_);
    print("height_error_m", height_error_m_);
    print("joint_speed_share", joint_speed_share_);
    print("ticks_at_a_wall", ticks_at_a_wall_);
  }

 private:
  /// Style 0 presses at random, 1 holds keys for seconds, 2 charges from wall to wall, and
  /// 3 leans on a wall and backs off for a moment, to go straight back in.
  void choose(int style, std::size_t axis, int t) {
    const double sign = arm_.rules.acceleration_m_s2[axis] < 0 ? -1 : 1;
    if (t == 0) side_[axis] = between(-1, 1) < 0 ? -1 : 1;
    if (style < 2) {
      if (random_() % (style == 0 ? 25 : 250) == 0) law_.act(axis, random_() % 3 - 1.0);
      return;
    }
    const double wall_m = side_[axis] > 0 ? arm_.rules.max_m[axis] : arm_.rules.min_m[axis];
    const bool at_wall = std::abs(flange_.p(axis) - wall_m) < 1e-3;
    if (at_wall && style == 2 && random_() % 20 == 0) side_[axis] *= -1;
    if (at_wall && style == 3 && backing_[axis] <= 0) backing_[axis] = random_() % 100;
    law_.act(axis, sign * side_[axis] * (backing_[axis]-- > 0 ? -1 : 1));
  }

  /// Returns the flange's speed.
  double tick() {
    const Joints command_rad_s = controller_.tick({joints_.state(), 0, 1});
    joints_.tick(command_rad_s, 1);
    const KDL::Vector before_m = flange_.p;
    flange_ = controller_.kinematics().pose(joints_.state().position_rad);
    double outside_m = -1;
    for (int axis = 0; axis < 2; ++axis) {
      outside_m = std::max({outside_m, arm_.rules.min_m[axis] - flange_.p(axis),
                            flange_.p(axis) - arm_.rules.max_m[axis]});
    }
    outside_m_ = std::max(outside_m_, outside_m);
    ticks_at_a_wall_ += outside_m > -1e-3;
    height_error_m_ = std::max(height_error_m_, std::abs(flange_.p.z() - arm_.height_m));
    joint_speed_share_ = std::max(joint_speed_share_, speed_share(command_rad_s));
    return (flange_.p - before_m).Norm() / kTickS;
  }

  double between(double low, double high) { return low + (high - low) * random_() / 4294967296.0; }
  void note(const char* name, double value) { worst_[name] = std::max(worst_[name], value); }
  static void require(const std::string& problem) {
    if (!problem.empty()) throw std::runtime_error(problem);
  }

  ArmSettings arm_;
  ArmController controller_;
  ControlLaw& law_ = controller_.law();
  SimulatedJoints joints_;
  std::mt19937 random_;
  KDL::Frame start_;
  KDL::Frame flange_;
  std::array<int, 2> side_{};
  std::array<long, 2> backing_{};
  std::map<std::string, double> worst_;
  double fastest_m_s_ = 0;
  double outside_m_ = 0;
  double height_error_m_ = 0;
  double joint_speed_share_ = 0;
  double ticks_at_a_wall_ = 0;
};

}  // namespace
}  // namespace coplay

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::map<std::string, double> values;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const auto equals = arguments[i].find('=');
    values[arguments[i].substr(0, equals)] = std::stod(arguments[i].substr(equals + 1));
  }
  const coplay::Lookup lookup = [&](const std::string& name) { return values.at(name); };
  if (arguments.at(0) == "pose") {
    coplay::describe_pose(lookup, values.count("x") > 0);
    return 0;
  }
  coplay::Session session(lookup);
  for (int game = 0; game < lookup("games"); ++game) session.play(game);
  session.report();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
