#include "gangq/study/models/gang_backlogs.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/routing.hpp"

namespace gangq::study {
namespace {

constexpr std::size_t kMostHeldParts = 16;

struct HeldPart {
  gang::System system;
  double share = 1;  ///< Of all bags.
  std::string name;
};

// A backlog gathers in the slowest cluster, but only by the bags that it gets and fails to serve. That can
// take thousands of turnovers, in which the system seems steady at too high a rate. So unlike clusters are
// held apart wherever they do not affect each other.
std::vector<HeldPart> held_parts(const gang::System& system) {
  using gang::solvers::Stream;
  if (!gang::solvers::has_separate_clusters(system)) return {{system}};
  std::map<int, std::vector<Stream>> kinds;
  for (const Stream& stream : gang::solvers::split(system)) {
    kinds[system.dispatch.routing == gang::Routing::by_gangs ? stream.cluster : stream.processors].push_back(
        stream);
  }
  if (kinds.size() == 1) return {{system}};
  if (kinds.size() > kMostHeldParts)
    throw Unsupported(fmt::format("at most {} unlike clusters can be held at a backlog", kMostHeldParts));

  std::vector<HeldPart> parts;
  for (const auto& [kind, alike] : kinds) {
    const Stream& first = alike.front();
    if (!first.independent) continue;  // Its bags exist only as what the others leave.
    const auto count = static_cast<int>(alike.size());
    parts.push_back({gang::solvers::alone(system, first, count), count * first.share,
                     count == 1 ? fmt::format("cluster {}", first.cluster + 1)
                                : fmt::format("the clusters of {} processors", first.processors)});
  }
  if (parts.size() < kinds.size()) parts.push_back({system});
  return parts;
}

}  // namespace

// From about two tasks per processor to a few hundred, in round numbers of bags.
std::vector<Case::HeldBacklog> held_gang_backlogs(const gang::System& system) {
  using gang::sim::GangSimulation;
  const std::vector<HeldPart> parts = held_parts(system);
  const std::int64_t least = gang::sim::bags_for_queues_of(system, 1);
  const std::int64_t most = gang::sim::bags_for_queues_of(system, 300);
  std::vector<Case::HeldBacklog> levels;
  for (std::int64_t decade = 1; decade <= most; decade *= 10) {
    for (const std::int64_t backlog : {decade, 3 * decade}) {
      if (backlog < std::min(least, most / 10) || backlog > most) continue;
      for (const HeldPart& part : parts) {
        const GangSimulation::Options options{.held_backlog = backlog, .share = part.share};
        levels.push_back({backlog, std::make_unique<GangSimulation>(part.system, options), part.name});
      }
    }
  }
  return levels;
}

}  // namespace gangq::study
