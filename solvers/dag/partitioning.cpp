// Schedulers that first cut the graph into parts, and then map the parts.
#include <functional>
#include <numeric>

#include "gangq/solvers/dag/list_scheduling.hpp"

namespace gangq::dag::solvers {
namespace {

/// Gives each part, the largest first, to the processor that is then done with its work first.
/// `part_of` names each task's part by one of its tasks.
Plan map_parts(const System& system, const std::vector<int>& part_of, const std::vector<double>& ranks) {
  struct Part {
    std::vector<int> tasks;
    double work = 0;
  };
  std::vector<Part> parts(system.tasks());
  for (int task = 0; task < system.tasks(); ++task) {
    parts[part_of[task]].tasks.push_back(task);
    parts[part_of[task]].work += mean_time(system, task);
  }
  std::erase_if(parts, [](const Part& part) { return part.tasks.empty(); });
  std::ranges::stable_sort(parts, std::greater{}, &Part::work);

  std::vector<int> assignment(system.tasks());
  std::vector<double> loads(system.processors());
  for (const Part& part : parts) {
    std::vector<double> with_part = loads;
    for (const int task : part.tasks) {
      for (int processor = 0; processor < system.processors(); ++processor)
        with_part[processor] += system.time(task, processor);
    }
    const auto chosen = static_cast<int>(std::ranges::min_element(with_part) - with_part.begin());
    loads[chosen] = with_part[chosen];
    for (const int task : part.tasks) assignment[task] = chosen;
  }
  return insert_in_order(system, by_rank(system, ranks), assignment);
}

/// Joins the ends of `edges`, in their order. Work in a part beyond `size` is concurrency lost, and the
/// message that is saved must pay for it.
std::vector<int> merge_edges(const std::vector<Edge>& edges, std::vector<double> work, double size) {
  std::vector<int> part_of(work.size());
  std::ranges::iota(part_of, 0);
  const auto root = [&](int task) {
    while (part_of[task] != task) task = part_of[task] = part_of[part_of[task]];
    return task;
  };
  for (const Edge& edge : edges) {
    const int from = root(edge.from);
    const int to = root(edge.to);
    const double merged = work[from] + work[to];
    if (from == to || edge.weight == 0 || merged - size > edge.weight) continue;
    part_of[to] = from;
    work[from] = merged;
  }
  for (int& part : part_of) part = root(part);
  return part_of;
}

}  // namespace

Plan by_levels(const System& system) {
  std::vector<int> order = system.graph->order();
  std::vector<std::pair<int, double>> keys(system.tasks());  // The level; within it, the longest task first.
  for (const int task : order) {
    keys[task].second = -mean_time(system, task);
    for (const Edge& edge : system.graph->incoming(task))
      keys[task].first = std::max(keys[task].first, keys[edge.from].first + 1);
  }
  std::ranges::stable_sort(order, {}, [&](int task) { return keys[task]; });
  return insert_in_order(system, order);
}

Plan by_critical_paths(const System& system) {
  const std::vector<double> ranks = upward_ranks(system);
  std::vector<int> part_of(system.tasks(), -1);
  for (const int first : by_rank(system, ranks)) {
    for (int task = first; part_of[task] < 0;) {
      part_of[task] = first;
      double longest = -1;
      for (const Edge& edge : system.graph->outgoing(task)) {
        if (part_of[edge.to] >= 0 || edge.weight + ranks[edge.to] <= longest) continue;
        longest = edge.weight + ranks[edge.to];
        task = edge.to;
      }
    }
  }
  return map_parts(system, part_of, ranks);
}

Plan by_heavy_edges(const System& system) {
  std::vector<double> work(system.tasks());
  for (int task = 0; task < system.tasks(); ++task) work[task] = mean_time(system, task);
  const double total = std::accumulate(work.begin(), work.end(), 0.0);
  std::vector<Edge> edges = system.graph->edges();
  std::ranges::stable_sort(edges, std::greater{}, &Edge::weight);
  const std::vector<double> ranks = upward_ranks(system);
  // Large parts save messages and small ones keep concurrency, so sizes from a processor's share down are
  // tried.
  Plan best;
  for (int parts = system.processors(); best.empty() || parts <= system.tasks(); parts *= 4) {
    Plan plan = map_parts(system, merge_edges(edges, work, total / parts), ranks);
    if (best.empty() || planning::makespan(plan) < planning::makespan(best)) best = std::move(plan);
  }
  return best;
}

}  // namespace gangq::dag::solvers
