// Read the line from its head, and count the processors that the unfinished gangs so far cover. That count
// is taken to be a Markov chain, and to rise in the same way as one looks back in time from a fixed place
// in the line. A gang that is clear of the cover has then been clear for a phase-type time T, and still runs
// if its service time exceeds T. docs/methods/gang-queues.md has the equations.
#include "gangq/solvers/gang/queues/front.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include "gangq/solvers/gang/queues/hard_core.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kCoverSpacing = 0.15;  // Of the distance to the nearer end.
constexpr double kFirstCell = 0.04;     // Of the shortest mean service time.
constexpr double kCellStretch = 1.35;
constexpr int kSamplesPerCell = 8;
constexpr double kNegligibleTail = 1e-4;
constexpr double kNegligibleClearance = 1e-6;
constexpr int kMostRounds = 40;
constexpr double kFrontTolerance = 1e-3;

using Vector = Eigen::ArrayXd;
using Table = Eigen::ArrayXXd;  ///< A row for each group, and a column for each time.

class Front {
 public:
  Front(const Cluster& cluster, const std::vector<queueing::Function>& survivals)
      : cluster_(cluster), groups_(std::ssize(cluster.groups)), shares_(groups_) {
    const int processors = cluster.processors;
    for (int g = 0; g < groups_; ++g) {
      shares_[g] = cluster.groups[g].rate / cluster.rate();
      fits_.push_back(fit_table(processors, cluster.groups[g].tasks, 1));
    }
    for (int m = 1; m < processors;) {
      covers_.push_back(m);
      m += std::max(1, static_cast<int>(kCoverSpacing * std::min(m, processors - m)));
    }
    covers_.push_back(processors);
    tabulate(survivals);
    clear_for_.assign(covers_.size(), Table::Zero(groups_, widths_.size() + 1));
  }

  [[nodiscard]] double mean_service() const { return (shares_ * integral(lasting_)).sum(); }

  /// How far a gang moves the last finish on, in units of 1 / `rate`. It is 1 at the true throughput.
  double advance(double rate) {
    Vector running = Vector::Ones(groups_);
    for (std::size_t node = covers_.size() - 1; node-- > 0;) settle(node, rate, running);
    // Entry (g, h): a gang of group g that follows one of group h ends later by E[(S - T)+].
    Eigen::MatrixXd gains(groups_, groups_);
    for (int h = 0; h < groups_; ++h) {
      Flow behind = no_flow();
      add_step(behind, covers_.size(), Vector::Ones(groups_), cluster_.groups[h].tasks, 1);
      gains.col(h) = shares_ * integral(lasting_ * (1 - cell_means(behind.onward)));
    }
    Eigen::VectorXd oldest = shares_;
    for (int round = 0; round < kMostRounds; ++round) oldest = gains * oldest / oldest.sum();
    return rate * oldest.sum();
  }

 private:
  /// Steps of the cover from one node, as a clear gang of each group sees them.
  struct Flow {
    Vector leaving;  ///< The rate of those that hit it or reach another node.
    Table onward;    ///< Their rates times the chance that it is then clear for each time.
  };

  [[nodiscard]] Flow no_flow() const {
    return {Vector::Zero(groups_), Table::Zero(groups_, widths_.size() + 1)};
  }
  [[nodiscard]] Vector integral(const Table& cells) const { return cells.matrix() * widths_.matrix(); }
  [[nodiscard]] Table cell_means(const Table& edges) const {
    return (edges.leftCols(widths_.size()) + edges.rightCols(widths_.size())) / 2;
  }

  void tabulate(const std::vector<queueing::Function>& survivals) {
    std::vector<double> edges{0, kFirstCell * std::ranges::min(cluster_.groups, {}, &Group::service).service};
    for (int g = 0; g < groups_; ++g) {
      while (survivals[g](edges.back()) * edges.back() > kNegligibleTail * cluster_.groups[g].service)
        edges.push_back(edges.back() * kCellStretch);
    }
    widths_.resize(std::ssize(edges) - 1);
    lasting_ = Table::Zero(groups_, widths_.size());
    for (int cell = 0; cell < widths_.size(); ++cell) {
      widths_[cell] = edges[cell + 1] - edges[cell];
      for (int sample = 0; sample < kSamplesPerCell; ++sample) {
        const double time = edges[cell] + widths_[cell] * (sample + 0.5) / kSamplesPerCell;
        for (int g = 0; g < groups_; ++g) lasting_(g, cell) += survivals[g](time) / kSamplesPerCell;
      }
    }
  }

  /// The chance that a gang of each group is clear of a cover, which need not be whole.
  [[nodiscard]] Vector clearances(double cover) const {
    const double idle = cluster_.processors - cover;
    const auto below = static_cast<std::size_t>(idle);
    Vector clear(groups_);
    for (int g = 0; g < groups_; ++g)
      clear[g] = std::lerp(fits_[g][below], fits_[g][below + 1], idle - below);
    return clear;
  }

  /// Adds a step to the cover `to`, shared between the nodes on either side so as to keep its mean.
  void add_step(Flow& flow, std::size_t node, const Vector& clear, double to, double rate) const {
    flow.leaving += rate;
    if (to >= cluster_.processors) return;
    const std::size_t above = std::ranges::upper_bound(covers_, to) - covers_.begin();
    const double along = (to - covers_[above - 1]) / (covers_[above] - covers_[above - 1]);
    const Vector spared = rate * clearances(to) / clear.max(kNegligibleClearance);
    flow.onward += clear_for_[above].colwise() * (along * spared);
    if (above - 1 == node) {
      flow.leaving -= (1 - along) * spared;
    } else {
      flow.onward += clear_for_[above - 1].colwise() * ((1 - along) * spared);
    }
  }

  /// The steps of the gangs that overlap the cover. The overlap is hypergeometric, and above zero; two points
  /// with its mean and variance stand for it.
  [[nodiscard]] Flow blocked_steps(std::size_t node, const Vector& clear, double rate) const {
    const double processors = cluster_.processors;
    const double cover = covers_[node];
    Flow flow = no_flow();
    for (int g = 0; g < groups_; ++g) {
      const double tasks = cluster_.groups[g].tasks;
      const double overlap = tasks * cover / processors / (1 - clear[g]);
      const double square = overlap * (1 + (tasks - 1) * (cover - 1) / (processors - 1));
      const double deviation = std::sqrt(std::clamp(square - overlap * overlap, 0.0, tasks * tasks));
      const double gained = std::max(0.0, tasks - overlap);
      const double offset = std::min(deviation, gained);
      for (const double rise : {gained - offset, gained + offset})
        add_step(flow, node, clear, cover + rise, rate * shares_[g] * (1 - clear[g]) / 2);
    }
    return flow;
  }

  /// Sets P(T > t) at a node from the nodes above it. `running` is P(S > T) there: a guess, then the answer.
  void settle(std::size_t node, double rate, Vector& running) {
    const Vector clear = clearances(covers_[node]);
    if (clear.maxCoeff() < kNegligibleClearance) return;
    const Flow blocked = blocked_steps(node, clear, rate);
    std::vector<std::pair<int, Flow>> free;
    for (int g = 0; g < groups_; ++g) {
      if (clear[g] < kNegligibleClearance) continue;
      add_step(free.emplace_back(g, no_flow()).second, node, clear, covers_[node] + cluster_.groups[g].tasks,
               rate * shares_[g] * clear[g]);
    }
    Table& survival = clear_for_[node];
    survival.col(0) = 1;
    const Eigen::Index cells = widths_.size();
    for (int round = 0; round < kMostRounds; ++round) {
      Flow flow = blocked;
      for (const auto& [g, step] : free) {
        flow.leaving += running[g] * step.leaving;
        flow.onward += running[g] * step.onward;
      }
      // u' = onward - leaving u, by a second-order rule that keeps u positive in cells of any width.
      for (int cell = 0; cell < cells; ++cell) {
        const auto x = flow.leaving * widths_[cell];
        survival.col(cell + 1) =
            (survival.col(cell) +
             widths_[cell] / 2 * (flow.onward.col(cell) + (1 + x) * flow.onward.col(cell + 1))) /
            (1 + x + x * x / 2);
      }
      const Vector before = running;
      running = (lasting_ * (survival.leftCols(cells) - survival.rightCols(cells))).rowwise().sum();
      if (((running - before).abs() <= kFrontTolerance * running || clear < kNegligibleClearance).all())
        break;
    }
    running = (clear < kNegligibleClearance).select(1, running);
  }

  const Cluster& cluster_;
  Eigen::Index groups_;
  Vector shares_;
  std::vector<std::vector<double>> fits_;
  std::vector<double> covers_;    ///< The nodes, from 1 to all processors.
  Vector widths_;                 ///< Of the time cells.
  Table lasting_;                 ///< P(S > t), averaged over each cell.
  std::vector<Table> clear_for_;  ///< Per node: P(T > t) at the cells' edges.
};

}  // namespace

double saturated_front(const Cluster& cluster, const std::vector<queueing::Function>& survivals) {
  const double most = cluster.running() / cluster.utilization();
  if (cluster.largest() == 1) return most;
  Front front(cluster, survivals);
  const double service = front.mean_service();
  // The root is of 1 + ln(running), so that its relative tolerance is nearly that of the answer.
  const auto excess = [&](double level) {
    return std::log(front.advance(std::exp(level - 1) / service) + kNegligibleTail);
  };
  return std::exp(queueing::find_root(excess, 1, 1 + std::log(most), kFrontTolerance / 2) - 1);
}

}  // namespace gangq::gang::solvers::queues
