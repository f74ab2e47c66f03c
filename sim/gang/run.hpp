#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "gangq/models/errors.hpp"
#include "gangq/sim/engine/slab.hpp"
#include "gangq/sim/gang/floor.hpp"
#include "gangq/sim/gang/router.hpp"

namespace gangq::gang::sim {

/// With the request's limit on bags, these keep an overloaded run within about a gigabyte.
inline constexpr std::int64_t kMaxGangsPresent = 3'000'000;
inline constexpr std::int64_t kMaxQueuedTasks = 30'000'000;  ///< With per-processor queues.

/// The event loop of one run.
///
/// `Clusters` is a placement. It `admit`s and `finish`es its `Job`s and priority jobs, ends its reservations,
/// and makes the scheduler's `pass`. `until_reservation` is the earlier of a time and the next such end. In
/// `anticipate` it may prefetch what the next finishes will need.
template <typename Clusters>
class Run {
 public:
  explicit Run(const Setup& setup)
      : floor_(setup),
        clusters_(floor_),
        router_(setup.system, setup.request),
        replay_(setup.system.replay() != nullptr),
        most_gangs_(kMaxGangsPresent + (replay_ ? std::ssize(*setup.system.replay()->jobs) : 0)),
        priority_allowance_(100'000'000 + 100 * (setup.request.warmup + setup.request.length)),
        priority_clusters_(setup.request, engine::Purpose::interruptions, 0) {
    using engine::Purpose;
    const System& system = setup.system;
    const RunRequest& request = setup.request;
    if (system.priority.rate == 0) return;
    if (!replay_ && !setup.held) {
      const double expected =
          system.priority.rate / system.bags().rate * static_cast<double>(request.warmup + request.length);
      if (expected > 0.9 * static_cast<double>(priority_allowance_)) {
        throw Unsupported(
            fmt::format("priority.rate is so far above bags.rate that a run would need about {:.3g} priority "
                        "jobs; the limit is {}",
                        expected, priority_allowance_));
      }
    }
    priority_gap_ = engine::sample(Distribution::exponential(1 / system.priority.rate),
                                   engine::Stream(request, Purpose::interruptions, 1));
    priority_service_ =
        engine::sample(system.priority.service, engine::Stream(request, Purpose::interruptions, 2));
    next_priority_ = (replay_ ? floor_.workload.next_time() : 0) + priority_gap_();
  }

  Replication simulate() {
    loop();
    if (ending_ != Replication::Ending::complete) {
      Replication run = floor_.ledger.recorder().finish();
      return {.ending = ending_, .note = note_, .arrivals = run.arrivals, .course = std::move(run.course)};
    }
    for (const std::vector<Job>& block : jobs_.blocks()) {
      for (const Gang& gang : block) floor_.ledger.unfinished(gang, floor_.now);
    }
    return floor_.ledger.close(floor_.now, floor_.loads);
  }

 private:
  using Job = typename Clusters::Job;

  [[nodiscard]] bool going() const {
    if (floor_.ledger.recorder().awaits_arrival()) [[likely]]
      return true;
    if (ending_ != Replication::Ending::complete) return false;
    if (!replay_) return floor_.ledger.recorder().running();
    return floor_.workload.next_time() != kNever || gangs_ > drawn_priority_jobs_;
  }

  [[gnu::flatten]] void loop() {
    while (going()) step();
  }

  /// One instant: finishes, ends of reservations, arrivals, then the pass.
  void step() {
    const double now = std::min(clusters_.until_reservation(floor_.finishes.next_time()),
                                std::min(floor_.workload.next_time(), next_priority_));
    if (now >= kNever) [[unlikely]]
      return give_up(Replication::Ending::stalled, "gangs wait, but the policy starts none of them");
    floor_.now = now;
    while (floor_.finishes.next_time() <= now) {
      Gang* gang = floor_.finishes.pop();
      clusters_.anticipate();
      if (gang->finish <= now) finish(static_cast<Job&>(*gang));
    }
    clusters_.end_reservations();
    while (floor_.workload.next_time() <= now) {
      if (floor_.workload.next_is_priority()) {
        admit_traced_priority();
      } else {
        admit_bag();
      }
      if (ending_ != Replication::Ending::complete) [[unlikely]]
        return;
      floor_.workload.advance();
    }
    while (next_priority_ <= now && ending_ == Replication::Ending::complete) admit_drawn_priority();
    clusters_.pass();
  }

  void admit_bag() {
    const int gangs = floor_.workload.open_bag();
    Bag& bag = bags_.take();
    bag = {floor_.ledger.bag_arrived(floor_.now, floor_.loads), 0, gangs};
    // The gangs are chained through `left` until the bag is routed.
    Gang* first = nullptr;
    Gang** link = &first;
    int widest = 0;
    for (int index = 0; index < gangs; ++index) {
      Job& job = jobs_.take();
      floor_.workload.describe(job);
      job.bag = &bag;
      bag.tasks += job.tasks;
      widest = std::max(widest, job.tasks);
      *link = &job;
      link = &job.left;
    }
    *link = nullptr;
    if (!has_room_for(gangs, bag.tasks)) return;
    const int cluster = router_.route(gangs, widest, floor_.loads);
    while (first != nullptr)
      clusters_.admit(enter(static_cast<Job&>(*std::exchange(first, first->left)), cluster));
  }

  [[gnu::noinline]] void admit_traced_priority() {
    Job& job = jobs_.take();
    floor_.workload.describe(job);
    admit_priority(job);
  }

  [[gnu::noinline]] void admit_drawn_priority() {
    Job& job = jobs_.take();
    job.estimate = job.service = priority_service_();
    job.origin = kDrawn;
    ++drawn_priority_jobs_;
    admit_priority(job);
    next_priority_ += priority_gap_();
    if (--priority_allowance_ == 0) {
      give_up(Replication::Ending::overflowed,
              "over 100 million priority jobs came before the bags were done");
    }
  }

  void admit_priority(Job& job) {
    job.tasks = 1;
    if (!has_room_for(1, 1)) return;
    clusters_.admit_priority(enter(job, static_cast<int>(priority_clusters_.below(floor_.loads.size()))));
  }

  Job& enter(Job& job, int cluster) {
    job.order.number = arrivals_++;
    job.cluster = cluster;
    job.arrival = job.since = floor_.now;
    job.remaining = job.service;
    return job;
  }

  void finish(Job& job) {
    --gangs_;
    if constexpr (Clusters::kHoldsEachTask) tasks_ -= job.tasks;
    floor_.ledger.finished(job, floor_.now);
    if (floor_.observer != nullptr) floor_.observer->finished(job, floor_.now);
    if (job.is_priority()) [[unlikely]] {
      clusters_.finish_priority(job);
      drawn_priority_jobs_ -= job.origin == kDrawn ? 1 : 0;
    } else {
      clusters_.finish(job);
      if (job.bag->unfinished == 0) {
        bags_.give_back(*job.bag);
        floor_.workload.bag_left(floor_.now);
      }
    }
    job.finish = kNever;
    job.tasks = 0;  // So the end of the run counts no work for it.
    jobs_.give_back(job);
  }

  bool has_room_for(int gangs, std::int64_t tasks) {
    if ((gangs_ += gangs) > most_gangs_) [[unlikely]] {
      give_up(Replication::Ending::overflowed, "the backlog passed {} gangs", most_gangs_);
    } else if (Clusters::kHoldsEachTask && (tasks_ += tasks) > kMaxQueuedTasks) [[unlikely]] {
      give_up(Replication::Ending::overflowed, "the processors' queues passed {} tasks", kMaxQueuedTasks);
    }
    return ending_ == Replication::Ending::complete;
  }

  [[gnu::noinline]] void give_up(Replication::Ending ending, std::string_view why, std::int64_t limit = 0) {
    ending_ = ending;
    floor_.ledger.recorder().abandon();
    note_ = fmt::format(fmt::runtime(why), limit);
  }

  static constexpr int kDrawn = -1;

  Floor floor_;
  Clusters clusters_;
  Router router_;
  engine::Slab<Job> jobs_;
  engine::Slab<Bag> bags_;
  bool replay_;
  Replication::Ending ending_ = Replication::Ending::complete;
  std::string note_;
  std::int64_t arrivals_ = 0;
  std::int64_t gangs_ = 0;  // In the system, priority jobs included.
  std::int64_t tasks_ = 0;
  std::int64_t drawn_priority_jobs_ = 0;
  std::int64_t most_gangs_;
  std::int64_t priority_allowance_;
  double next_priority_ = kNever;
  engine::Stream priority_clusters_;
  engine::Sampler<double> priority_gap_{nullptr};
  engine::Sampler<double> priority_service_{nullptr};
};

}  // namespace gangq::gang::sim
