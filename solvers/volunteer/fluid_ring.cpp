// Tasks and workers are fluids on a grid of time. Tasks are sorted by their numbers of right and wrong
// results, and by where they are: waiting in the ring, or with a worker who returns at a known tick.
#include "gangq/solvers/volunteer/fluid_ring.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include <gsl/gsl_randist.h>

#include "gangq/solvers/volunteer/speeds.hpp"
#include "gangq/solvers/volunteer/standing.hpp"

namespace gangq::volunteer::solvers {
namespace {

constexpr int kTicks = 40;  // The longest time per task, on the grid.
constexpr double kTicksPerMedian = 12;
constexpr double kMostVariation = 2;  // Beyond it a few very fast workers decide, and no pool is typical.
constexpr int kWaiting = kTicks;      // The place of tasks without a copy under way.
constexpr double kMostTasksPerWorker = 8;  // A longer ring is followed in miniature.
constexpr double kNegligibleTasks = 1e-6;
constexpr double kRareTasks = 1e-3;    // Fewer than this do not change the makespan.
constexpr int kMostMoves = 1'500'000;  // Between cells: a few tenths of a second.

/// Amounts by place: place i < kTicks is i + 1 ticks from the return.
using Places = std::array<double, kTicks + 1>;

double total(const Places& places) { return std::reduce(places.begin(), places.end()); }

/// The longest time over the median.
double spread_of(const std::vector<double>& times) { return times.back() / times[times.size() / 2]; }

/// Moves the work under way on by one tick, and returns what comes back.
double advance(Places& places) {
  const double returned = places[0];
  std::shift_left(places.begin(), places.begin() + kTicks, 1);
  places[kTicks - 1] = 0;
  return returned;
}

class FluidRing {
 public:
  FluidRing(const System& system, const std::vector<double>& times)
      : system_(system),
        standing_(system),
        tasks_(std::min<double>(system.tasks, kMostTasksPerWorker * system.workers.count)),
        scale_(system.tasks / tasks_),
        spot_rate_(system.tolerance.checks_by(SpotCheck::direct) ? system.tolerance.spot_rate : 0),
        speeds_(speeds_of(times)),
        tick_(times.back() / std::min(kTicks - 1.0, std::ceil(kTicksPerMedian * spread_of(times)))) {
    for (const double time : times) {
      const double ticks = std::max(1.0, time / tick_);
      const auto whole = static_cast<int>(ticks);
      idle_[whole - 1] += (1 + whole - ticks) / times.size();
      idle_[whole] += (ticks - whole) / times.size();
    }
    cells_[{0, 0}].tasks[kWaiting] = tasks_;
  }

  std::optional<double> makespan() {
    double makespan = 0;
    for (double open = tasks_; open > kRareTasks; open = open_tasks()) {
      makespan += tick_ * (1 - std::pow(1 - std::min(1.0, open / tasks_), tasks_));
      makespan += (scale_ - 1) * hand_out() / (speeds_.mean * standing_.workers());
      collect();
      while (learn()) retest();
      if (longest_ > system_.workers.count || moves_ > kMostMoves) return std::nullopt;
    }
    return makespan;
  }

 private:
  using Tally = std::pair<int, int>;  // Right and wrong results.
  struct Cell {
    Places tasks{};
    Standing::Chances tested{0, 0};  // The test that these tasks have survived.
  };

  template <typename Amount>
  [[nodiscard]] double count(const Amount& amount) const {
    double sum = 0;
    for (const auto& [tally, cell] : cells_) sum += amount(cell.tasks, tally);
    return sum;
  }

  [[nodiscard]] double open_tasks() const {
    return count([](const Places& tasks, Tally) { return total(tasks); });
  }

  /// Sets idle workers of all speeds to the waiting tasks, and returns how many start. The ring goes in
  /// laps, so tasks with fewer results go first.
  double hand_out() {
    const double idle = total(idle_);
    if (idle <= 0) return 0;
    std::map<int, double> shares;  // By results: the tasks that wait, and then the share that starts.
    for (const auto& [tally, cell] : cells_) shares[tally.first + tally.second] += cell.tasks[kWaiting];
    const double offered = idle * standing_.workers() * (1 - spot_rate_);
    double spare = offered;
    for (auto& [results, share] : shares) {
      const double taken = std::min(spare, share);
      share = taken > 0 ? taken / share : 0;
      spare -= taken;
    }
    for (auto& [tally, cell] : cells_) {
      const double taken = cell.tasks[kWaiting] * shares[tally.first + tally.second];
      cell.tasks[kWaiting] -= taken;
      for (int time = 0; time < kTicks; ++time) cell.tasks[time] += taken * idle_[time] / idle;
    }
    for (int time = 0; time < kTicks; ++time) {
      busy_[time][time] = idle_[time] * (1 - spare / offered);
      idle_[time] -= busy_[time][time];
    }
    if (spare == 0) saturated_results_ += offered;
    return (offered - spare) / (1 - spot_rate_);
  }

  /// Lets one tick pass, and takes in the results that are due.
  void collect() {
    for (int time = 0; time < kTicks; ++time) idle_[time] += advance(busy_[time]);
    std::vector<std::tuple<Tally, double, double>> returns;
    returns.reserve(cells_.size());
    for (auto& [tally, cell] : cells_) returns.emplace_back(tally, advance(cell.tasks), cell.tested.done);
    const double held = count([](const Places& tasks, Tally tally) { return total(tasks) * tally.first; });
    const double wrong = standing_.wrong_share();
    double results = 0;
    for (const auto& [tally, tasks, tested] : returns) {
      Places back{};
      back[kWaiting] = tasks;
      enter({tally.first + 1, tally.second}, back, 1 - wrong, tested);
      enter({tally.first, tally.second + 1}, back, wrong, 0);
      results += tasks;
    }
    if (results == 0) return;
    results_ += results;
    disguised_ += (standing_.disguised_share() - disguised_) * results / (held + results);
    passed_ += results * (1 - wrong) * spot_rate_ / (1 - spot_rate_);
    failed_ += results * wrong * spot_rate_ / (1 - spot_rate_);
  }

  /// Tests `share` of `tasks`, which have survived a test that ended `tested` of their like.
  void enter(Tally tally, const Places& tasks, double share, double tested) {
    const double moving = share * total(tasks);
    ++moves_;
    if (moving < kNegligibleTasks) return;
    const auto [entry, is_new] = cells_.try_emplace(tally);
    Cell& cell = entry->second;
    if (is_new) cell.tested = standing_.chances(tally.first, tally.second);
    const double left = survivors(tally, moving, tested, cell.tested);
    for (std::size_t place = 0; place < tasks.size(); ++place)
      cell.tasks[place] += tasks[place] * share * left;
    if (moving > kRareTasks) longest_ = std::max(longest_, tally.first + tally.second);
  }

  /// The share of `tasks` that stays open after a test. The others yield checks by voting.
  double survivors(Tally tally, double tasks, double tested, const Standing::Chances& now) {
    if (now.done <= tested) return 1;
    const double left = (1 - now.done) / (1 - tested);
    if (system_.tolerance.checks_by(SpotCheck::voting)) {
      const double rightly = tasks * (1 - left) * now.rightly / now.done;
      passed_ += rightly * tally.first;
      failed_ += rightly * tally.second;
    }
    return left;
  }

  /// Credits the checks made since the last call and drops the results of the caught, if these matter.
  bool learn() {
    const double workers = standing_.workers();
    if ((passed_ + failed_) * scale_ < 1e-3 * workers || passed_ + failed_ < 1e-4 * tasks_) return false;
    // E[n (n - 1)] / E[n]^2 for a worker's n results: the open one earns nothing, and the fast have more.
    const double each = results_ * scale_ / workers;
    const double exposure = std::max(0.0, 1 - 1 / each) + speeds_.variation * saturated_results_ / results_;
    const double caught =
        standing_.learn(std::exchange(passed_, 0) * scale_, std::exchange(failed_, 0) * scale_, exposure);
    if (caught == 0) return true;
    drop(caught * disguised_, caught);
    disguised_ *= (1 - caught) / (1 - caught * disguised_);
    return true;
  }

  /// Drops each right and each wrong result with these probabilities.
  void drop(double right_loss, double wrong_loss) {
    // In increasing order, so that tasks move only to cells that have had their turn.
    for (auto& [tally, cell] : cells_) {
      const auto [right, wrong] = tally;
      const double tasks = total(cell.tasks);
      for (int rights = 0; rights <= right; ++rights) {
        const double share = gsl_ran_binomial_pdf(rights, right_loss, right);
        if (share * tasks < kNegligibleTasks) break;
        for (int wrongs = rights == 0 ? 1 : 0; wrongs <= wrong; ++wrongs) {
          enter({right - rights, wrong - wrongs}, cell.tasks,
                share * gsl_ran_binomial_pdf(wrongs, wrong_loss, wrong), cell.tested.done);
        }
      }
      const double kept = std::pow(1 - right_loss, right) * std::pow(1 - wrong_loss, wrong);
      for (double& amount : cell.tasks) amount *= kept;
    }
  }

  void retest() {
    std::erase_if(cells_, [](const auto& entry) { return total(entry.second.tasks) < kNegligibleTasks; });
    for (auto& [tally, cell] : cells_) {
      const Standing::Chances now = standing_.chances(tally.first, tally.second);
      const double left = survivors(tally, total(cell.tasks), cell.tested.done, now);
      for (double& amount : cell.tasks) amount *= left;
      if (now.done > cell.tested.done) cell.tested = now;
    }
  }

  const System& system_;
  Standing standing_;
  double tasks_;
  double scale_;  // The real tasks that each one stands for.
  double spot_rate_;
  Speeds speeds_;
  double tick_;
  Places idle_{};                      // Shares of the pool, by time per task.
  std::array<Places, kTicks> busy_{};  // By time per task, and then by time left.
  std::map<Tally, Cell> cells_;
  double disguised_ = 0;  // The share of the right results on open tasks that saboteurs gave.
  double passed_ = 0;     // Checks that `learn` has yet to see.
  double failed_ = 0;
  double results_ = 0;
  double saturated_results_ = 0;  // Begun while no worker was idle.
  int longest_ = 0;               // The most results on a task.
  int moves_ = 0;
};

}  // namespace

std::optional<double> ring_makespan(const System& system) {
  const std::vector<double> times = typical_times(system.workers);
  if (spread_of(times) > kTicks || speeds_of(times).variation > kMostVariation) return std::nullopt;
  return FluidRing(system, times).makespan();
}

}  // namespace gangq::volunteer::solvers
