#include "gangq/solvers/gang/queues/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "gangq/solvers/gang/queues/migration.hpp"
#include "gangq/solvers/gang/queues/saturation.hpp"

namespace gangq::gang::solvers::queues {
namespace {

// With migration the gang that needs the fewest moves starts, whatever the policy.
Rules rules_of(const System& system, bool backlogged) {
  const std::string& policy = system.scheduler.policy;
  const bool migrates = system.scheduler.migration != Migration::none;
  const bool shortest = system.dispatch.placement == Placement::shortest;
  return {.order = migrates            ? Rules::Order::smallest
                   : policy == "afcfs" ? Rules::Order::oldest
                   : policy == "lgfs"  ? Rules::Order::largest
                                       : Rules::Order::in_line,
          .shortest = shortest,
          .lowest = shortest && system.dispatch.ties == Ties::lowest,
          .migrates = migrates,
          .backlogged = backlogged};
}

std::vector<double> utilizations_of(const System& system, const std::vector<Offer>& offers,
                                    const Corrections& fitted) {
  std::vector<double> utilizations;
  utilizations.reserve(system.clusters.size());
  for (const int processors : system.clusters)
    utilizations.push_back(priority_load_per_cluster(system) / processors);
  for (const Offer& offer : offers) {
    for (const int cluster : offer.members) utilizations[cluster] = offer.utilization;
  }
  if (is_grid(system)) spill(system, offers, utilizations, fitted);
  return utilizations;
}

std::vector<Offer> queued(const System& system, std::vector<Offer> offers, const Rules& rules,
                          const Corrections& fitted) {
  const bool grid = is_grid(system);
  const auto rules_for = [&](const Offer& offer) {
    Rules own = rules;
    if (!has_fixed_split(system))
      own.choices = std::clamp<double>(1 / offer.stream.share, 1, system.clusters.size());
    return own;
  };
  for (Offer& offer : offers) {
    if (rules.migrates) add_overheads(offer, system.scheduler, grid, rules);
    if (!grid) offer.queueing = queueing_in(offer.cluster, rules_for(offer), fitted);
  }
  if (grid) queue_in_one_pool(system, offers, rules, fitted);
  if (rules.migrates) {
    const std::vector<double> utilizations = utilizations_of(system, offers, fitted);
    for (Offer& offer : offers) {
      add_stuck_waits(offer, utilizations[offer.stream.cluster], rules_for(offer), fitted);
      if (grid) add_anchor_waits(offer);
    }
  }
  return offers;
}

Destination destination_of(const System& system, const Offer& offer, const Rules& rules) {
  const Bags& bags = offer.stream.bags;
  Cluster alone = offer.cluster;
  alone.groups.resize(offer.bands.size());
  alone.processors = is_grid(system) ? system.processors() : offer.stream.processors;
  const Counts gangs = coarsened(bags.gangs);
  const Solitude solitude = solitude_of(alone, gangs, rules);
  Waits delays;
  std::vector<double> waits;
  for (std::size_t g = 0; g < offer.bands.size(); ++g) {
    Wait delay = offer.queueing.waits[g];
    // A gang that is hit waits for the priority job, and then for an opening, but keeps its place.
    const double hits = offer.interruptions[g];
    delay.mean += hits * (delay.mean * delay.spread + system.priority.service.mean()) + offer.moving[g].mean;
    delay.probability = 1 - (1 - delay.probability) * (1 - offer.moving[g].probability) / (1 + hits);
    waits.push_back(delay.mean + solitude.waits[g] * bags.mean_service());
    delay.mean = std::max(0.0, delay.mean + offer.lost_time[g]);
    delays.push_back(delay);
  }
  return {.share = offer.share(),
          .gangs = bags.gangs.mean(),
          .block = offer.block,
          .tasks = bags.tasks(),
          .bands = offer.bands,
          .waits = std::move(waits),
          .response = {bags, gangs, offer.bands, std::move(delays), offer.queueing.common, solitude}};
}

}  // namespace

// Waits grow about exponentially with size. Bands of one size are classes, and are averaged.
double Destination::wait_of(int size) const {
  std::map<double, std::pair<double, double>> sums;
  for (std::size_t g = 0; g < bands.size(); ++g) {
    sums[bands[g].tasks].first += bands[g].probability * waits[g];
    sums[bands[g].tasks].second += bands[g].probability;
  }
  const auto value = [](auto entry) { return entry->second.first / entry->second.second; };
  const auto above = sums.lower_bound(size);
  if (above == sums.begin()) return value(above);
  const auto below = std::prev(above);
  if (above == sums.end()) return value(below);
  const double along = (size - below->first) / (above->first - below->first);
  return std::pow(value(below), 1 - along) * std::pow(value(above), along);
}

double Prediction::response() const {
  if (destinations.empty()) return std::numeric_limits<double>::infinity();
  double sum = 0;
  for (const Destination& to : destinations) sum += to.share * to.response.mean();
  return sum;
}

double Prediction::weighted_response() const {
  double sum = 0;
  double tasks = 0;
  for (const Destination& to : destinations) {
    sum += to.share * to.gangs * to.block * to.tasks.mean() * to.response.task_weighted_mean();
    tasks += to.share * to.gangs * to.block * to.tasks.mean();
  }
  return sum / tasks;
}

double Prediction::wait() const {
  double sum = 0;
  double gangs = 0;
  for (const Destination& to : destinations) {
    for (std::size_t g = 0; g < to.bands.size(); ++g)
      sum += to.share * to.gangs * to.bands[g].probability * to.waits[g];
    gangs += to.share * to.gangs;
  }
  return sum / gangs;
}

double Prediction::wait(SizeGroup sizes) const {
  double sum = 0;
  double weight = 0;
  for (const Destination& to : destinations) {
    for (std::size_t i = 0; i < to.tasks.values.size(); ++i) {
      const int tasks = to.tasks.values[i];
      if (tasks * to.block < sizes.least || tasks * to.block > sizes.most) continue;
      const double gangs = to.share * to.gangs * to.tasks.probabilities[i];
      sum += gangs * to.wait_of(tasks);
      weight += gangs;
    }
  }
  return sum / weight;
}

double Prediction::largest_service() const {
  double sum = 0;
  for (const Destination& to : destinations) sum += to.share * to.response.largest_service();
  return sum;
}

std::function<double(double)> Prediction::survival() const {
  std::vector<std::pair<double, std::function<double(double)>>> distributions;
  distributions.reserve(destinations.size());
  for (const Destination& to : destinations) distributions.emplace_back(to.share, to.response.distribution());
  return [distributions = std::move(distributions)](double time) {
    double done = 0;
    for (const auto& [share, distribution] : distributions) done += share * distribution(time);
    return 1 - done;
  };
}

MeanField::MeanField(System system) : system_(std::move(system)) {
  system_.bags().rate = 1;
  saturations_ = saturations_of(system_, rules_of(system_, true));
}

Prediction MeanField::at(double rate, bool backlogged, const Corrections& fitted) const {
  LeastLoaded routing;
  return at(rate, backlogged, fitted, routing);
}

Prediction MeanField::at(double rate, bool backlogged, const Corrections& fitted,
                         LeastLoaded& routing) const {
  System system = system_;
  system.bags().rate = rate;
  const Rules rules = rules_of(system, backlogged);
  const auto solve = [&](const Takes& takes) {
    return queued(system, offers_of(system, takes, saturations_), rules, fitted);
  };
  const std::vector<Offer> offers = has_fixed_split(system) ? solve({}) : routing.balanced(system, solve);
  Prediction result{.utilizations = utilizations_of(system, offers, fitted)};
  result.largest_waited = std::ranges::max_element(offers, {}, [](const Offer& offer) {
                            return offer.block * offer.stream.processors;
                          })->waited();
  double longest = 0;
  for (const Offer& offer : offers) {
    if (offer.queueing.waits.empty())
      return {.bottleneck = offer.stream.cluster, .largest_waited = result.largest_waited};
    const double response =
        result.destinations.emplace_back(destination_of(system, offer, rules)).response.mean();
    if (response > longest) result.bottleneck = offer.stream.cluster;
    longest = std::max(longest, response);
    result.oldest = std::max(result.oldest, offer.waited());
  }
  return result;
}

}  // namespace gangq::gang::solvers::queues
