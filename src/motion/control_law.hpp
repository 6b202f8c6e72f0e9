#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "motion/delay_line.hpp"

namespace coplay {

/// A position or a velocity in the table's plane. The agent has x, and the person has y.
using Planar = std::array<double, 2>;
inline constexpr std::size_t kAgentAxis = 0;
inline constexpr std::size_t kHumanAxis = 1;

/// The hardest braking that the elbow's 40 rad/s² can follow in the workspace's far corner.
inline constexpr double kBrakingMS2 = 2.0;

struct GameRules {
  Planar min_m{};
  Planar max_m{};
  Planar acceleration_m_s2{};  // Negative for a reversed axis.
  double max_speed_m_s = 0;    // On each axis.
  double lag_s = 0;

  Planar centre_m() const { return {(min_m[0] + max_m[0]) / 2, (min_m[1] + max_m[1]) / 2}; }
  bool contains(const Planar& position_m, double margin_m = 0) const;
};

struct ResetRequest {
  Planar start_m{};
  double gain_per_s = 0;
  double tolerance_m = 0;
  double max_speed_m_s = 0;
  double timeout_s = 0;
};

struct Feedback {
  Planar position_m{};
  double height_error_m = 0;
  double speed_scaling = 1;  // The pendant's slider, which the robot applies by itself.
};

enum class Mode { kDisarmed, kHold, kReset, kPlay, kBrake, kFault };

/// Turns both players' actions into a velocity in the plane. The motion node and the in-process
/// simulation both run this code.
///
///   disarmed --arm--> hold --> reset | play --> brake --> hold
///   any --latch--> fault --arm--> hold
class ControlLaw {
 public:
  /// Throws std::invalid_argument for rules that cannot be played.
  explicit ControlLaw(const GameRules& rules);

  void arm();
  /// Brakes first. Sudden zeros would stop the joints one by one, and dip the flange by
  /// millimetres.
  void hold();
  /// These two start from rest, and do nothing unless armed.
  void reset(const ResetRequest& request);
  void play();
  /// Stops until armed again. The first reason stays: later ones are usually its effects.
  void latch(const std::string& reason);

  /// Takes over a game in which the arm has been moving steadily.
  void assume_velocity(const Planar& velocity_m_s);
  /// Only the sign counts, and only in play. It stays in force until the next.
  void act(std::size_t axis, double action);

  /// Advances by exactly kTickS, however late the call is, so a stall is never caught up.
  Planar tick(const Feedback& feedback);

  Mode mode() const { return mode_; }
  bool armed() const { return mode_ == Mode::kHold || moving(); }
  bool moving() const {
    return mode_ == Mode::kReset || mode_ == Mode::kPlay || mode_ == Mode::kBrake;
  }
  bool reset_arrived() const { return reset_arrived_; }
  int action(std::size_t axis) const { return actions_[axis]; }
  const std::string& fault_reason() const { return fault_reason_; }
  std::uint32_t fault_count() const { return fault_count_; }

 private:
  void enter(Mode mode);
  Planar tick_play(const Feedback& feedback);
  void tick_brake();
  void tick_reset(const Feedback& feedback);
  double committed_position_m(const Feedback& feedback, std::size_t axis) const;

  GameRules rules_;
  std::array<DelayLine, 2> sent_;
  Mode mode_ = Mode::kDisarmed;
  std::array<int, 2> actions_{};
  Planar velocity_m_s_{};
  ResetRequest reset_;
  double reset_elapsed_s_ = 0;
  bool reset_arrived_ = false;
  std::string fault_reason_;
  std::uint32_t fault_count_ = 0;
};

}  // namespace coplay
