#include "gangq/models/dag/graph.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "gangq/models/errors.hpp"

namespace gangq::dag {
namespace {

/// Where each task's edges begin once they are sorted by their `end`.
std::vector<int> first_edges(const std::vector<Edge>& edges, int tasks, int Edge::* end) {
  std::vector<int> first(tasks + 1);
  for (const Edge& edge : edges) ++first[edge.*end + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  return first;
}

}  // namespace

Graph::Graph(GraphData data) : data_(std::move(data)) {
  if (tasks() == 0) throw InputError("the graph has no tasks");
  columns_ = static_cast<int>(data_.weights.size()) / tasks();
  merge_parallel_edges();
  by_head_ = data_.edges;
  std::ranges::stable_sort(by_head_, {}, &Edge::to);
  first_outgoing_ = first_edges(data_.edges, tasks(), &Edge::from);
  first_incoming_ = first_edges(data_.edges, tasks(), &Edge::to);
  sort_topologically();
}

void Graph::merge_parallel_edges() {
  for (Edge& edge : data_.edges) {
    if (directed() || edge.from < edge.to) continue;
    if (edge.from == edge.to)
      throw InputError(fmt::format("task {} has an edge to itself", names()[edge.to]));
    std::swap(edge.from, edge.to);
  }
  std::ranges::stable_sort(data_.edges, {}, [](const Edge& edge) { return std::pair(edge.from, edge.to); });
  std::vector<Edge> merged;
  for (const Edge& edge : data_.edges) {
    if (merged.empty() || merged.back().from != edge.from || merged.back().to != edge.to) {
      merged.push_back(edge);
      continue;
    }
    Edge& kept = merged.back();
    kept.weight = directed() ? std::max(kept.weight, edge.weight) : kept.weight + edge.weight;
    kept.local_weight += edge.local_weight;
  }
  data_.edges = std::move(merged);
}

void Graph::sort_topologically() {
  position_.assign(tasks(), -1);
  std::vector<std::size_t> missing(tasks());
  for (int task = 0; task < tasks(); ++task) {
    missing[task] = incoming(task).size();
    if (missing[task] == 0) order_.push_back(task);
  }
  for (std::size_t place = 0; place < order_.size(); ++place) {
    position_[order_[place]] = static_cast<int>(place);
    for (const Edge& edge : outgoing(order_[place])) {
      if (--missing[edge.to] == 0) order_.push_back(edge.to);
    }
  }
  if (std::ssize(order_) < tasks()) throw InputError("the graph has a cycle: " + describe_cycle());
}

/// Every task that was not sorted has such a predecessor, so a walk backwards among them must repeat itself.
std::string Graph::describe_cycle() const {
  constexpr int kShown = 20;
  std::vector<int> next(tasks(), -1);
  auto task = static_cast<int>(std::ranges::find(position_, -1) - position_.begin());
  for (bool repeated = false; !repeated;) {
    const int before = std::ranges::find_if(incoming(task), [&](const Edge& edge) {
                         return position_[edge.from] < 0;
                       })->from;
    repeated = next[before] >= 0;
    next[before] = task;
    task = before;
  }
  int first = task;
  for (int other = next[task]; other != task; other = next[other]) first = std::min(first, other);
  std::string cycle = names()[first];
  int length = 1;
  for (int other = next[first]; other != first; other = next[other]) {
    if (++length <= kShown) cycle += " -> " + names()[other];
  }
  if (length > kShown) cycle += fmt::format(" -> ({} more)", length - kShown);
  return cycle + " -> " + names()[first];
}

}  // namespace gangq::dag
