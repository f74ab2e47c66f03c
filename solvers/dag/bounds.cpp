#include "gangq/solvers/dag/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>

namespace gangq::dag::solvers {
namespace {

/// A successor of a task, or a predecessor with time reversed.
struct Neighbour {
  double time;
  double beyond;  // Its own tail or head.
  double remote;  // When it and all beyond it are done, if it is on another processor.
};

/// The least time until all `neighbours` and what lies beyond them are done. If one is on another processor,
/// all with a lower `remote` may as well be, so only the first few need be tried as the local ones.
double least_span(std::vector<Neighbour>& neighbours) {
  std::ranges::sort(neighbours, std::greater{},
                    [](const Neighbour& of) { return std::tie(of.remote, of.time, of.beyond); });
  double best = std::numeric_limits<double>::infinity();
  double least_beyond = best;
  double work = 0;
  double local = 0;
  for (const Neighbour& next : neighbours) {
    best = std::min(best, std::max(local, next.remote));
    work += next.time;
    least_beyond = std::min(least_beyond, next.beyond);
    local = std::max({local, next.time + next.beyond, work + least_beyond});
  }
  return std::min(best, local);
}

double spread_work(const System& system, const std::vector<double>& shortest) {
  const double work = std::accumulate(shortest.begin(), shortest.end(), 0.0);
  if (system.speeds.empty()) return work / system.processors();
  return work * std::ranges::max(system.speeds) /
         std::accumulate(system.speeds.begin(), system.speeds.end(), 0.0);
}

}  // namespace

Bounds::Bounds(const System& system)
    : shortest(system.tasks()), heads(system.tasks()), tails(system.tasks()) {
  const Graph& graph = *system.graph;
  const int kinds = system.has_equal_processors() ? 1 : system.processors();
  for (int task = 0; task < graph.tasks(); ++task) {
    shortest[task] = system.time(task, 0);
    for (int processor = 0; processor < kinds; ++processor) {
      const double time = system.time(task, processor);
      shortest[task] = std::min(shortest[task], time);
      whole_numbers = whole_numbers && time == std::floor(time);
    }
  }
  for (const Edge& edge : graph.edges())
    whole_numbers = whole_numbers && edge.weight == std::floor(edge.weight);
  work = spread_work(system, shortest);

  const int hops = system.network.is_uniform() ? system.network.hops(0, 1) : 1;
  std::vector<Neighbour> neighbours;
  const auto span = [&](std::span<const Edge> edges, int Edge::* end, const std::vector<double>& beyond) {
    neighbours.clear();
    for (const Edge& edge : edges) {
      const int task = edge.*end;
      neighbours.push_back(
          {shortest[task], beyond[task], edge.weight * hops + shortest[task] + beyond[task]});
    }
    return least_span(neighbours);
  };
  std::vector<double> finishes(graph.tasks());
  for (const int task : graph.order()) {
    heads[task] = span(graph.incoming(task), &Edge::from, heads);
    for (const Edge& edge : graph.incoming(task))
      finishes[task] = std::max(finishes[task], finishes[edge.from]);
    finishes[task] += shortest[task];
  }
  critical_path = std::ranges::max(finishes);
  communication = work;
  for (int place = system.tasks() - 1; place >= 0; --place) {
    const int task = graph.order()[place];
    tails[task] = span(graph.outgoing(task), &Edge::to, tails);
    communication = std::max(communication, heads[task] + shortest[task] + tails[task]);
  }
  communication = std::max(rounded(communication), critical_path);
}

double Bounds::rounded(double bound) const { return whole_numbers ? std::ceil(bound * (1 - 1e-12)) : bound; }

}  // namespace gangq::dag::solvers
