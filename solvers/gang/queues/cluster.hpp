#pragma once
// One cluster with a queue per processor, as the mean-field model sees it.

#include <cstddef>
#include <vector>

namespace gangq::gang::solvers::queues {

/// Gangs of about one size and service time.
struct Group {
  int tasks = 1;
  double rate = 0;      ///< Starts per unit time.
  double service = 1;   ///< The mean time for which a start holds its processors.
  double residual = 1;  ///< E[S^2] / (2 E[S]^2): 1 for exponential service.

  /// The mean number running.
  [[nodiscard]] double load() const { return rate * service; }
};

/// Where a cluster saturates with its bags alone. It is slow to find, and the same at every rate.
struct Saturation {
  double reach = 1;  ///< The load there, over that at which the heap or the gas would diverge.
  double pole =
      0;  ///< The number running where the heap does, or 0. It holds only for the same mix of gangs.
};

struct Cluster {
  int processors = 1;
  std::vector<Group> groups;  ///< Each has a positive rate, and fits.
  double siblings = 0;        ///< The mean number of gangs ahead of a gang in its own bag.
  double burstiness = 0;      ///< Gangs per bag times (arrival cv^2 - 1) / 2: 0 for Poisson bags.
  Saturation saturation;

  /// The sum of `term(group)` over the groups.
  template <typename Term>
  [[nodiscard]] double sum(Term term) const {
    double total = 0;
    for (const Group& group : groups) total += term(group);
    return total;
  }
  /// The mean of `value(index of its group)` over arriving gangs.
  template <typename Value>
  [[nodiscard]] double average(Value value) const {
    double total = 0;
    for (std::size_t g = 0; g < groups.size(); ++g) total += groups[g].rate * value(g);
    return total / rate();
  }

  [[nodiscard]] double rate() const;
  [[nodiscard]] double running() const;
  [[nodiscard]] double utilization() const;
  [[nodiscard]] int largest() const;
  /// The mean size of a running gang,
  [[nodiscard]] double mean_size() const { return utilization() * processors / running(); }
  /// and of the gang that a running task belongs to.
  [[nodiscard]] double size_by_task() const;
  /// The same cluster with every rate multiplied by `factor`.
  [[nodiscard]] Cluster scaled(double factor) const;
};

struct Rules {
  enum class Order {
    in_line,   ///< Nobody overtakes.
    oldest,    ///< Of the gangs that fit, the oldest starts first;
    largest,   ///< or the largest,
    smallest,  ///< or the smallest.
  };
  Order order = Order::in_line;
  bool shortest = false;  ///< Tasks join the shortest queues, not random ones.
  bool lowest = false;    ///< Ties between those go to the lowest processor.
  bool migrates = false;
  bool backlogged = false;  ///< Queues are taken to be long, however rarely they get so by themselves.
  double choices = 1;       ///< The number of clusters among which a bag takes the least loaded.
};

/// How long the gangs of a group wait.
struct Wait {
  double mean = 0;
  double probability = 0;  ///< That it is not zero.
  double spread = 1;       ///< The cv of the waits that are not zero, at a given backlog.
  double looseness = 0;    ///< 0 where those who wait form one line; near 1 where many gangs block each.
};

/// One per group; empty where the cluster cannot keep up.
using Waits = std::vector<Wait>;

double waiting_tasks(const Cluster& cluster, const Waits& waits);

/// The gangs that share a processor with a random set.
struct Conflicts {
  double probability = 0;  ///< That an arriving gang does.
  double forced = 0;       ///< That it does wherever it is placed.
  double running = 0;      ///< The mean number of them running.
  double service = 0;      ///< Their mean service time,
  double residual = 0;     ///< and their Group::residual.
};

Conflicts conflicts_of(const Cluster& cluster, int tasks);

}  // namespace gangq::gang::solvers::queues
