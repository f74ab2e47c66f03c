#pragma once

#include <cstdint>
#include <vector>

#include "gangq/sim/gang/queues/job.hpp"

namespace gangq::gang::sim {

/// The waiting tasks of each processor by age. A task's age is the number of moved tasks that its
/// processor has received since its Stamp, so one count per processor ages a whole queue.
class Cohorts {
 public:
  Cohorts(int processors, int limit) : limit_(limit), received_(processors), waiting_(processors) {}

  [[nodiscard]] Stamp stamp(int processor, std::uint32_t age) {
    while (age >= span_) widen();
    return {processor, received_[processor] - age};
  }
  /// Whether the task, if it waits, closes its processor.
  [[nodiscard]] bool at_limit(Stamp task) const {
    return received_[task.processor] - task.received == limit_;
  }
  [[nodiscard]] bool closed(int processor) {
    return limit_ < span_ && cohort({processor, received_[processor] - limit_}) > 0;
  }

  void begin_waiting(Stamp task) { ++cohort(task); }
  void end_waiting(Stamp task) { --cohort(task); }

  /// The processor receives a moved task.
  void displace(int processor) {
    if (cohort({processor, received_[processor] + 1}) > 0) widen();
    ++received_[processor];
  }

 private:
  std::uint32_t& cohort(Stamp task) {
    return waiting_[std::size_t{span_} * task.processor + (task.received & (span_ - 1))];
  }

  [[gnu::noinline]] void widen() {
    std::vector<std::uint32_t> wider(2 * waiting_.size());
    for (int processor = 0; processor < std::ssize(received_); ++processor) {
      for (std::uint32_t age = 0; age < span_; ++age) {
        const std::uint32_t received = received_[processor] - age;
        wider[std::size_t{2} * span_ * processor + (received & (2 * span_ - 1))] =
            cohort({processor, received});
      }
    }
    waiting_ = std::move(wider);
    span_ *= 2;
  }

  std::uint32_t limit_;
  std::uint32_t span_ = 1;  // A power of two above every age.
  std::vector<std::uint32_t> received_;
  std::vector<std::uint32_t> waiting_;  // For each processor, a ring of counts by stamp.
};

}  // namespace gangq::gang::sim
