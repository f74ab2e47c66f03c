// A level is a number of jobs and a phase a number of providers up. Levels are eliminated towards the most
// likely one, each handing the time and the rewards of its visits to its neighbour, so nothing is stored per
// level and nothing overflows. The levels at which all providers are busy are alike: stretches of them are
// doubled, so K places take log K steps. No step subtracts, so even tiny losses keep their digits.
#include "gangq/solvers/service/chain.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <Eigen/Core>

namespace gangq::service::solvers {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr int kMostWithAllStates = 128;
constexpr int kMostUnblocked = 16;
constexpr double kMostChainWork = 2.5e10;  // In phases cubed.

/// The columns of a reward matrix.
enum Reward { kTime, kWaiting, kBusy, kFull, kRewards };

/// Drops what would become a subnormal number, on which arithmetic is slow.
Matrix flushed(Matrix m) {
  for (double& value : m.reshaped()) value = value < 1e-150 ? 0 : value;
  return m;
}

/// One level, with what happens on excursions from it into eliminated levels.
struct Level {
  Matrix rates;    ///< From phase to phase. The diagonal means nothing.
  Matrix rewards;  ///< Per unit of time in each phase.

  Level operator+(const Level& other) const { return {rates + other.rates, rewards + other.rewards}; }
};

/// The mean time in each phase (column) from each phase (row) until the level is left, at the rates `exits`.
/// This is Gaussian elimination with each pivot taken as a sum of rates (Grassmann, Taksar and Heyman).
Matrix few_sojourns(Matrix rates, Vector exits) {
  const Eigen::Index size = rates.rows();
  for (Eigen::Index k = 0; k < size; ++k) {
    const Eigen::Index rest = size - k - 1;
    const double pivot = exits(k) + rates.row(k).tail(rest).sum();
    rates(k, k) = -pivot;
    rates.col(k).tail(rest) /= pivot;
    rates.bottomRightCorner(rest, rest).noalias() += rates.col(k).tail(rest) * rates.row(k).tail(rest);
    exits.tail(rest) += exits(k) * rates.col(k).tail(rest);
  }
  const Matrix factors = -rates;
  Matrix times = Matrix::Identity(size, size);
  factors.triangularView<Eigen::UnitLower>().solveInPlace(times);
  factors.triangularView<Eigen::Upper>().solveInPlace(times);
  return flushed(times);
}

/// The same for many phases. The first half is eliminated as a block, so that the work is in matrix products.
Matrix sojourns(const Matrix& rates, const Vector& exits) {
  const Eigen::Index size = rates.rows();
  if (size <= kMostUnblocked) return few_sojourns(rates, exits);
  const Eigen::Index half = size / 2;
  const Eigen::Index rest = size - half;
  const auto onward = rates.topRightCorner(half, rest);
  const auto back = rates.bottomLeftCorner(rest, half);
  const Matrix first = sojourns(rates.topLeftCorner(half, half), exits.head(half) + onward.rowwise().sum());
  const Matrix entries = flushed(first * onward);
  const Matrix visits = flushed(back * first);
  const Matrix second = sojourns(rates.bottomRightCorner(rest, rest) + flushed(back * entries),
                                 exits.tail(rest) + visits * exits.head(half));
  const Matrix returns = flushed(second * visits);
  Matrix times(size, size);
  times << first + flushed(entries * returns), flushed(entries * second), returns, second;
  return times;
}

/// What `level` adds to its last neighbour, which enters it at the rates `in` and is returned to at `out`.
template <typename In, typename Out>
Level excursions(const Level& level, const In& in, const Out& out) {
  const Matrix visits = in * sojourns(level.rates, out * Vector::Ones(level.rates.rows()));
  return {flushed(visits * out), visits * level.rewards};
}

/// Two levels with all between them eliminated. Waiting jobs are counted as if the lower were the first of
/// the levels that are alike.
struct Span {
  double steps = 1;
  Level low, high;  ///< What excursions into the span add to either end.
  Matrix up, down;  ///< The rates of passage from one end to the other.
};

Level raised(Level level, double steps) {
  level.rewards.col(kWaiting) += steps * level.rewards.col(kTime);
  return level;
}

/// Stacks `b` on `a` and eliminates the level that they share. `base` is the first of the alike levels.
Span join(const Span& a, const Span& b, const Level& base) {
  const Level middle = a.high + raised(base + b.low, a.steps);
  const Matrix times = sojourns(middle.rates, (a.down + b.up).rowwise().sum());
  const Matrix from_low = flushed(a.up * times);
  const Matrix from_high = flushed(b.down * times);
  return {.steps = a.steps + b.steps,
          .low = a.low + Level{flushed(from_low * a.down), from_low * middle.rewards},
          .high = raised(b.high, a.steps) + Level{flushed(from_high * b.up), from_high * middle.rewards},
          .up = flushed(from_low * b.up),
          .down = flushed(from_high * a.down)};
}

/// The chain with the mean time between arrivals as its unit of time.
class Chain {
 public:
  Chain(const Group& pool, double service_rate, double arrival_rate)
      : count_(pool.count),
        service_(service_rate / arrival_rate),
        failure_(pool.failure_rate / arrival_rate),
        repair_(pool.repair_rate / arrival_rate),
        mean_up_(pool.count * pool.availability()),
        likeliest_(std::min(count_, static_cast<int>(mean_up_ + pool.availability()))),
        most_(count_) {
    if (count_ <= kMostWithAllStates) return;
    // The providers up are binomial, and the jobs are at least those of a loss system that never fails.
    constexpr double kNegligible = 1e-22;
    fewest_ = most_ = likeliest_;
    for (double p = 1; fewest_ > 0 && p > kNegligible; --fewest_) p *= falls(fewest_) / rises(fewest_ - 1);
    for (double p = 1; most_ < count_ && p > kNegligible; ++most_) p *= rises(most_) / falls(most_ + 1);
    first_level_ = usual_level();
    for (double p = 1; first_level_ > 0 && p > kNegligible; --first_level_) p *= first_level_ * service_;
  }

  [[nodiscard]] double work() const { return std::pow(phases(), 3) * (most_ - first_level_ + 200); }

  /// The long-run mean of each reward.
  [[nodiscard]] Vector solve(std::optional<std::int64_t> places) const {
    const bool fills = places && mean_up_ * service_ <= 1;
    const int anchor = fills ? most_ : usual_level();
    const Level below = levels_below(anchor);
    if (places == most_) return means(below + descend(full(most_), anchor));
    const Span span = places ? span_of(*places - most_) : endless_span();
    const Level bottom = level(most_) + span.low;
    if (!places) return means(below + descend(bottom, anchor));
    const Level top = full(*places) + span.high;
    if (fills) return means(top + excursions(below + bottom, span.down, span.up));
    return means(below + descend(bottom + excursions(top, span.up, span.down), anchor));
  }

 private:
  [[nodiscard]] int phases() const { return most_ - fewest_ + 1; }
  [[nodiscard]] double falls(int up) const { return up * failure_; }
  [[nodiscard]] double rises(int up) const { return (count_ - up) * repair_; }
  [[nodiscard]] int usual_level() const { return static_cast<int>(std::min<double>(most_, 1 / service_)); }
  [[nodiscard]] Vector busy(double jobs) const {
    return Vector::LinSpaced(phases(), fewest_, most_).cwiseMin(jobs);
  }
  [[nodiscard]] Eigen::DiagonalMatrix<double, Eigen::Dynamic> finishes(double jobs) const {
    return Eigen::DiagonalMatrix<double, Eigen::Dynamic>(service_ * busy(jobs));
  }

  [[nodiscard]] Level nothing() const {
    return {Matrix::Zero(phases(), phases()), Matrix::Zero(phases(), kRewards)};
  }

  [[nodiscard]] Level level(double jobs) const {
    Level level = nothing();
    for (int i = 1; i < phases(); ++i) {
      level.rates(i, i - 1) = falls(fewest_ + i);
      level.rates(i - 1, i) = rises(fewest_ + i - 1);
    }
    level.rewards.col(kTime).setOnes();
    level.rewards.col(kBusy) = busy(jobs);
    level.rewards.col(kWaiting) = jobs - busy(jobs).array();
    return level;
  }

  [[nodiscard]] Level full(double jobs) const {
    Level top = level(jobs);
    top.rewards.col(kFull).setOnes();
    return top;
  }

  /// What all levels below `anchor` add to it.
  [[nodiscard]] Level levels_below(int anchor) const {
    const Vector arrivals = Vector::Ones(phases());
    Level below = nothing();
    for (int jobs = first_level_; jobs < anchor; ++jobs)
      below = excursions(level(jobs) + below, finishes(jobs + 1), arrivals.asDiagonal());
    return below;
  }

  /// Level `anchor` with all above it, given level `most_` with all above that.
  [[nodiscard]] Level descend(Level above, int anchor) const {
    const Vector arrivals = Vector::Ones(phases());
    for (int jobs = most_; jobs > anchor; --jobs)
      above = level(jobs - 1) + excursions(above, arrivals.asDiagonal(), finishes(jobs));
    return above;
  }

  [[nodiscard]] Span one_step() const {
    return {1, nothing(), nothing(), Matrix::Identity(phases(), phases()), finishes(most_).toDenseMatrix()};
  }

  [[nodiscard]] Span span_of(std::uint64_t steps) const {
    const Level base = level(most_);
    Span span = one_step();
    for (std::uint64_t bit = std::bit_floor(steps) / 2; bit > 0; bit /= 2) {
      span = join(span, span, base);
      if ((steps & bit) != 0) span = join(span, one_step(), base);
    }
    return span;
  }

  /// A span so long that its upper end is never reached.
  [[nodiscard]] Span endless_span() const {
    const Level base = level(most_);
    Span span = one_step();
    while (span.up.maxCoeff() > 1e-100 && span.steps < 1e30) span = join(span, span, base);
    return span;
  }

  /// The times in each phase before an exit from the phase of the start are in proportion to the
  /// stationary probabilities.
  [[nodiscard]] Vector means(const Level& only) const {
    const int start = likeliest_ - fewest_;
    const Vector totals =
        (sojourns(only.rates, Vector::Unit(phases(), start)).row(start) * only.rewards).transpose();
    return totals / totals(kTime);
  }

  int count_;
  double service_, failure_, repair_;
  double mean_up_;
  int likeliest_;  // The likeliest number of providers up, and the range that is kept.
  int fewest_ = 0;
  int most_;
  int first_level_ = 0;
};

}  // namespace

std::optional<Measures> solve_chain(const Group& pool, double service_rate, double arrival_rate,
                                    std::optional<std::int64_t> places) {
  const Chain chain(pool, service_rate, arrival_rate);
  if (chain.work() > kMostChainWork) return std::nullopt;
  const Vector means = chain.solve(places);
  if (!means.allFinite()) return std::nullopt;
  const double throughput = means(kBusy) * service_rate;
  const double wait = means(kWaiting) / throughput;
  return Measures{.loss = means(kFull),
                  .throughput = throughput,
                  .wait = wait,
                  .rt = wait + 1 / service_rate,
                  .busy = means(kBusy)};
}

}  // namespace gangq::service::solvers
