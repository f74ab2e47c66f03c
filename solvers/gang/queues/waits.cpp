#include "gangq/solvers/gang/queues/waits.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "gangq/solvers/gang/queues/heap.hpp"
#include "gangq/solvers/gang/queues/overtaking.hpp"
#include "gangq/solvers/gang/queues/packing.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kRateStep = 1e-3;       // For derivatives by the rate.
constexpr double kStarvationOnset = 15;  // A power of the load.
constexpr double kRareEvent = 1e-9;

/// Extends `basic`, the waits of Poisson gangs with exponential service at a multiple of the cluster's
/// rates, to bags, bursts, other service times and the choice among clusters.
Queueing generalized(const Cluster& cluster, const std::function<Waits(double)>& basic, const Rules& rules,
                     const Corrections& fitted) {
  Queueing result{basic(1)};
  if (result.waits.empty()) return {};
  const Waits lighter = basic(1 - kRateStep);
  const Waits empty = basic(kRateStep);
  if (empty.empty() || lighter.empty()) return {};
  const double rate = cluster.rate();
  const double running = cluster.running();
  const double present = running + rate * cluster.average([&](auto g) { return result.waits[g].mean; });
  // The gangs present are mostly of the sizes that wait long, and a bag mate is not.
  const double tasks_present =
      cluster.utilization() * cluster.processors + waiting_tasks(cluster, result.waits);
  const double mate =
      cluster.average([&](auto g) { return cluster.groups[g].tasks; }) * present / tasks_present;
  for (std::size_t g = 0; g < cluster.groups.size(); ++g) {
    Wait& wait = result.waits[g];
    const double growth = std::max(0.0, wait.mean - lighter[g].mean) / kRateStep;
    // What one more gang in the system adds to the wait, beyond what it adds in an empty one.
    const double marginal = std::max(0.0, growth / present - empty[g].mean / (kRateStep * running));
    const double line = marginal / (std::max(marginal, wait.mean) + kRareEvent * present / rate);
    const double bunched = std::lerp(fitted.bunching, 1, line * (1 - wait.looseness)) *
                           (cluster.siblings + cluster.burstiness) * mate * marginal;
    const Conflicts conflicts = conflicts_of(cluster, cluster.groups[g].tasks);
    const double residual = conflicts.residual;
    wait.mean *= std::pow(residual, 1 - fitted.variability * wait.looseness);
    if (rules.order != Rules::Order::in_line && !rules.migrates) {
      // Gangs of nearly equal service times that start together also finish together.
      const double lockstep = (1 - conflicts.forced) * std::pow(2 * std::max(0.0, 1 - residual), 4);
      wait.mean /= std::pow(1 + wait.mean / conflicts.service, fitted.lockstep * lockstep);
    }
    wait.mean = bunched >= 0 ? wait.mean + bunched : wait.mean * std::exp(bunched / wait.mean);
    wait.mean /= std::pow(rules.choices, std::pow(line, fitted.choice_line));
  }
  return result;
}

Queueing scattered(const Cluster& cluster, double scatter, const Rules& rules, const Corrections& fitted) {
  if (rules.order == Rules::Order::in_line) {
    const Heap heap(cluster, rules, fitted);
    return generalized(cluster, [&](double factor) { return heap.waits(factor); }, rules, fitted);
  }
  HardCore gas(cluster, scatter);
  const auto basic = [&](double factor) {
    // Near saturation the load is stretched, so that the gas diverges where the cluster does.
    const double fullness = std::min(1.0, factor * cluster.utilization() / cluster.saturation.reach);
    const double stretch = std::pow(cluster.saturation.reach, -std::pow(fullness, kStarvationOnset));
    return overtaking_waits(cluster.scaled(factor * stretch), gas, rules.order, fitted);
  };
  return generalized(cluster, basic, rules, fitted);
}

/// Per group: the chance that a gang finds too few `idle` processors, over the chance that Poisson gangs
/// leave it no fit at this `scatter`. What its bag mates do to it in an empty cluster is left out.
std::vector<double> crowding_ratios(const Cluster& cluster, double scatter, const std::vector<double>& idle) {
  const std::vector<double> poisson = unblocked_idle(cluster, cluster.running(), 1);
  const std::vector<double> alone = idle_found(cluster, 0);
  std::vector<double> ratios;
  for (const Group& group : cluster.groups) {
    const std::vector<double> fit = fit_table(cluster.processors, group.tasks, scatter);
    const double misfit = std::max(0.0, 1 - std::inner_product(fit.begin(), fit.end(), poisson.begin(), 0.0));
    const double crowded =
        std::max(too_few(idle, group.tasks) - too_few(alone, group.tasks), too_few(poisson, group.tasks));
    ratios.push_back(crowded / (misfit + kRareEvent));
  }
  return ratios;
}

Queueing any_processors(const Cluster& cluster, const Rules& rules, const Corrections& fitted) {
  Queueing result = scattered(cluster, 0, rules, fitted);
  const std::vector<double> ratios = crowding_ratios(cluster, 0, idle_found(cluster, cluster.running()));
  for (std::size_t g = 0; g < result.waits.size(); ++g) {
    // For gangs that run one at a time, the waits already allow for bags.
    const int abreast = cluster.processors / cluster.groups[g].tasks;
    const double ratio = std::pow(ratios[g], 1 - 1.0 / abreast);
    result.waits[g].mean *= ratio;
    result.waits[g].probability = std::min(1.0, result.waits[g].probability * ratio);
  }

  return result;
}

/// How close the shortest of long queues come to a random set.
double congested_scatter(const Cluster& cluster, const Rules& rules, const Corrections& fitted) {
  if (rules.order == Rules::Order::in_line) return 1;  // Heap allows for the placement itself.
  const double size = cluster.size_by_task();
  const double scatter = std::clamp(1 - fitted.evenness / std::pow(size, fitted.evenness_size), 0.0, 1.0);
  if (!rules.lowest) return scatter;
  // Gangs take a few runs of neighbours, and so block each other as if they were smaller.
  const double runs = fitted.lowest_runs - fitted.lowest_wide * std::sqrt(size / cluster.processors) -
                      fitted.lowest_mean * std::log(cluster.mean_size()) -
                      fitted.lowest_size * std::log(size);
  return scatter * std::exp(std::min(0.0, runs));
}

/// The share of the time in which queues are long. A full cluster begins such a spell, and the more tasks
/// it then holds per idle processor, the longer that lasts.
double congested_share(const Cluster& cluster, const Waits& congested, const std::vector<double>& idle,
                       const Rules& rules, const Corrections& fitted) {
  const double pressure =
      waiting_tasks(cluster, congested) / (cluster.processors * (1 - cluster.utilization()));
  // Not too_few, which rounds a rare event to 0.
  const double crowding = cluster.average(
      [&](auto g) { return std::accumulate(idle.begin(), idle.begin() + cluster.groups[g].tasks, 0.0); });
  const double log_odds =
      fitted.tip + fitted.tip_crowding * std::log(crowding) * std::pow(rules.choices, fitted.tip_choice) +
      fitted.tip_backlog * std::log1p(pressure) +
      fitted.tip_size * cluster.running() * std::log1p(pressure / std::exp(fitted.tip_scale));
  return 1 / (1 + std::exp(-log_odds));
}

Queueing shortest_queues(const Cluster& cluster, const Rules& rules, const Corrections& fitted) {
  const double scatter = congested_scatter(cluster, rules, fitted);
  Queueing result = scattered(cluster, scatter, rules, fitted);
  for (Wait& wait : result.waits) wait.mean *= std::exp(-fitted.even_queues * wait.looseness * scatter);
  if (result.waits.empty() || rules.backlogged) return result;

  const std::vector<double> idle = idle_found(cluster, cluster.running());
  const double share = congested_share(cluster, result.waits, idle, rules, fitted);
  const std::vector<double> ratios = crowding_ratios(cluster, scatter, idle);

  for (std::size_t g = 0; g < ratios.size(); ++g) {
    Wait& wait = result.waits[g];
    // While queues are short, a gang waits only if the cluster is too full for it, and not for as long.
    const Conflicts conflicts = conflicts_of(cluster, cluster.groups[g].tasks);
    const double chance = std::min(1.0, wait.probability * ratios[g]);
    const double spell = conflicts.service * conflicts.residual;
    const double spells = wait.probability > 0 ? wait.mean / (wait.probability * spell) : 0;
    const double calm =
        chance * spell * std::pow(spells, 1 - fitted.calm * (1 - conflicts.forced) * (1 - chance));
    wait.mean = std::lerp(calm, wait.mean, share);
    wait.probability = std::lerp(chance, wait.probability, share);
  }

  return result;
}

}  // namespace

Queueing queueing_in(const Cluster& cluster, const Rules& rules, const Corrections& fitted) {
  if (!(cluster.utilization() < 1)) return {};
  Queueing result = rules.migrates   ? any_processors(cluster, rules, fitted)
                    : rules.shortest ? shortest_queues(cluster, rules, fitted)
                                     : scattered(cluster, 1, rules, fitted);
  if (result.waits.empty()) return {};
  const double waiting = cluster.average([&](auto g) { return result.waits[g].probability; });
  // Choosing a cluster avoids a wait that comes from a full one. At random that takes few gangs running.
  const double relevance = rules.shortest || rules.migrates ? 1 : 1 / std::sqrt(1 + cluster.running());
  for (Wait& wait : result.waits) wait.mean *= std::pow(waiting, relevance * std::log(rules.choices));

  const double conflict =
      cluster.average([&](auto g) { return conflicts_of(cluster, cluster.groups[g].tasks).probability; });
  result.common = std::min(1.0, conflict * conflict);
  return result;
}

}  // namespace gangq::gang::solvers::queues
