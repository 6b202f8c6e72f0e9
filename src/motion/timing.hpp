#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <thread>

#include "motion/delay_line.hpp"

namespace coplay {

/// Paces a loop by absolute deadlines on the monotonic clock, which a clock jump does not touch.
class Ticker {
 public:
  /// Sleeps until the next tick, and returns the time since the last. Missed ticks are dropped.
  double wait() {
    deadline_ += kPeriod;
    std::this_thread::sleep_until(deadline_);
    const auto now = Clock::now();
    if (now - deadline_ > kPeriod) deadline_ = now;
    const std::chrono::duration<double> period = now - previous_;
    previous_ = now;
    return period.count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds kPeriod{static_cast<int>(kTickS * 1e6)};

  Clock::time_point deadline_ = Clock::now();
  Clock::time_point previous_ = deadline_;
};

/// The distribution of a loop's period, in constant memory.
class PeriodStatistics {
 public:
  void add(double period_s) {
    ++bins_[std::min(static_cast<std::size_t>(period_s / kBinS), bins_.size() - 1)];
    ++count_;
    max_s_ = std::max(max_s_, period_s);
  }

  /// Rounded up to a whole bin.
  double p99_s() const {
    std::uint64_t within = 0;
    for (std::size_t bin = 0; bin + 1 < bins_.size(); ++bin) {
      within += bins_[bin];
      if (100 * within >= 99 * count_) return std::min(max_s_, kBinS * (bin + 1));
    }
    return max_s_;
  }

  double max_s() const { return max_s_; }

 private:
  static constexpr double kBinS = 10e-6;

  std::array<std::uint32_t, 3200> bins_{};
  std::uint64_t count_ = 0;
  double max_s_ = 0;
};

/// How long a stream of messages has been silent, as seen from a loop that ticks.
class Pulse {
 public:
  /// Call before reading the tick's messages. The listener's own stall is not held against the
  /// sender, whose messages may be waiting unread.
  void age(double period_s) { silence_s_ += std::min(period_s, 2 * kTickS); }
  void beat() { silence_s_ = 0; }

  double silence_s() const { return silence_s_; }
  bool heard() const { return silence_s_ < kNever; }

  /// Call while a time-out applies: the worst gap shows the margin to a false latch.
  void note_gap() { worst_gap_s_ = std::max(worst_gap_s_, heard() ? silence_s_ : 0); }
  double worst_gap_s() const { return worst_gap_s_; }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  double silence_s_ = kNever;
  double worst_gap_s_ = 0;
};

}  // namespace coplay
