#include "gangq/solvers/gang/pooled/cluster.hpp"

#include <cmath>
#include <numeric>

#include "gangq/solvers/gang/pooled/diffusion.hpp"
#include "gangq/solvers/gang/pooled/fcfs.hpp"
#include "gangq/solvers/gang/pooled/saturated_fcfs.hpp"
#include "gangq/solvers/gang/pooled/server_filling.hpp"
#include "gangq/solvers/gang/restarts.hpp"
#include "gangq/solvers/queueing/erlang.hpp"
#include "gangq/solvers/queueing/numeric.hpp"
#include "gangq/solvers/queueing/transform.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// With one size all policies are FCFS.
Policy policy_of(const std::string& name, const Pool& pool) {
  if (name == "fcfs" || pool.sizes().values.size() == 1) return Policy::fcfs;
  if (name == "afcfs") return Policy::afcfs;
  if (name == "lgfs") return Policy::lgfs;
  return name == "easy" ? Policy::easy : Policy::server_filling;
}

/// Where the mean is infinite, that without the effect of the one service time in a million that is longest.
double finite_running_time(const Distribution& service, Restart restart, double hit_rate) {
  const double time = running_time(service, restart, hit_rate);
  if (std::isfinite(time)) return time;
  const double longest = service.quantile(1 - 1e-6);
  const auto repeated = [&](double t) {
    return std::expm1(std::min(hit_rate * std::min(t, longest), 200.0)) / hit_rate;
  };
  return queueing::expectation(service, repeated, 1e-4);
}

/// What restarts multiply E[T^2] / E[T]^2 of the running time T by; at most 5, which stands for no bound.
double spread_by_restarts(const Distribution& service, Restart restart, double hit_rate) {
  if (restart == Restart::resume || hit_rate * service.mean() < 1e-4) return 1;
  const double s = restart == Restart::same ? -hit_rate : hit_rate;
  const auto at = [&](double times) { return queueing::discounted_mean(service, times * s); };
  const double attempt = at(1);
  const double slope = (at(0.99) - at(1.01)) / (0.02 * s);
  const double square =
      2 * slope + (restart == Restart::same ? 4 * ((at(2) - attempt) / hit_rate - slope) : 0);
  const double spread = square / (attempt * attempt * (1 + service.cv() * service.cv()));
  return spread < 5 ? spread : 5;
}

/// `pool` with its priority jobs as gangs of one task, where the two keep `usable` processors busy.
Pool with_priority_lot(Pool pool, const Distribution& service, double usable) {
  const double left = std::max(usable - pool.background, 0.01 * usable);
  const double ratio = std::exchange(pool.background, 0) / service.mean() * pool.work() / left;
  pool.lots.push_back({1, ratio, service.mean(), &service});
  for (Lot& lot : pool.lots) lot.probability /= 1 + ratio;
  return pool;
}

/// By lot: the probability that a saturated cluster has no idle processor while such a gang runs. In the
/// product form it is that of a sequence of sizes adding up to just the other processors.
std::vector<double> filled_beside(const Pool& pool) {
  const int unit = unit_for(pool, pool.largest(), 4096);
  const Pool coarse = coarsened(pool, unit);
  const Counts sizes = coarse.sizes();
  std::vector<double> renewal(coarse.processors + 1);
  renewal[0] = 1;
  for (int total = 1; total <= coarse.processors; ++total) {
    for (std::size_t i = 0; i < sizes.values.size() && sizes.values[i] <= total; ++i)
      renewal[total] += sizes.probabilities[i] * renewal[total - sizes.values[i]];
  }
  std::vector<double> filled;
  filled.reserve(pool.lots.size());
  for (const Lot& lot : pool.lots) {
    filled.push_back(unit == 1 || lot.size == pool.processors ? renewal[(pool.processors - lot.size) / unit]
                                                              : 1 / pool.expect(&Lot::size));
  }
  return filled;
}

}  // namespace

Cluster::Cluster(const System& system, const Stream& stream, std::optional<double> fcfs_throughput,
                 const Constants& constants)
    : constants_(constants),
      unhit_(pool_of(system, stream)),
      priority_rate_(priority_rate_per_cluster(system)),
      hits_only_when_full_(system.priority.placement == PriorityPlacement::shortest) {
  policy_ = policy_of(system.scheduler.policy, unhit_);
  saturated_ = unhit_;
  const bool known = fcfs_throughput && stream.independent;
  if (priority_rate_ == 0) {
    usable_ = saturate(system);
    if (known) usable_ = *fcfs_throughput * unhit_.work();
    return;
  }
  const double offset = known ? *fcfs_throughput * unhit_.work() - saturate(system) : 0;
  // The priority jobs' share of the mix depends on the limit. A first guess is good enough for that.
  usable_ = stream.processors - equal_rate_waste(unhit_);
  unhit_.background = saturated_.background = priority_load_per_cluster(system);
  const Pool mix = with_priority_lot(unhit_, system.priority.service, usable_);
  full_ = filled_beside(mix);
  for (std::size_t i = 0; i < saturated_.lots.size(); ++i) {
    Lot& lot = saturated_.lots[i];
    const double hit_rate =
        priority_rate_ * (hits_only_when_full_ ? full_[i] : 1) * lot.size / stream.processors;
    lot.mean *= finite_running_time(*lot.service, system.priority.restart, hit_rate) / lot.service->mean();
    lot.spread = spread_by_restarts(*lot.service, system.priority.restart, hit_rate);
  }
  usable_ = std::min<double>(offset + saturate(system), stream.processors);
}

/// The usable processors at the present running times. It sets their roughness.
double Cluster::saturate(const System& system) {
  if (policy_ != Policy::fcfs && policy_ != Policy::server_filling) return packed_processors(saturated_);
  Pool mix = saturated_;
  if (mix.background > 0) mix = with_priority_lot(mix, system.priority.service, usable_);
  const Saturated in_order = saturated_fcfs(mix, system.clusters.size());
  const double waste = policy_ == Policy::fcfs ? in_order.waste : server_filling_waste(mix, constants_);
  // It is the waste that makes a gang's cost more variable than its work.
  saturated_.roughness = waste < in_order.waste
                             ? std::lerp(1, in_order.roughness, std::sqrt(waste / in_order.waste))
                             : in_order.roughness;
  // The priority jobs' work varies too.
  if (saturated_.background > 0)
    saturated_.roughness /=
        1 - mix.lots.back().probability * mix.lots.back().square_work() / mix.expect(&Lot::square_work);
  return mix.processors - waste;
}

std::optional<Cluster::State> Cluster::at(double share, double sharing) const {
  if (!(share < 1)) return std::nullopt;
  Pool pool = saturated_;
  const auto load_of = [&](const Pool& of) {
    return std::max(1e-100, (share * limit() * of.work() + of.background) / usable_);
  };
  const double crowded =
      priority_rate_ > 0 ? diffusion_waits(pool, usable_, load_of(pool)).mean_delayed(pool) : 0;
  for (std::size_t i = 0; i < pool.lots.size() && hits_only_when_full_; ++i) {
    Lot& lot = pool.lots[i];
    if (lot.size == pool.processors) continue;
    lot.mean = std::lerp(unhit_.lots[i].mean, lot.mean, crowded);
    lot.spread = std::lerp(1, lot.spread, crowded);
  }
  // Where restarts save work, fewer of them mean more load, but never more than the cluster sustains.
  const double load = std::min(load_of(pool), (1 + load_of(saturated_)) / 2);
  Waits waits = policy_ == Policy::fcfs ? fcfs_waits(pool, usable_, load)
                : policy_ == Policy::server_filling
                    ? server_filling_waits(pool, usable_, load, constants_)
                    : overtaking_waits(policy_, pool, usable_, load, constants_);
  if (sharing > 1) share_queue(pool, load, sharing, waits);
  if (priority_rate_ > 0) add_interruptions(pool, crowded, waits);
  return State{std::move(pool), std::move(waits)};
}

/// The line before a bag is between one that is `sharing` times shorter and one served by all the processors.
void Cluster::share_queue(const Pool& pool, double load, double sharing, Waits& waits) const {
  const auto first_wait = [&](const Pool& of, double times) {
    return diffusion_waits(of, times * usable_, load).by_position[0];
  };
  Pool joint = pool;
  joint.arrival_share = std::min(1.0, sharing * pool.arrival_share);
  joint.processors = static_cast<int>(std::lround(sharing * pool.processors));
  const double ideal = first_wait(joint, sharing);
  // The imbalance comes from service, so it is that under Poisson arrivals.
  Pool single = pool;
  single.arrival_cv = joint.arrival_cv = 1;
  const double steady = first_wait(joint, sharing);
  const double apart = first_wait(single, 1) / sharing;
  const double shared = ideal + constants_.imbalance * (apart - steady);
  const double alone = first_wait(pool, 1);
  const double before = waits.mean(pool.gangs);
  if (alone == 0 || before == 0) return;
  const double saved = std::max(0.0, 1 - shared / alone) * waits.by_position[0];
  for (double& wait : waits.by_position) wait -= saved;
  for (double& extra : waits.extra) extra *= 1 - saved / before;
  for (double& delayed : waits.delayed) delayed *= std::min(1.0, (1 - saved / before) * sharing);
}

/// A gang that is hit while no processor is idle waits for the priority job or for another gang to end.
void Cluster::add_interruptions(const Pool& pool, double crowded, Waits& waits) const {
  const auto lost = [&](const Lot& lot) {
    const double part = static_cast<double>(lot.size) / pool.processors;
    const double hits = priority_rate_ * part * lot.mean *
                        (lot.size < pool.processors ? crowded * full_[&lot - pool.lots.data()] : 1);
    return hits / (priority_rate_ / pool.background + (1 - part) * limit());
  };
  const double mean = pool.expect(lost);
  for (double& wait : waits.by_position) wait += mean;
  for (std::size_t i = 0; i < pool.lots.size(); ++i) waits.extra[i] += lost(pool.lots[i]) - mean;
}

}  // namespace gangq::gang::solvers::pooled
