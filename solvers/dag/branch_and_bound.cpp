// Depth-first branch and bound. It appends tasks in the order of their starts, so it meets each schedule
// without needless delay once, and nothing that is still to be placed starts before the last slot.
#include <limits>
#include <tuple>
#include <utility>

#include "gangq/solvers/dag/list_scheduling.hpp"
#include "gangq/solvers/dag/search.hpp"

namespace gangq::dag::solvers {
namespace {

/// For each task, the last one before it with the same times and edges, or -1. Such tasks may keep their
/// order.
std::vector<int> earlier_twins(const System& system) {
  const Graph& graph = *system.graph;
  const auto same_edges = [](std::span<const Edge> a, std::span<const Edge> b, int Edge::* end) {
    return std::ranges::equal(
        a, b, [&](const Edge& x, const Edge& y) { return x.*end == y.*end && x.weight == y.weight; });
  };
  std::vector<int> twins(graph.tasks(), -1);
  for (const int task : graph.order()) {
    for (const int other : std::span(graph.order()).first(graph.position(task))) {
      bool same = same_edges(graph.incoming(task), graph.incoming(other), &Edge::from) &&
                  same_edges(graph.outgoing(task), graph.outgoing(other), &Edge::to);
      for (int column = 0; same && column < graph.columns(); ++column)
        same = graph.weight(task, column) == graph.weight(other, column);
      if (same) twins[task] = other;
    }
  }
  return twins;
}

class BranchAndBound {
 public:
  BranchAndBound(const System& system, const Bounds& bounds, Plan& best, std::int64_t steps)
      : system_(system),
        graph_(*system.graph),
        bounds_(bounds),
        best_(best),
        shortest_(planning::makespan(best)),
        steps_(steps),
        twins_(earlier_twins(system)),
        interchangeable_(system.has_equal_processors() && system.network.is_uniform()),
        slots_(system.tasks(), {.processor = -1}),
        free_(system.processors()),
        finishes_(system.tasks()),
        branches_(system.tasks()) {}

  /// False if the budget ended before all below this node was searched. Processors from `used` on are empty.
  bool search(int used = 0) {
    if (std::ssize(path_) == graph_.tasks()) {
      best_ = path_;
      shortest_ = planning::makespan(path_);
      return true;
    }
    if (steps_ < 0) return false;
    std::vector<Branch>& branches = branches_[path_.size()];
    const double bound =
        expand(interchangeable_ ? std::min(used + 1, system_.processors()) : system_.processors(), branches);
    if (is_hopeless(bound)) return true;
    std::ranges::sort(branches, {}, [](const Branch& of) {
      return std::tie(of.slot.start, of.bound, of.slot.task, of.slot.processor);
    });
    for (const auto& [slot, branch_bound] : branches) {
      if (is_hopeless(std::max(bound, branch_bound))) continue;
      const double free = std::exchange(free_[slot.processor], slot.finish);
      slots_[slot.task] = slot;
      path_.push_back(slot);
      if (!search(std::max(used, slot.processor + 1))) return false;
      path_.pop_back();
      slots_[slot.task].processor = -1;
      free_[slot.processor] = free;
    }
    return true;
  }

 private:
  struct Branch {
    Slot slot;
    double bound;
  };

  [[nodiscard]] bool is_placed(int task) const { return slots_[task].processor >= 0; }
  [[nodiscard]] bool is_hopeless(double bound) const { return attains(shortest_, bounds_.rounded(bound)); }

  /// Slots that start together come in topological order, unless the first takes no time.
  [[nodiscard]] bool may_follow(const Slot& last, int task, double start) const {
    return start > last.start ||
           (start == last.start &&
            (last.finish == start || graph_.position(task) > graph_.position(last.task)));
  }

  /// Lists the slots that may come next on the first `processors`, and returns a bound for this node.
  double expand(int processors, std::vector<Branch>& branches) {
    branches.clear();
    const Slot last = path_.empty() ? Slot{} : path_.back();
    double bound = bounds_.communication;
    double work = 0;
    double least_tail = std::numeric_limits<double>::infinity();
    double least_start = least_tail;
    for (const int task : graph_.order()) {
      if (is_placed(task)) {
        bound = std::max(bound, slots_[task].finish + bounds_.tails[task]);
        continue;
      }
      const auto [earliest, is_ready] = earliest_start(task, last.start);
      finishes_[task] = std::numeric_limits<double>::infinity();
      for (int processor = 0; processor < processors; ++processor) {
        const double start = std::max(free_[processor], known_data_ready(task, processor));
        const double finish = std::max(start, earliest) + system_.time(task, processor);
        finishes_[task] = std::min(finishes_[task], finish);
        least_start = std::min(least_start, std::max(start, earliest));
        if (is_ready && may_follow(last, task, start)) {
          const Slot slot{task, processor, start, start + system_.time(task, processor)};
          branches.push_back({slot, slot.finish + bounds_.tails[task]});
        }
      }
      steps_ -= (processors + 2) * (std::ssize(graph_.incoming(task)) + 2);
      bound = std::max(bound, finishes_[task] + bounds_.tails[task]);
      if (is_hopeless(bound)) return bound;
      work += bounds_.shortest[task];
      least_tail = std::min(least_tail, bounds_.tails[task]);
    }
    return std::max(bound, work_done(work, least_start) + least_tail);
  }

  /// A bound on the task's start wherever it runs, and whether it may be placed next.
  [[nodiscard]] std::pair<double, bool> earliest_start(int task, double now) const {
    double earliest = std::max(now, bounds_.heads[task]);
    bool is_ready = twins_[task] < 0 || is_placed(twins_[task]);
    for (const Edge& edge : graph_.incoming(task)) {
      if (is_placed(edge.from)) continue;
      earliest = std::max(earliest, finishes_[edge.from]);
      is_ready = false;
    }
    return {earliest, is_ready};
  }

  /// When the messages of the predecessors that are placed have reached `processor`.
  [[nodiscard]] double known_data_ready(int task, int processor) const {
    double ready = 0;
    for (const Edge& edge : graph_.incoming(task)) {
      const Slot& sender = slots_[edge.from];
      if (sender.processor >= 0)
        ready = std::max(ready, sender.finish + system_.delay(edge, sender.processor, processor));
    }
    return ready;
  }

  /// A bound on when `work` that starts from `now` on is done: the level to which it fills the processors.
  [[nodiscard]] double work_done(double work, double now) {
    double level = std::numeric_limits<double>::infinity();
    for (;;) {
      double sum = work;
      int count = 0;
      for (const double free : free_) {
        if (std::max(free, now) > level) continue;
        sum += std::max(free, now);
        ++count;
      }
      steps_ -= system_.processors();
      if (count == 0 || sum / count >= level) return level;
      level = sum / count;
    }
  }

  const System& system_;
  const Graph& graph_;
  const Bounds& bounds_;
  Plan& best_;
  double shortest_;
  std::int64_t steps_;
  std::vector<int> twins_;
  bool interchangeable_;  // One empty processor is as good as another.
  Plan slots_;            // By task; on processor -1 until it is placed.
  Plan path_;
  std::vector<double> free_;
  std::vector<double> finishes_;               // Bounds for the tasks that are not placed.
  std::vector<std::vector<Branch>> branches_;  // By depth.
};

}  // namespace

bool branch_and_bound(const System& system, const Bounds& bounds, Plan& plan, std::int64_t steps) {
  if (attains(planning::makespan(plan), bounds.communication)) return true;
  return system.tasks() <= kMaxBranchingTasks && BranchAndBound(system, bounds, plan, steps).search();
}

}  // namespace gangq::dag::solvers
