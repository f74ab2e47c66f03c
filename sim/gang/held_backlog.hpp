#pragma once

#include <cstdint>

#include "gangq/sim/gang/gang.hpp"

namespace gangq::gang::sim {

/// Times arrivals so that the system holds a given number of bags on average.
///
/// A bag that came at the instant when another left would find just that one's processors with the shortest
/// queues, which no open system does. That moves the sustained rate by 10% or more, either way. So a
/// sixteenth more bags wait outside, and they come at the rate of departures times their number over that
/// reserve.
class HeldBacklog {
 public:
  HeldBacklog(std::int64_t bags, double nominal_rate)
      : nominal_rate_(nominal_rate), reserve_(bags / kBagsPerReserve), outside_(bags + reserve_) {}

  void arrived() { --outside_; }
  void left() {
    ++outside_;
    ++departures_;
  }

  /// The time of the next arrival, for a `gap` drawn at the nominal rate. It is kNever until a bag has left.
  [[nodiscard]] double next_arrival(double now, double gap) const {
    if (outside_ == 0 || departures_ == 0) return kNever;
    const double stretch = nominal_rate_ * now / static_cast<double>(departures_);
    return now + gap * stretch * static_cast<double>(reserve_) / static_cast<double>(outside_);
  }

 private:
  static constexpr std::int64_t kBagsPerReserve = 16;

  double nominal_rate_;
  std::int64_t reserve_;
  std::int64_t outside_;
  std::int64_t departures_ = 0;
};

}  // namespace gangq::gang::sim
