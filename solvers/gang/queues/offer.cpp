#include "gangq/solvers/gang/queues/offer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "gangq/solvers/gang/restarts.hpp"
#include "gangq/solvers/queueing/numeric.hpp"

namespace gangq::gang::solvers::queues {
namespace {

constexpr double kLeastSolvedProcessors = 4096;

/// running_time up to a highest hit rate, from two values of it, which may each take an integral. Its
/// inverse is taken to be quadratic in the hit rate; for exponential service it is linear.
queueing::Function running_times(const Distribution& law, Restart restart, double highest) {
  const double none = 1 / law.mean();
  if (highest == 0) return [none](double) { return 1 / none; };
  const double half = 1 / running_time(law, restart, highest / 2);
  const double full = 1 / running_time(law, restart, highest);
  return [=](double hit_rate) {
    const double x = std::min(1.0, hit_rate / highest);
    const double inverse = std::lerp(none, full, x) + 4 * x * (1 - x) * (half - std::midpoint(none, full));
    return 1 / std::max(inverse, std::min({none, half, full}));
  };
}

/// Each attempt of a gang that is hit counts as a start of its own.
void add_group(Offer& offer, const Band& band, const std::vector<queueing::Function>& times,
               double hit_rate) {
  const Bags& bags = offer.stream.bags;
  double service = 0;
  double square = 0;
  double running = 0;
  for (std::size_t c = 0; c < bags.classes.size(); ++c) {
    if (band.classes[c] == 0) continue;
    const Distribution& law = bags.classes[c].service;
    service += band.classes[c] * law.mean();
    square += band.classes[c] * law.moment(2);
    running += band.classes[c] * times[c](hit_rate);
  }
  const int tasks = static_cast<int>(std::lround(band.tasks));
  const double attempts = 1 + hit_rate * running;
  const double rounding = band.work / (tasks * service);  // Keeps the band's work.
  offer.interruptions.push_back(attempts - 1);
  offer.lost_time.push_back(running - service);
  offer.cluster.groups.push_back(
      {.tasks = tasks,
       .rate = bags.rate * bags.gangs.mean() * band.probability * attempts * rounding,
       .service = running / attempts,
       .residual = square / (2 * service * service)});
}

/// Under `lowest` ties, gangs keep to whole blocks of any size that divides their sizes and the cluster's.
/// Divides the stream's sizes by the largest such block, and returns it.
int divide_into_blocks(const System& system, Stream& stream) {
  if (system.dispatch.placement != Placement::shortest || system.dispatch.ties != Ties::lowest ||
      system.priority.rate > 0 || system.scheduler.migration != Migration::none)
    return 1;
  int block = stream.processors;
  for (const GangClass& of : stream.bags.classes) {
    for (const int tasks : of.tasks.values) block = std::gcd(block, tasks);
  }
  stream.processors /= block;
  for (GangClass& of : stream.bags.classes) {
    for (int& tasks : of.tasks.values) tasks /= block;
  }
  return block;
}

}  // namespace

double Offer::waited() const {
  if (queueing.waits.empty()) return std::numeric_limits<double>::infinity();
  Waits squares = queueing.waits;
  for (Wait& wait : squares) wait.mean *= wait.mean;
  const double waiting = waiting_tasks(cluster, queueing.waits);
  const double service = cluster.utilization() * cluster.processors /
                         cluster.sum([](const Group& group) { return group.rate * group.tasks; });
  return waiting > 0 ? waiting_tasks(cluster, squares) / (waiting * service) : 0;
}

Offer offer_of(Stream stream, const Priority& priority) {
  Offer offer{.stream = std::move(stream)};
  const Bags& bags = offer.stream.bags;
  const int processors = offer.stream.processors;
  const double gangs = bags.gangs.mean();
  offer.bands = bands_of(bags);
  offer.moving.resize(offer.bands.size());

  // A priority job that takes the shortest queue finds an idle processor more often than by chance.
  double work = priority.rate * priority.service.mean();
  for (const Band& band : offer.bands) work += bags.rate * gangs * band.probability * band.work;
  const bool blind = priority.placement == PriorityPlacement::random;
  const double exposure = blind ? 1 : std::pow(std::min(1.0, work / processors), 2);
  const double hits_per_task = priority.rate * exposure / processors;
  std::vector<queueing::Function> times;
  times.reserve(bags.classes.size());
  for (const GangClass& of : bags.classes)
    times.push_back(running_times(of.service, priority.restart, hits_per_task * of.tasks.max()));
  for (const Band& band : offer.bands) add_group(offer, band, times, hits_per_task * band.tasks);
  if (priority.rate > 0) {
    const double cv = priority.service.cv();
    offer.cluster.groups.push_back({1, priority.rate, priority.service.mean(), (1 + cv * cv) / 2});
  }

  const int solved = solved_processors(processors, offer.cluster.largest());
  const double shrink = static_cast<double>(solved) / processors;
  offer.cluster = offer.cluster.scaled(shrink);
  offer.cluster.processors = solved;
  offer.cluster.siblings = shrink * (bags.gangs.moment(2) / gangs - 1) / 2;
  offer.cluster.burstiness = shrink * gangs * (bags.arrival_cv * bags.arrival_cv - 1) / 2;
  offer.utilization = offer.cluster.utilization();
  return offer;
}

std::vector<Offer> offers_of(const System& system, const Takes& takes,
                             const std::vector<Saturation>& saturations) {
  Priority priority = system.priority;
  priority.rate = priority_rate_per_cluster(system);
  std::vector<Offer> offers;
  std::map<int, std::size_t> alike;
  for (Stream& stream : split(system, takes)) {
    const int cluster = stream.cluster;
    const int kind = system.dispatch.routing == Routing::by_gangs ? cluster : stream.processors;
    const auto [entry, is_new] = alike.emplace(kind, offers.size());
    if (is_new) {
      const int block = divide_into_blocks(system, stream);
      Offer& offer = offers.emplace_back(offer_of(std::move(stream), priority));
      offer.block = block;
      offer.cluster.saturation = saturations[cluster];
    }
    offers[entry->second].members.push_back(cluster);
  }
  return offers;
}

int solved_processors(int processors, int largest_gang) {
  const double enough = std::max(kLeastSolvedProcessors, 4.0 * largest_gang * largest_gang);
  // In whole gangs, so that shrinking leaves no processors over where there were none.
  const double whole = std::ceil(enough / largest_gang) * largest_gang + processors % largest_gang;
  return static_cast<int>(std::min<double>(processors, whole));
}

}  // namespace gangq::gang::solvers::queues
