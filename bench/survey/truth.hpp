#pragma once
// Simulated values for the survey, kept in a file so that a changed solver needs no new simulation.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include <nlohmann/json.hpp>

#include "gangq/sim/gang/simulation.hpp"
#include "gangq/solvers/gang/routing.hpp"
#include "gangq/solvers/queueing/numeric.hpp"
#include "gangq/validation/percentile.hpp"
#include "systems.hpp"

namespace gangq::survey {

/// Values by metric. "error" is the relative half-width of the main one at 95%, and "overloaded" is present
/// where the backlog kept growing.
using Values = std::map<std::string, double>;

class Truth {
 public:
  explicit Truth(const std::filesystem::path& file) : out_(file, std::ios::app) {
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) known_.insert(nlohmann::json::parse(line).get<Entry>());
  }

  struct Backlog {
    double rate;
    double slowdown;
  };

  /// The rate that the system sustains while it holds so many bags that, by Little's law, rt is `slowdown`
  /// times the mean of a bag's largest service time. That is the default 500, or less where so large a
  /// backlog would take too long to simulate.
  Backlog backlog(const Specimen& specimen) {
    const Values values = remember(specimen.scenario, [&] {
      const gang::System& system = specimen.system;
      const double service = largest_service(system.bags());
      const bool migrates = system.scheduler.migration != gang::Migration::none;
      const double affordable = bags_for(system, migrates ? kMostHeldMigrating : kMostHeld);
      const auto bags_at = [&](double rate) {
        return rate * service *
               std::clamp(affordable / (rate * service), kLeastSlowdown, system.backlog_slowdown);
      };
      double rate = held_rate(system, static_cast<double>(gang::sim::bags_for_queues_of(system, 5)), 2000, 4);
      rate = held_rate(system, bags_at(rate) / 4, 5000, 4);
      const double bags = bags_at(rate);
      rate = settled_rate(system, bags);
      return Values{{"rate", rate}, {"slowdown", bags / (rate * service)}};
    });
    const double rate =
        std::min(values.at("rate"), minor_rate(specimen, values.at("rate") * values.at("slowdown")));
    return {rate, values.at("slowdown") * values.at("rate") / rate};
  }

  /// The steady state at a bag rate, from one run that is made longer until it is precise enough.
  Values at(const Specimen& specimen, double rate) {
    return remember(fmt::format("{}at {:.6g}", specimen.scenario, rate), [&] {
      gang::System system = specimen.system;
      system.bags().rate = rate;
      const gang::sim::GangSimulation simulation(system);
      // Twice the most bags that are held to find the backlog rate.
      const auto overload = static_cast<std::int64_t>(
          2 * (bags_for(system, kMostHeld) + kLeastSlowdown * rate * largest_service(system.bags())));
      for (double gangs = kLeastGangs;;) {
        const auto length = static_cast<std::int64_t>(bags_for(system, gangs));
        const Replication run =
            simulation.run({.warmup = length / 4, .length = length, .backlog_limit = overload});
        if (run.ending != Replication::Ending::complete) return Values{{"overloaded", 1}};
        Values values = values_of(run, length / 4);
        const double shortfall = values["error"] / kPrecision;
        // A long backlog makes each event slow.
        const double most = kMostGangs / std::max(1.0, 4 * rate * values["rt"] / bags_for(system, kMostHeld));
        if (shortfall <= 1 || 2 * gangs > most) return values;
        gangs = std::min(most, gangs * std::max(3.0, 1.5 * shortfall * shortfall));
      }
    });
  }

 private:
  using Entry = std::pair<std::string, Values>;
  static constexpr double kPrecision = 0.03;
  static constexpr double kLeastGangs = 50'000;
  static constexpr double kMostGangs = 1e6;
  static constexpr double kMostHeld = 5000;  // Gangs.
  static constexpr double kMostHeldMigrating = 1500;
  static constexpr double kSmallGang = 6;
  static constexpr double kLeastSlowdown = 20;
  static constexpr double kMinorShare = 0.2;
  static constexpr double kSettled = 0.01;
  static constexpr int kLongestHold = 27;

  static constexpr std::size_t kBatches = 10;

  /// The bags that cost about as much to simulate as `gangs` small gangs.
  static double bags_for(const gang::System& system, double gangs) {
    const bool pooled = system.dispatch.placement == gang::Placement::pooled;
    return gangs / system.bags().gangs.mean() /
           (pooled ? 1 : std::max(1.0, system.bags().tasks().mean() / kSmallGang));
  }

  static Values values_of(const Replication& run, std::int64_t warmup) {
    Values values;
    for (const Tally& tally : run.tallies) {
      if (tally.weight > 0) values[tally.metric] = tally.sum / tally.weight;
    }
    for (const Sample& sample : run.samples) {
      const std::vector<validation::Bins> runs{sample.bins};
      for (const auto& measure : validation::percentiles(sample.metric, runs, std::vector{95.0}, true)) {
        values[measure.metric] = measure.value;
      }
    }
    const auto first = std::ranges::upper_bound(run.course, warmup, {}, &Stretch::end);
    std::vector<validation::Fraction> batches(kBatches);
    for (auto stretch = first; stretch != run.course.end(); ++stretch) {
      validation::Fraction& batch = batches[(stretch - first) * kBatches / (run.course.end() - first)];
      batch.sum += stretch->sum;
      batch.weight += stretch->weight;
    }
    values["error"] = validation::ratio("rt", batches).relative_half_width(0.95);
    return values;
  }

  static double largest_service(const gang::Bags& bags) {
    return queueing::integrate(
        [&](double time) {
          double done = 1;
          for (const gang::GangClass& of : bags.classes) done -= of.probability * of.service.survival(time);
          double all_done = 0;
          for (std::size_t i = 0; i < bags.gangs.values.size(); ++i)
            all_done += bags.gangs.probabilities[i] * std::pow(done, bags.gangs.values[i]);
          return 1 - all_done;
        },
        0, std::numeric_limits<double>::infinity(), 1e-5);
  }

  /// The rate over the last third of a run in which the backlog is replaced at least `turnovers` times.
  static double held_rate(const gang::System& system, double bags, double least_gangs, int turnovers) {
    const auto backlog = static_cast<std::int64_t>(std::ceil(bags));
    const auto length =
        std::max(turnovers * backlog / 3, static_cast<std::int64_t>(bags_for(system, least_gangs)));
    const Replication run =
        gang::sim::GangSimulation(system, {.held_backlog = backlog})
            .run({.warmup = 2 * length, .length = length, .backlog_limit = 2 * backlog + 1});
    return run.tallies.empty() ? 0 : run.tallies.front().sum / run.tallies.front().weight;
  }

  /// A backlog takes many turnovers to gather in the slowest cluster and in the sizes that starve. So runs
  /// are made three times longer until two agree.
  static double settled_rate(const gang::System& system, double bags) {
    // A pool keeps its throughput almost to the last waiting gang, so there it takes longer still.
    const int patience = system.dispatch.placement == gang::Placement::pooled ? 10 : 1;
    double rate = 0;
    for (int scale = patience; scale <= kLongestHold * patience; scale *= 3) {
      const double shorter =
          std::exchange(rate, held_rate(system, bags, scale * kLeastGangs / 3, scale * 12));
      if (std::abs(rate / shorter - 1) < kSettled) break;
    }
    return rate;
  }

  /// Where routing is blind, a backlog gathers too slowly to wait for in a cluster that gets few of the bags.
  /// This is the least rate that such a cluster sustains when it holds them all, `held` largest service
  /// times' worth.
  double minor_rate(const Specimen& specimen, double held) {
    const gang::System& system = specimen.system;
    double least = std::numeric_limits<double>::infinity();
    if (!gang::solvers::has_separate_clusters(system)) return least;
    for (const gang::solvers::Stream& stream : gang::solvers::split(system)) {
      if (stream.share > kMinorShare || !stream.independent) continue;
      const Values values = remember(fmt::format("{}cluster {}", specimen.scenario, stream.cluster), [&] {
        const gang::System alone = gang::solvers::alone(system, stream);
        return Values{{"rate", settled_rate(alone, held * largest_service(system.bags()))}};
      });
      least = std::min(least, values.at("rate") / stream.share);
    }
    return least;
  }

  Values remember(const std::string& key, const std::function<Values()>& measure) {
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    const Entry entry{key, measure()};
    out_ << nlohmann::json(entry)
         << std::endl;  // NOLINT(performance-avoid-endl): an interrupted survey resumes
    return known_.insert(entry).first->second;
  }

  std::ofstream out_;
  std::map<std::string, Values> known_;
};

}  // namespace gangq::survey
