// Rates below which the system is proved to keep up.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "gangq/solvers/gang/pooled/saturation.hpp"
#include "gangq/solvers/gang/restarts.hpp"
#include "gangq/solvers/gang/stability/balance.hpp"
#include "gangq/solvers/gang/stability/limits.hpp"

namespace gangq::gang::solvers {
namespace {

/// A measure of work that a cluster drains at a known rate whenever a gang waits there.
struct Argument {
  Cost cost;
  Drain drain;
  std::string why;
};

/// No less than the probability that random sets of `tasks` and of `widest` processors meet.
double overlap(int tasks, int widest, int processors) {
  const double miss = static_cast<double>(widest) / (processors - tasks + 1);
  return miss >= 1 ? 1 : -std::expm1(tasks * std::log1p(-miss));
}

std::vector<Argument> drift_arguments(const System& system, const Cost& time) {
  const double background = priority_load_per_cluster(system);
  const std::string& policy = system.scheduler.policy;
  if (system.dispatch.placement == Placement::pooled) {
    const Cost work = [=](const Distribution& service, int tasks, int processors) {
      return tasks * time(service, tasks, processors);
    };
    const Drain busy = [=](const Stream& stream) -> double {
      const Counts sizes = stream.bags.tasks();
      if (background > 0) return stream.processors - sizes.max() + 1 - background;
      return pooled::least_busy(stream.processors, sizes, policy == "server-filling");
    };
    const Drain running = [=](const Stream& stream) {
      const int together = stream.processors / stream.bags.tasks().max();
      return together - background;
    };
    return {{work, busy, "while a gang waits, too few processors are idle to hold it"},
            {time, running, "while a gang waits, as many run as the cluster can hold of the largest"}};
  }
  const Drain one = [=](const Stream& /*stream*/) { return 1 - background; };
  std::vector<Argument> arguments{{time, one, "while a gang waits, another runs"}};
  const int widest = system.bags().tasks().max();
  const bool overtakes = system.dispatch.placement == Placement::random && policy != "fcfs";
  if (system.scheduler.migration == Migration::none && has_fixed_split(system) &&
      (widest == 1 || overtakes)) {
    const Cost conflict = [=](const Distribution& service, int tasks, int processors) {
      return overlap(tasks, widest, processors) * time(service, tasks, processors);
    };
    arguments.push_back({conflict, one, "while a gang waits, one of its processors is busy"});
  }
  return arguments;
}

bool is_pooled_fcfs(const System& system) {
  return system.dispatch.placement == Placement::pooled && system.scheduler.policy == "fcfs";
}

/// Whether interruptions can only delay every start. A new draw from a law with memory may hasten one.
bool priority_only_delays(const System& system) {
  const auto is_memoryless = [](const GangClass& of) { return of.service.is_exponential(); };
  return system.priority.restart != Restart::resample ||
         std::ranges::all_of(system.bags().classes, is_memoryless);
}

}  // namespace

bool has_known_policy(const System& system) {
  const std::string& policy = system.scheduler.policy;
  const bool pooled = system.dispatch.placement == Placement::pooled;
  return policy == "fcfs" || policy == "afcfs" || policy == "lgfs" ||
         (pooled && (policy == "easy" || policy == "server-filling"));
}

std::optional<Limit> drift_limit(const System& system) {
  const Scheduler& scheduler = system.scheduler;
  const bool migrates = scheduler.migration != Migration::none;
  const bool interrupted = system.priority.rate > 0;
  if (!has_known_policy(system) || (migrates && interrupted)) return std::nullopt;
  const bool spans = scheduler.migration == Migration::grid;
  const double reserved =
      std::max(migrates ? scheduler.local_overhead : 0, spans ? scheduler.grid_overhead : 0);
  std::map<const Distribution*, double> times;
  const Cost time = [&](const Distribution& service, int /*tasks*/, int /*processors*/) {
    const auto [entry, is_new] = times.try_emplace(&service);
    if (is_new) entry->second = reserved + most_running_time(system, service);
    return entry->second;
  };
  const std::vector<Stream> streams = split(system);
  std::optional<Limit> best;
  for (const Argument& argument : drift_arguments(system, time)) {
    // A cluster that may never drain could hold some bags for ever, however well the others do.
    if (std::ranges::any_of(streams, [&](const Stream& stream) { return argument.drain(stream) <= 0; }))
      continue;
    const Balance found = spans ? Balance{1 / cost_per_bag(system.bags(), 0, time)}
                                : balance(system, streams, argument.cost, argument.drain);
    if (found.rate > (best ? *best->rate : 0))
      best = {"drift", Kind::lower_bound, found.rate, found.cluster, argument.why};
  }
  return best;
}

pooled::Throughputs exact_throughputs(const System& system) {
  return is_pooled_fcfs(system) ? pooled::fcfs_throughputs(split(system)) : pooled::Throughputs{};
}

std::optional<Limit> saturated_limit(const System& system, const pooled::Throughputs& throughputs) {
  if (!is_pooled_fcfs(system)) return std::nullopt;
  const bool interrupted = system.priority.rate > 0;
  Limit limit{"saturated-chain", interrupted ? Kind::upper_bound : Kind::exact};
  const auto refuse = [&](std::string why) {
    limit.note = std::move(why);
    return limit;
  };
  if (interrupted && !priority_only_delays(system)) return std::nullopt;
  const std::vector<Stream> streams = split(system);
  const bool fixed = has_fixed_split(system);
  const int widest = system.bags().tasks().max();
  const auto is_biased = [&](const Stream& stream) {
    return fixed ? !stream.independent : stream.processors < widest;
  };
  if (std::ranges::any_of(streams, is_biased)) {
    return refuse("some gangs do not fit every cluster, so a cluster's gangs are not independent draws");
  }
  std::vector<double> rates;
  for (const Stream& stream : streams) {
    const auto entry = throughputs.find(stream.processors);
    if (entry == throughputs.end()) {
      return refuse(fmt::format(
          "needs constant, exponential, Erlang or hyperexponential service and a chain of at most {} states",
          pooled::kMostSaturatedStates));
    }
    rates.push_back(entry->second / (stream.bags.gangs.mean() * (fixed ? stream.share : 1)));
  }
  const Balance found =
      fixed ? lowest(streams, rates) : Balance{std::accumulate(rates.begin(), rates.end(), 0.0)};
  limit.rate = found.rate;
  limit.cluster = found.cluster;
  if (interrupted) limit.note = "the exact limit without priority jobs, which can only delay the gangs";
  return limit;
}

}  // namespace gangq::gang::solvers
