#pragma once
// Migration without an aging limit: a gang may take any idle processors, once one of its own is idle.

#include <vector>

#include "gangq/solvers/gang/queues/offer.hpp"

namespace gangq::gang::solvers::queues {

/// Whether gangs move between clusters.
bool is_grid(const System& system);

/// Adds the overhead of moving to the time for which each gang holds its processors.
void add_overheads(Offer& offer, const Scheduler& scheduler, bool grid, const Rules& rules);

/// Moves to the other clusters' `utilizations` the tasks that their own cluster has no room for.
void spill(const System& system, const std::vector<Offer>& offers, std::vector<double>& utilizations,
           const Corrections& fitted);

/// Gives every offer the waits of one pool of all processors.
void queue_in_one_pool(const System& system, std::vector<Offer>& offers, const Rules& rules,
                       const Corrections& fitted);

/// Adds each gang's wait for one of its own processors, which are busy at this `utilization`.
void add_stuck_waits(Offer& offer, double utilization, const Rules& rules, const Corrections& fitted);

/// Under grid migration a gang keeps a task at home. Raises the waits to those of the queue for that.
void add_anchor_waits(Offer& offer);

}  // namespace gangq::gang::solvers::queues
