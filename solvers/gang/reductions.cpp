#include "gangq/solvers/gang/reductions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "gangq/models/percentile_name.hpp"
#include "gangq/solvers/gang/pooled/head_of_line.hpp"
#include "gangq/solvers/gang/pooled/largest_first.hpp"
#include "gangq/solvers/gang/routing.hpp"
#include "gangq/solvers/gang/rows.hpp"
#include "gangq/solvers/gang/stability/balance.hpp"
#include "gangq/solvers/queueing/erlang.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers {
namespace {

/// The chain's whole state space, and the cube of its tight states times the most gangs in a bag.
constexpr int kMostChainStates = 300;
constexpr double kMostChainCost = 1e6;

/// What is known exactly of one cluster.
struct Solved {
  std::string method;
  std::function<double(int size)> wait;
  std::optional<double> response;
  std::optional<double> weighted;
  std::optional<queueing::MMc> queue;  ///< Where the whole distribution is known.
};

double per_gang(const Bags& bags, const Cost& of) { return cost_per_bag(bags, 0, of) / bags.gangs.mean(); }

double mean_work(const Bags& bags) { return per_gang(bags, gang_work); }

/// A bag of one gang takes its wait and its service time.
Solved with_single_gang_times(Solved solved, const Bags& bags) {
  if (bags.gangs.max() > 1) return solved;
  const auto time = [&](const Distribution& service, int tasks, int /*processors*/) {
    return solved.wait(tasks) + service.mean();
  };
  solved.response = per_gang(bags, time);
  solved.weighted = per_gang(bags, [&](const Distribution& service, int tasks,
                                       int processors) { return tasks * time(service, tasks, processors); }) /
                    bags.tasks().mean();
  return solved;
}

/// The gangs are spread at random over `queues` equal queues, each with `servers` places.
std::optional<Solved> classical(const Bags& bags, int queues, int servers) {
  const double mean = bags.mean_service();
  const double count = bags.gangs.mean();
  const auto is_same_exponential = [&](const GangClass& of) {
    return of.service.is_exponential() && of.service.mean() == bags.classes.front().service.mean();
  };
  if (count == 1 && std::ranges::all_of(bags.classes, is_same_exponential)) {
    const queueing::MMc queue(servers, bags.rate / queues, mean);
    const double wait = queue.mean_wait();
    return Solved{"M/M/c", [wait](int /*size*/) { return wait; }, wait + mean, wait + mean, queue};
  }
  if (servers > 1) return std::nullopt;
  // Pollaczek and Khinchine, with a bag's gangs in one queue as one customer.
  const double mates = (bags.gangs.moment(2) / count - 1) / queues;
  const double square = per_gang(
      bags, [](const Distribution& service, int /*tasks*/, int /*processors*/) { return service.moment(2); });
  const double rate = bags.rate * count / queues;
  const double first = rate * (square + mates * mean * mean) / (2 * (1 - rate * mean));
  const Solved solved{"M/G/1", [wait = first + mates * mean / 2](int /*size*/) { return wait; }};
  if (queues > 1) return with_single_gang_times(solved, bags);
  return Solved{solved.method, solved.wait, first + count * mean,
                first + mates * mean + mean_work(bags) / bags.tasks().mean()};
}

std::optional<Solved> by_chain(const Stream& stream) {
  const auto chain =
      pooled::exact_chain(stream.processors, stream.bags.classes, pooled::Extent::whole, kMostChainStates);
  const double states = chain ? std::max<double>(chain->tight, chain->idle.size() / 8.0) : 0;
  if (!chain || std::pow(states + 10, 3) * stream.bags.gangs.max() > kMostChainCost) return std::nullopt;
  const auto waits = pooled::line_waits(*chain, stream.bags.gangs, stream.bags.rate, 1e-12);
  if (!waits) return std::nullopt;
  return with_single_gang_times(
      {"matrix-analytic", [by_size = waits->by_size](int size) { return by_size[size]; }}, stream.bags);
}

std::optional<Solved> by_census(const System& system, const Stream& stream) {
  std::vector<pooled::Lot> lots = pooled::pool_of(system, stream).lots;
  const auto is_exponential = [](const pooled::Lot& lot) { return lot.service->is_exponential(); };
  if (lots.size() != 2 || stream.bags.gangs.max() > 1 || !std::ranges::all_of(lots, is_exponential))
    return std::nullopt;
  std::ranges::sort(lots, {}, &pooled::Lot::size);
  const auto waits = pooled::largest_first_waits(stream.processors, lots[0], lots[1], stream.bags.rate);
  if (!waits) return std::nullopt;
  return with_single_gang_times({"truncated-chain", [by_lot = *waits, wide = lots[1].size](
                                                        int size) { return by_lot[size == wide ? 1 : 0]; }},
                                stream.bags);
}

std::optional<Solved> solve_exactly(const System& system, const Stream& stream) {
  const Counts sizes = stream.bags.tasks();
  const std::string& policy = system.scheduler.policy;
  const int places = stream.processors / sizes.max();
  // Then a gang fits exactly when fewer than `places` run, so none overtakes unless sizes rank them.
  const bool in_order = places == stream.processors / sizes.min() &&
                        (sizes.values.size() == 1 || (policy != "lgfs" && policy != "server-filling"));
  if (system.dispatch.placement == Placement::pooled) {
    if (auto solved = in_order ? classical(stream.bags, 1, places) : std::nullopt) return solved;
    if (in_order || policy == "fcfs") return by_chain(stream);
    return policy == "lgfs" && sizes.values.size() == 2 ? by_census(system, stream) : std::nullopt;
  }
  if (system.scheduler.migration != Migration::none && sizes.min() < stream.processors) return std::nullopt;
  if (in_order && places == 1) return classical(stream.bags, 1, 1);
  const bool apart = sizes.max() == 1 && system.dispatch.placement == Placement::random;
  return apart ? classical(stream.bags, stream.processors, 1) : std::nullopt;
}

/// The percentiles of a mixture of M/M/c queues, each with its share of the bags.
void add_percentiles(const std::vector<std::pair<queueing::MMc, double>>& queues,
                     const std::vector<double>& percentiles, std::vector<Row>& rows) {
  using Survival = double (queueing::MMc::*)(double) const;
  const auto add = [&](const std::string& metric, Survival of_queue) {
    const auto survival = [&](double time) {
      double sum = 0;
      for (const auto& [queue, share] : queues) sum += share * (queue.*of_queue)(time);
      return sum;
    };
    for (const double percent : percentiles) {
      rows.push_back(
          {percentile_name(metric, percent), Kind::exact, "M/M/c",
           queueing::quantile_of(survival, percent / 100, queues.front().first.mean_response(), 1e-13)});
    }
  };
  add("rt", &queueing::MMc::response_survival);
  add("wait", &queueing::MMc::wait_survival);
}

std::vector<Row> exact_times(const System& system, const std::vector<Stream>& streams,
                             const std::vector<double>& percentiles) {
  constexpr std::size_t kMostUnlikeChains = 8;
  MeanTimes means(system);
  std::vector<std::pair<queueing::MMc, double>> queues;
  std::map<int, Solved> unlike;
  std::string method;
  std::size_t chains = 0;
  for (const Stream& stream : streams) {
    const int key = system.dispatch.routing == Routing::by_gangs ? stream.cluster : stream.processors;
    if (!unlike.contains(key)) {
      const auto solved = stream.independent ? solve_exactly(system, stream) : std::nullopt;
      if (!solved || (!solved->method.starts_with("M/") && ++chains > kMostUnlikeChains)) return {};
      unlike.emplace(key, *solved);
    }
    const Solved& solved = unlike.at(key);
    means.add(stream.bags, stream.share, solved.response, solved.weighted, solved.wait);
    if (solved.queue) queues.emplace_back(*solved.queue, stream.share);
    if (!method.contains(solved.method)) method += (method.empty() ? "" : ", ") + solved.method;
  }
  std::vector<Row> rows = means.rows(Kind::exact, method);
  if (queues.size() == streams.size()) add_percentiles(queues, percentiles, rows);
  return rows;
}

}  // namespace

std::vector<Row> exact_rows(const System& system, const std::vector<double>& percentiles) {
  const bool interrupted = system.priority.rate > 0;
  if (!has_fixed_split(system)) return {};
  const std::vector<Stream> streams = split(system);
  std::vector<Row> rows;
  if (system.bags().is_poisson() && !interrupted) rows = exact_times(system, streams, percentiles);

  const bool work_is_kept = !interrupted || system.priority.restart == Restart::resume;
  if (work_is_kept && system.scheduler.migration != Migration::grid) {
    std::vector<double> busy(system.clusters.size(), priority_load_per_cluster(system));
    for (const Stream& stream : streams)
      busy[stream.cluster] += stream.bags.rate * stream.bags.gangs.mean() * mean_work(stream.bags);
    add_utilizations(system, busy, Kind::exact, "work-conservation", rows);
  }
  return rows;
}

}  // namespace gangq::gang::solvers
