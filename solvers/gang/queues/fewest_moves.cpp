// A Markov chain on the number of idle processors, which stays below the largest size.
// docs/methods/gang-queues.md has its rates.
#include "gangq/solvers/gang/queues/fewest_moves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <Eigen/LU>

#include "gangq/solvers/gang/queues/hard_core.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr int kMostIdleStates = 40;
/// The best of about a thousand normal draws lies this many standard deviations above their mean.
constexpr double kBestOfMany = 3;
constexpr double kAlways = 1e9;  // Odds.
constexpr double kRare = 1e-12;
constexpr double kLargeWeight = 1e100;
constexpr int kMostPasses = 80;
constexpr double kChainTolerance = 2e-4;

/// The cluster in units of several processors, with the same work and the same number of its largest gangs
/// side by side.
Cluster in_units(Cluster cluster) {
  const int largest = cluster.largest();
  if (largest <= kMostIdleStates) return cluster;
  const double unit = static_cast<double>(largest) / kMostIdleStates;
  cluster.processors = static_cast<int>(std::int64_t{cluster.processors} * kMostIdleStates / largest);
  for (Group& group : cluster.groups) {
    const int units = std::max(1, static_cast<int>(std::lround(group.tasks / unit)));
    group.rate *= group.tasks / (unit * units);
    group.tasks = units;
  }
  return cluster;
}

class IdleChain {
 public:
  explicit IdleChain(Cluster cluster)
      : cluster_(std::move(cluster)),
        states_(cluster_.largest()),
        groups_(std::ssize(cluster_.groups)),
        rooted_(2 * states_, groups_),
        activities_(groups_),
        odds_(Eigen::ArrayXd::Ones(groups_)) {
    const int processors = cluster_.processors;
    for (int g = 0; g < groups_; ++g) {
      const Group& group = cluster_.groups[g];
      const std::vector<double> fit = fit_table(processors, group.tasks, 1);
      for (int idle = 0; idle < 2 * states_; ++idle)
        rooted_(idle, g) = 1 - fit[std::max(0, processors - idle)];
      activities_[g] = group.load();
      turns_.emplace_back(g, 1 - outdone(group.tasks));
    }
    for (int g = static_cast<int>(groups_) - 1; g >= 0; --g) turns_.emplace_back(g, 1 - turns_[g].second);
    odds_[groups_ - 1] = kAlways;
  }

  /// Solves the chain, and moves the load and the unknowns towards balance. Returns the utilisation.
  double pass() {
    const Eigen::MatrixXd running = running_gangs();
    Eigen::MatrixXd rates = Eigen::MatrixXd::Zero(states_, 2 * states_);
    for (int idle = 0; idle < states_; ++idle) {
      for (int g = 0; g < groups_; ++g)
        rates(idle, idle + cluster_.groups[g].tasks) += running(idle, g) / cluster_.groups[g].service;
    }
    const Eigen::MatrixXd starts = refill(rates);
    Eigen::MatrixXd prompt = Eigen::MatrixXd::Zero(states_, groups_);  // Starts on arrival.
    for (int g = 0; g < groups_; ++g) {
      const Group& group = cluster_.groups[g];
      for (int idle = group.tasks; idle < states_; ++idle) {
        prompt(idle, g) = group.rate * rooted_(idle, g);
        rates(idle, idle - group.tasks) += prompt(idle, g);
      }
    }
    const Eigen::VectorXd law = stationary(rates.leftCols(states_), running.rowwise().sum());
    const double utilization =
        1 - law.dot(Eigen::VectorXd::LinSpaced(states_, 0, states_ - 1)) / cluster_.processors;
    for (int g = 0; g + 1 < groups_; ++g) {
      const double queued = cluster_.groups[g].rate - law.dot(prompt.col(g));
      odds_[g] = std::min(kAlways, odds_[g] * (queued + kRare) / (law.dot(starts.col(g)) + kRare));
    }
    cluster_ = cluster_.scaled(utilization / cluster_.utilization());
    for (int g = 0; g < groups_; ++g)
      activities_[g] *= std::pow(cluster_.groups[g].load() / (law.dot(running.col(g)) + kRare), 0.7);
    return utilization;
  }

 private:
  /// The chance that a lone gang of this size needs more moves than the best of the many largest ones, once
  /// those have room.
  [[nodiscard]] double outdone(int tasks) const {
    if (tasks == states_) return 1;
    const double processors = cluster_.processors;
    const double busy = 1 - states_ / processors;
    const auto deviation = [&](double size) {
      return std::sqrt(size * busy * (1 - busy) * (processors - size) / (processors - 1));
    };
    const double fewest = std::max(0.0, states_ * busy - kBestOfMany * deviation(states_));
    return std::erfc((fewest - tasks * busy - kRare) /
                     (deviation(tasks) * std::numbers::sqrt2 + kRare * kRare)) /
           2;
  }

  /// Entry (f, g): the mean number of group g running when f are idle, under product-form weights.
  [[nodiscard]] Eigen::MatrixXd running_gangs() const {
    const int processors = cluster_.processors;
    Eigen::MatrixXd running = Eigen::MatrixXd::Zero(states_, groups_);
    Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(states_ + processors + 1);  // By busy, after a margin.
    weights[states_] = 1;
    Eigen::ArrayXd terms(groups_);
    for (int busy = 1; busy <= processors; ++busy) {
      double& weight = weights[states_ + busy];
      for (int g = 0; g < groups_; ++g) {
        terms[g] = activities_[g] * weights[states_ + busy - cluster_.groups[g].tasks];
        weight += terms[g] * cluster_.groups[g].tasks / busy;
      }
      if (weight > 0 && processors - busy < states_) running.row(processors - busy) = terms / weight;
      if (weight > kLargeWeight) weights.segment(busy + 1, states_) /= kLargeWeight;
    }
    return running;
  }

  /// Lets waiting gangs start after each finish in `rates`, and returns each group's rate of such starts. One
  /// that had room before can be waiting only if its own processors were all busy.
  Eigen::MatrixXd refill(Eigen::MatrixXd& rates) const {
    Eigen::MatrixXd starts = Eigen::MatrixXd::Zero(states_, groups_);
    for (const auto& [g, share] : turns_) {
      if (share < kChainTolerance) continue;
      const int tasks = cluster_.groups[g].tasks;
      const Eigen::ArrayXd ready = 1 - (1 + odds_[g] * rooted_.col(g).array()).pow(-share);
      for (int idle = 2 * states_ - 1; idle >= tasks; --idle) {
        for (int before = 0; before < std::min(idle, states_); ++before) {
          const double started = rates(before, idle) * ready[before < tasks ? idle : idle - before];
          rates(before, idle) -= started;
          rates(before, idle - tasks) += started;
          starts(before, g) += started;
        }
      }
    }
    return starts;
  }

  /// A state in which nothing can be running does not occur.
  [[nodiscard]] Eigen::VectorXd stationary(const Eigen::MatrixXd& rates,
                                           const Eigen::VectorXd& running) const {
    Eigen::MatrixXd balance = rates.transpose();
    balance.diagonal() -= rates.rowwise().sum() + (running.array() == 0).cast<double>().matrix();
    Eigen::Index likely = 0;
    running.maxCoeff(&likely);
    balance.row(likely).setOnes();
    return balance.partialPivLu().solve(Eigen::VectorXd::Unit(states_, likely));
  }

  Cluster cluster_;
  int states_;
  Eigen::Index groups_;
  Eigen::MatrixXd rooted_;     ///< Entry (f, g): the chance that a gang has a task on one of f processors.
  Eigen::ArrayXd activities_;  ///< Of the product form.
  Eigen::ArrayXd odds_;        ///< That a gang of the group waits.
  /// The order of a refill, with the share of a group's chance at each turn: from the smallest up, and then
  /// those that the largest outdo, from the largest down.
  std::vector<std::pair<int, double>> turns_;
};

}  // namespace

double saturated_migration(const Cluster& cluster) {
  IdleChain chain(in_units(cluster.scaled(1 / cluster.utilization())));
  double utilization = 0;
  for (int pass = 0, calm = 0; pass < kMostPasses && calm < 2; ++pass) {
    const double before = std::exchange(utilization, chain.pass());
    calm = std::abs(utilization - before) < kChainTolerance ? calm + 1 : 0;
  }
  return utilization;
}

}  // namespace gangq::gang::solvers::queues
