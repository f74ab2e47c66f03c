#pragma once

#include <cstdint>

namespace gangq::gang::sim {

/// The tasks in one cluster, and the integrals over time that they give.
struct Load {
  std::int64_t processors = 0;
  std::int64_t waiting = 0;   ///< Tasks of gangs that wait.
  std::int64_t reserved = 0;  ///< Tasks of gangs that migrate.
  std::int64_t busy = 0;      ///< Tasks and priority jobs that run.
  std::int64_t queued = 0;    ///< Priority jobs behind other priority jobs.
  double clock = 0;
  double busy_time = 0;      ///< Processor time, up to `clock`.
  double stranded_time = 0;  ///< Processor time that was idle while a gang waited here.

  [[nodiscard]] std::int64_t idle() const { return processors - busy - reserved; }
  [[nodiscard]] std::int64_t present() const { return waiting + reserved + busy + queued; }

  /// Call before a change.
  void advance(double now) {
    const double elapsed = now - clock;
    clock = now;
    busy_time += elapsed * static_cast<double>(busy);
    // The mask is all ones while a gang waits.
    stranded_time += elapsed * static_cast<double>(idle() & (-waiting >> 63));
  }
};

}  // namespace gangq::gang::sim
