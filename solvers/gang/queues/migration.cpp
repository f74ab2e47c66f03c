#include "gangq/solvers/gang/queues/migration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gangq/solvers/gang/queues/packing.hpp"
#include "gangq/solvers/queueing/erlang.hpp"

namespace gangq::gang::solvers::queues {
namespace {

/// The share of a cluster's capacity that runs elsewhere, where `room` processors are idle on average.
/// A gang always keeps one task at home.
double spilled_share(const Offer& offer, double room, const Corrections& fitted) {
  const Cluster& cluster = offer.cluster;
  const double bunched = 1 + cluster.siblings + cluster.burstiness;
  const std::vector<double> idle = unblocked_idle(cluster, cluster.running(), bunched);
  double idle_share = 0;
  for (std::size_t f = 0; f < idle.size(); ++f) idle_share += f * idle[f] / cluster.processors;
  const double peaks = std::max(0.0, idle_share - std::max(0.0, 1 - cluster.utilization()));
  const double accepted = room / (room + fitted.spill * cluster.size_by_task() * (1 + cluster.siblings));
  const double rooted = cluster.running() / cluster.processors;
  const double excess = std::max(0.0, offer.utilization - 1);
  return std::min(cluster.utilization() - rooted, excess + accepted * peaks);
}

std::size_t nearest_band(const std::vector<Band>& bands, double tasks) {
  return std::ranges::min_element(bands, {}, [&](const Band& band) { return std::abs(band.tasks - tasks); }) -
         bands.begin();
}

}  // namespace

bool is_grid(const System& system) {
  return system.scheduler.migration == Migration::grid && system.clusters.size() > 1;
}

void add_overheads(Offer& offer, const Scheduler& scheduler, bool grid, const Rules& rules) {
  const Cluster offered = offer.cluster;
  const std::vector<double> idle = idle_found(offered, offered.running());
  for (std::size_t g = 0; g < offer.bands.size(); ++g) {
    Group& group = offer.cluster.groups[g];
    const Conflicts conflicts = conflicts_of(offered, group.tasks);
    const double movable = 1 - 1.0 / group.tasks;
    const double crowded = too_few(idle, group.tasks);
    const double blocked =
        rules.shortest ? crowded : -std::expm1(-conflicts.running - offered.siblings * conflicts.probability);
    const double far = grid ? movable * crowded : 0;
    const double near = std::max(0.0, movable * blocked * (1 - conflicts.forced) - far);
    // A gang that waits for room tries its own cluster first, so it may pay either overhead.
    const double overhead =
        near * scheduler.local_overhead + far * std::max(scheduler.grid_overhead, scheduler.local_overhead);
    offer.moving[g] = {.mean = overhead * (1 + offer.interruptions[g]), .probability = near + far};
    group.residual = 0.5 + (group.residual - 0.5) * std::pow(group.service / (group.service + overhead), 2);
    group.service += overhead;
  }
}

// Each cluster's tasks go to the others in proportion to the idle processors there.
void spill(const System& system, const std::vector<Offer>& offers, std::vector<double>& utilizations,
           const Corrections& fitted) {
  const std::size_t count = system.clusters.size();
  double idle = 0;
  for (std::size_t c = 0; c < count; ++c) idle += (1 - utilizations[c]) * system.clusters[c];
  std::vector<double> leaving(count);
  for (const Offer& offer : offers) {
    const double own = (1 - offer.utilization) * offer.stream.processors;
    const double share = spilled_share(offer, std::max(0.0, idle - std::max(0.0, own)), fitted);
    for (const int c : offer.members) leaving[c] = share * system.clusters[c];
  }
  std::vector<double> rooms(count);
  for (std::size_t c = 0; c < count; ++c) {
    rooms[c] = std::max(0.0, (1 - utilizations[c]) * system.clusters[c] + leaving[c]);
  }
  const double room = std::accumulate(rooms.begin(), rooms.end(), 0.0);
  std::vector<double> demands(count);
  for (std::size_t c = 0; c < count; ++c) {
    if (room <= rooms[c]) return;
    demands[c] = leaving[c] / (room - rooms[c]);
  }
  const double demand = std::accumulate(demands.begin(), demands.end(), 0.0);
  // A small cluster gets a part of every other's tasks, which may be more than it has room for. So none
  // fills more than half of what the average one leaves, and the rest goes to the others.
  const double most = std::midpoint(1.0, std::accumulate(leaving.begin(), leaving.end(), 0.0) / room);
  double refused = 0;
  double spare = 0;
  for (std::size_t c = 0; c < count; ++c) {
    const double excess = rooms[c] * (demand - demands[c] - most);
    (excess > 0 ? refused : spare) += std::abs(excess);
  }
  for (std::size_t c = 0; c < count; ++c) {
    const double filled =
        std::lerp(std::min(demand - demands[c], most), most, refused < spare ? refused / spare : 1);
    utilizations[c] += (rooms[c] * filled - leaving[c]) / system.clusters[c];
  }
}

void queue_in_one_pool(const System& system, std::vector<Offer>& offers, const Rules& rules,
                       const Corrections& fitted) {
  Offer pool = offer_of({.processors = system.processors(), .bags = system.bags()}, system.priority);
  pool.cluster.saturation = offers.front().cluster.saturation;
  for (const Offer& offer : offers) {
    const double share = offer.share() * offer.stream.bags.gangs.mean() / system.bags().gangs.mean();
    for (std::size_t g = 0; g < pool.bands.size(); ++g) {
      pool.cluster.groups[g].service +=
          share * offer.moving[nearest_band(offer.bands, pool.bands[g].tasks)].mean;
    }
  }
  Queueing pooled = queueing_in(pool.cluster, rules, fitted);
  for (Wait& wait : pooled.waits) wait.mean *= fitted.divided;
  if (pooled.waits.empty()) return;
  for (Offer& offer : offers) {
    offer.queueing = {.common = pooled.common};
    for (const Band& band : offer.bands)
      offer.queueing.waits.push_back(pooled.waits[nearest_band(pool.bands, band.tasks)]);
  }
}

void add_stuck_waits(Offer& offer, double utilization, const Rules& rules, const Corrections& fitted) {
  if (utilization >= 1) offer.queueing.waits.clear();
  const Cluster& cluster = offer.cluster;
  // Shortest queues are all on busy processors only in a full cluster. Tasks that come from other clusters or
  // go to them count in part, and a choice of clusters makes it rarer.
  const double running = cluster.running() * std::sqrt(utilization / offer.utilization);
  const double full =
      std::pow(too_few(idle_found(cluster, running), 1), 1 + fitted.stuck_choice * std::log(rules.choices));
  for (std::size_t g = 0; g < offer.queueing.waits.size(); ++g) {
    const Conflicts conflicts = conflicts_of(cluster, cluster.groups[g].tasks);
    const double blockers = std::max(1.0, conflicts.running / cluster.utilization());
    const double all_busy = std::pow(utilization, blockers);
    const double chance = (rules.shortest ? std::min(1.0, full / std::cbrt(conflicts.residual)) : all_busy) *
                          (1 - conflicts.forced);
    const double spell = conflicts.service * std::pow(conflicts.residual, 1 / blockers) /
                         std::pow(blockers, 1 - fitted.stuck_size * (rules.shortest ? utilization : 1));
    // One-task gangs cannot move, so at random they queue as in M/G/1.
    const double fixed = cluster.sum([](const Group& group) { return group.tasks == 1 ? group.load() : 0; }) /
                         (cluster.utilization() * cluster.processors);
    const double turns = rules.shortest ? 1 : 1 / (1 - fixed * all_busy);
    Wait& wait = offer.queueing.waits[g];
    wait.mean += chance * spell * turns;
    wait.probability += (1 - wait.probability) * chance;
  }
}

// Freed processors go first to a gang that fits on them whole. So under a backlog they split up into pieces
// of the smallest size, priority jobs included, and each piece anchors one gang.
void add_anchor_waits(Offer& offer) {
  const Cluster& cluster = offer.cluster;
  const int smallest = std::ranges::min(cluster.groups, {}, &Group::tasks).tasks;
  const double anchors = std::ceil(static_cast<double>(cluster.processors) / smallest);
  const double running = cluster.running();
  if (running >= anchors) return offer.queueing.waits.clear();
  const double chance = queueing::erlang_c(anchors, running);
  const double residual =
      cluster.sum([](const Group& g) { return g.load() * g.service * g.residual; }) / running;
  const double bunched = std::max(0.0, cluster.siblings + cluster.burstiness) * running / cluster.rate();
  for (Wait& wait : offer.queueing.waits) {
    wait.mean = std::max(wait.mean, chance * (residual + bunched) / (anchors - running));
    wait.probability = std::max(wait.probability, chance);
  }
}

}  // namespace gangq::gang::solvers::queues
