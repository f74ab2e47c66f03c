// Simulated annealing guided by the relaxation's prices w. The priced load, sum_j w_j load_j, is the bound
// plus the reduced costs of the tasks' places, and no makespan is below it. So the search keeps to places of
// low reduced cost, and minimises the priced load plus a penalty on loads above a target. In each cycle the
// penalty starts low, where cheap plans are easy to reach, and rises until the loads are level.
#include "gangq/solvers/mapping/annealing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "gangq/models/planning/dice.hpp"
#include "gangq/solvers/mapping/heuristics.hpp"

namespace gangq::mapping::solvers {
namespace {

class Annealer {
 public:
  Annealer(const System& system, const Relaxation& relaxation, const Plan& start, double bound)
      : system_(system),
        relaxation_(relaxation),
        bound_(bound),
        dice_(system.scheduler.seed),
        tasks_(system.tasks()),
        machines_(system.machines()) {
    for (const Slot& slot : start) enter(slot.task, slot.processor);
    for (int machine = 0; machine < system.machines(); ++machine)
      machines_[machine].price = relaxation.prices[machine];
    keep_as_best();
  }

  void cycle(std::int64_t steps) {
    constexpr int kStages = 50;
    constexpr double kTarget = 0.75;  // Of the way from the bound to the best makespan.
    const double mean_cost = relaxation_.bound / system_.tasks();
    // With few tasks on each machine, plans lie further apart.
    const double heat =
        std::exp2(dice_.between(-1, 0.3 + std::min(5.0, 12.0 * system_.machines() / system_.tasks())));
    const double reach = std::exp2(dice_.between(-2, 3));
    for (Machine& machine : machines_)
      machine.penalty = 0.05 * std::max(machine.price, 0.5 / system_.machines());
    for (int stage = 0; stage < kStages && must_fall_below() > bound_; ++stage) {
      const double slack = (shortest_ - relaxation_.bound) / system_.machines();
      temperature_ = heat * (0.015 * mean_cost + 0.05 * std::min(slack, mean_cost)) * std::pow(0.978, stage);
      target_ = bound_ + kTarget * (shortest_ - bound_);
      if (stage % 10 == 0) list_places(6 * temperature_ + reach * slack);
      for (std::int64_t step = 0; step <= steps / kStages && !places_.empty(); ++step) try_move();
      for (Machine& machine : machines_) machine.penalty *= is_over(machine) ? 1.17 : 1.063;
    }
  }

  [[nodiscard]] Plan best_plan() const {
    std::vector<int> order(system_.tasks());
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, {}, [&](int task) { return system_.time(task, tasks_[task].best); });
    Loading loading(system_);
    for (const int task : order) loading.map(task, tasks_[task].best);
    return loading.take_plan();
  }

 private:
  struct Task {
    double time = 0;
    int machine = 0;
    int member = 0;  // Its index among the machine's members.
    int first_place = 0;
    int places = 0;
    int best = 0;        // Its machine in the best plan.
    bool moved = false;  // Since then.
  };
  struct Machine {
    double load = 0;
    double price = 0;
    double penalty = 0;
    std::vector<int> members;
  };
  struct Place {
    double time;
    int task;
    int machine;
  };

  [[nodiscard]] double must_fall_below() const { return shortest_ * (1 - 1e-12); }
  [[nodiscard]] bool is_over(const Machine& machine) const { return machine.load >= must_fall_below(); }

  /// Lists the places whose reduced cost is within `reach`; where a task has too many, some of the cheapest.
  void list_places(double reach) {
    constexpr std::size_t kMostPerTask = 24;
    places_.clear();
    std::vector<std::pair<double, int>> costs;
    for (int task = 0; task < system_.tasks(); ++task) {
      costs.clear();
      double least = kForbidden;
      for (int machine = 0; machine < system_.machines(); ++machine) {
        const double time = system_.time(task, machine);
        const double cost = time * relaxation_.prices[machine];
        if (time >= shortest_ || cost > least + reach) continue;
        least = std::min(least, cost);
        costs.emplace_back(cost, machine);
      }
      std::erase_if(costs, [&](const auto& cost) { return cost.first > least + reach; });
      if (costs.size() == 1 && costs[0].second == tasks_[task].machine) costs.clear();
      if (costs.size() > kMostPerTask) {
        for (auto& cost : costs) cost.first += temperature_ * dice_.unit();
        std::ranges::partial_sort(costs, costs.begin() + kMostPerTask);
        costs.resize(kMostPerTask);
      }
      tasks_[task].first_place = static_cast<int>(places_.size());
      tasks_[task].places = static_cast<int>(costs.size());
      for (const auto& [cost, machine] : costs)
        places_.push_back({system_.time(task, machine), task, machine});
    }
  }

  /// What the energy gains when a machine's load gains `time`.
  [[nodiscard]] double rise(int number, double time) const {
    const Machine& machine = machines_[number];
    const double excess = machine.load - target_;
    // x + |x| is twice the positive part of x, without a branch.
    return machine.price * time + machine.penalty * 0.5 * (time + std::abs(excess + time) - std::abs(excess));
  }

  bool accepts(double rise) {
    return rise <= 0 || (rise < 12 * temperature_ && rise < -temperature_ * std::log(dice_.unit()));
  }

  /// Sends a task to one of its places. A task from there may make room, by a swap or by moving on.
  void try_move() {
    const Place& place = places_[dice_.below(places_.size())];
    const Task& task = tasks_[place.task];
    const int from = task.machine;
    const int to = place.machine;
    if (from == to) return;
    const std::vector<int>& members = machines_[to].members;
    if (const std::size_t pick = dice_.below(members.size() + 1 + members.size() / 16);
        pick < members.size()) {
      const int second = members[pick];
      const Task& other = tasks_[second];
      const double back = system_.time(second, from);
      std::pair best(back == kForbidden ? back : rise(from, back - task.time), from);
      if (other.places > 0) {
        const Place& next = places_[other.first_place + dice_.below(other.places)];
        const double onward = rise(from, -task.time) + rise(next.machine, next.time);
        if (onward < best.first && next.machine != from && next.machine != to) best = {onward, next.machine};
      }
      if (!accepts(best.first + rise(to, place.time - other.time))) return;
      move(second, best.second);
    } else if (!accepts(rise(from, -task.time) + rise(to, place.time))) {
      return;
    }
    move(place.task, to);
    if (machines_over_ == 0) keep_as_best();
  }

  void add_load(Machine& machine, double time) {
    machines_over_ -= is_over(machine) ? 1 : 0;
    machine.load += time;
    machines_over_ += is_over(machine) ? 1 : 0;
  }

  void enter(int number, int machine) {
    Task& task = tasks_[number];
    task.machine = machine;
    task.time = system_.time(number, machine);
    task.member = static_cast<int>(machines_[machine].members.size());
    if (!std::exchange(task.moved, true)) moved_.push_back(number);
    machines_[machine].members.push_back(number);
    add_load(machines_[machine], task.time);
  }

  void move(int number, int machine) {
    const Task& task = tasks_[number];
    std::vector<int>& members = machines_[task.machine].members;
    tasks_[members.back()].member = task.member;
    members[task.member] = members.back();
    members.pop_back();
    add_load(machines_[task.machine], -task.time);
    enter(number, machine);
  }

  void keep_as_best() {
    for (const int task : moved_) {
      tasks_[task].best = tasks_[task].machine;
      tasks_[task].moved = false;
    }
    moved_.clear();
    shortest_ = std::ranges::max_element(machines_, {}, &Machine::load)->load;
    machines_over_ =
        std::ranges::count_if(machines_, [&](const Machine& machine) { return is_over(machine); });
  }

  const System& system_;
  const Relaxation& relaxation_;
  double bound_;
  planning::Dice dice_;
  std::vector<Task> tasks_;
  std::vector<Machine> machines_;
  std::vector<Place> places_;  // Task by task.
  std::vector<int> moved_;
  double shortest_ = 0;
  std::ptrdiff_t machines_over_ = 0;  // Those whose load is not below the best makespan.
  double target_ = 0;
  double temperature_ = 0;
};

}  // namespace

Plan anneal(const System& system, const Relaxation& relaxation, const Plan& start, double bound) {
  // A larger budget buys both more cycles and longer ones. A tiny system has no use for all of it.
  const double cells = static_cast<double>(system.tasks()) * system.machines();
  const double steps = system.scheduler.budget * std::min(1.0, cells / 500);
  const auto cycles = static_cast<std::int64_t>(std::ceil(std::sqrt(steps / system.tasks() / 250)));
  Annealer annealer(system, relaxation, start, bound);
  for (std::int64_t cycle = 0; cycle < cycles; ++cycle)
    annealer.cycle(static_cast<std::int64_t>(steps / cycles));
  return annealer.best_plan();
}

}  // namespace gangq::mapping::solvers
