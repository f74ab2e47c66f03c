#include "gangq/sim/gang/queues/few_processors.hpp"

#include "gangq/sim/gang/placements.hpp"
#include "gangq/sim/gang/queues/processor_queues.hpp"
#include "gangq/sim/gang/run.hpp"

namespace gangq::gang::sim {

FewProcessors::FewProcessors(Floor& floor)
    : floor_(floor), ties_(floor.system.dispatch.ties == Ties::random ? &floor.ties : nullptr) {
  int processor = 0;
  for (const int size : floor.system.clusters) {
    Set members;
    for (const int end = processor + size; processor < end; ++processor) {
      members.push_back(processor);
      cluster_of_[processor] = static_cast<int>(clusters_.size());
    }
    clusters_.push_back(members.bits);
    all_ |= members.bits;
  }
  if (floor.system.scheduler.migration == Migration::none) {
    lists_.resize(clusters_.size());
  } else {
    movers_.emplace(clusters_);
  }
}

void FewProcessors::leave_lists() {
  for (const MaskList& list : std::exchange(lists_, {})) {
    for (Gang* gang : list.gangs()) {
      if (gang != nullptr) index_.add(*gang, static_cast<Job*>(gang)->at.bits);
    }
  }
}

Replication run_on_few(const Setup& setup) { return Run<ProcessorQueues<FewProcessors>>(setup).simulate(); }

}  // namespace gangq::gang::sim
