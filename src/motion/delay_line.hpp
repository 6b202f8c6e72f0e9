#pragma once

#include <array>
#include <cstddef>
#include <stdexcept>

namespace coplay {

inline constexpr double kTickS = 0.008;
inline constexpr double kMaxLagS = 0.2;

/// The arm's lag on one axis or joint: velocities come out `lag_s` after they went in.
/// A pure delay fits logs of a real UR3 as well as a first-order lag, and is the harsher at walls.
class DelayLine {
 public:
  explicit DelayLine(double lag_s) : lag_s_(lag_s) {
    if (!(lag_s >= 0 && lag_s <= kMaxLagS)) {
      throw std::invalid_argument("lag_s must be between 0 and 0.2");
    }
    whole_ticks_ = static_cast<std::size_t>(lag_s / kTickS);
    fraction_ = lag_s / kTickS - static_cast<double>(whole_ticks_);
  }

  /// As if `velocity` had been sent for ever.
  void fill(double velocity) {
    sent_.fill(velocity);
    travel_in_flight_ = velocity * lag_s_;
  }

  /// Sends this tick's velocity, and returns the one that takes effect in this tick.
  double push(double velocity) {
    sent_[++newest_ % kSlots] = velocity;
    const double newer = sent_[(newest_ - whole_ticks_) % kSlots];
    const double older = sent_[(newest_ - whole_ticks_ - 1) % kSlots];
    const double arriving = newer + fraction_ * (older - newer);
    travel_in_flight_ += (velocity - arriving) * kTickS;
    return arriving;
  }

  /// How far the velocities already sent will still move the arm.
  double travel_in_flight() const { return travel_in_flight_; }

 private:
  static constexpr std::size_t kSlots = 32;  // A power of two, so that the index may wrap.
  static_assert(kMaxLagS / kTickS + 2 <= kSlots);

  double lag_s_;
  std::size_t whole_ticks_ = 0;
  double fraction_ = 0;
  std::array<double, kSlots> sent_{};
  std::size_t newest_ = 0;
  double travel_in_flight_ = 0;
};

}  // namespace coplay
