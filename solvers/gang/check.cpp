// The limits of a system, and the verdict that follows from them.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "gangq/solvers/gang/groundwork.hpp"
#include "gangq/solvers/gang/queues/queues.hpp"
#include "gangq/solvers/gang/solvers.hpp"
#include "gangq/solvers/gang/stability/limits.hpp"
#include "gangq/solvers/gang/stability/trace_load.hpp"

namespace gangq::gang::solvers {
namespace {

/// The tightest limit that the rate must stay below. An exact one wins a tie, and otherwise the simplest.
const Limit& ceiling_of(const std::vector<Limit>& limits) {
  const Limit* tightest = &limits.front();
  for (const Limit& limit : limits) {
    if (!limit.rate || (limit.kind != Kind::exact && limit.kind != Kind::upper_bound)) continue;
    if (limit.kind == Kind::exact || *limit.rate < *tightest->rate * (1 - 1e-9)) tightest = &limit;
  }
  return *tightest;
}

/// Rounding may put a rate that equals the limit just below it. At the limit itself the work is a random
/// walk with no drift, which is unstable unless nothing is random.
bool reaches(const Bags& bags, const Limit& ceiling) {
  return bags.rate >= *ceiling.rate * (bags.arrival_cv > 0 ? 1 - 1e-12 : 1 + 1e-9);
}

/// Priority jobs reach every cluster at the same rate, whatever its size.
std::optional<Verdict> priority_overload(const System& system) {
  const auto smallest = std::ranges::min_element(system.clusters);
  const double load = priority_load_per_cluster(system);
  if (load < *smallest) return std::nullopt;
  const auto cluster = smallest - system.clusters.begin() + 1;
  return Verdict{Stability::unstable,
                 fmt::format("priority jobs alone need {:.4g} of the {} processors of cluster {}", load,
                             *smallest, cluster),
                 "capacity", fmt::format("cluster {}", cluster), -1};
}

/// What to say where the system has two regimes.
std::string regimes(const queues::Limit& limit) {
  if (limit.calm_beyond) {
    return "shortest queues give two regimes: this is the congested one; above it a run from empty may stay "
           "calm for a long time, but a backlog that forms persists";
  }
  if (!limit.uncongested_rate) return {};
  const std::string relapse =
      limit.relapse_rate ? fmt::format(", and above {:.3g} a backlog can persist", *limit.relapse_rate) : "";
  return fmt::format(
      "the aging limit gives two regimes: this is the congested one; a run from empty may hold up to {:.3g} "
      "for a long time{}",
      *limit.uncongested_rate, relapse);
}

Limit backlog_limit(const Groundwork& groundwork, const Limit& ceiling) {
  const System& system = groundwork.system();
  Limit limit{"backlog", Kind::approximation};
  if (!has_known_policy(system)) {
    limit.note = fmt::format("there is no model of policy \"{}\"", system.scheduler.policy);
  } else if (system.dispatch.placement == Placement::pooled) {
    const Balance found = groundwork.pools().backlog();
    limit.rate = found.rate;
    limit.cluster = found.cluster;
  } else if (limit.note = queues::unsupported(system); limit.note.empty()) {
    const queues::Limit found = groundwork.regimes().limit();
    limit.rate = found.rate;
    limit.cluster = found.cluster;
    limit.note = regimes(found);
  }
  if (limit.rate > ceiling.rate) return {limit.method, limit.kind, ceiling.rate, ceiling.cluster, limit.note};
  return limit;
}

const Limit* with_rate(const std::vector<Limit>& limits, std::string_view method) {
  const auto found = std::ranges::find(limits, method, &Limit::method);
  return found != limits.end() && found->rate ? &*found : nullptr;
}

Verdict judge(const System& system, const std::vector<Limit>& limits) {
  const double rate = system.bags().rate;
  const auto verdict = [&](Stability stability, const Limit& binding, const std::string& reason) {
    return Verdict{stability, "the rate " + reason, binding.method,
                   binding.cluster ? fmt::format("cluster {}", *binding.cluster + 1) : "all clusters",
                   *binding.rate / rate - 1};
  };
  const auto named = [](const Limit& limit) {
    return fmt::format("the {} limit {:.5g}", limit.method, *limit.rate);
  };
  const Limit& ceiling = ceiling_of(limits);
  if (reaches(system.bags(), ceiling)) {
    return verdict(Stability::unstable, ceiling,
                   "is not below " + named(ceiling) + (ceiling.note.empty() ? "" : ": " + ceiling.note));
  }
  const Limit* backlog = with_rate(limits, "backlog");
  const Limit* floor = ceiling.kind == Kind::exact ? &ceiling : with_rate(limits, "drift");
  const std::string slow =
      backlog
          ? fmt::format("the backlog rate {:.5g}, where rt is about {:g} times a bag's largest service time",
                        *backlog->rate, system.backlog_slowdown)
          : "";
  const bool past_backlog = backlog && rate > *backlog->rate;
  if (floor && is_below(rate, *floor)) {
    // Where the proofs meet, they are the limit. Otherwise the headroom is up to what is usable.
    const bool is_tight = *floor->rate > *ceiling.rate * (1 - 1e-9);
    const Limit& binding = is_tight && !past_backlog ? ceiling : backlog ? *backlog : *floor;
    return verdict(Stability::stable, binding,
                   "is below " + named(*floor) + ", which proves stability" +
                       (past_backlog ? ", but past " + slow : ""));
  }
  if (past_backlog) return verdict(Stability::overloaded, *backlog, "is past " + slow);
  if (backlog) return verdict(Stability::likely_stable, *backlog, "is below " + slow);
  return verdict(Stability::likely_stable, ceiling,
                 "is below " + named(ceiling) + ", but that is only an upper bound: simulate to find out");
}

/// What an estimate cannot see, because it takes too long to show.
std::string warnings(const std::vector<Limit>& limits) {
  std::string text;
  for (const Limit& limit : limits) {
    const bool warns =
        limit.method == "restart" ? !limit.rate : limit.method == "backlog" && !limit.note.empty();
    if (warns) text += "; " + limit.note;
  }
  return text;
}

}  // namespace

Assessment check(const System& system) { return check(Groundwork(system)); }

Assessment check(const Groundwork& groundwork) {
  const System& system = groundwork.system();
  if (const Replay* replay = system.replay()) return assess_trace(system, *replay);
  std::vector<Limit> limits = upper_limits(system);
  const std::optional<Verdict> swamped = priority_overload(system);
  if (!swamped && *ceiling_of(limits).rate > 0) {
    if (auto limit = saturated_limit(system, groundwork.throughputs())) limits.push_back(std::move(*limit));
    if (auto limit = drift_limit(system)) limits.push_back(std::move(*limit));
    limits.push_back(backlog_limit(groundwork, ceiling_of(limits)));
  }
  Assessment assessment{.verdict = swamped ? *swamped : judge(system, limits)};
  if (assessment.verdict.verdict != Stability::unstable) assessment.verdict.reason += warnings(limits);
  std::stable_partition(limits.begin(), limits.end(),
                        [&](const Limit& limit) { return limit.method == assessment.verdict.limit; });
  for (const Limit& limit : limits) {
    assessment.rows.push_back({.metric = "max_rate",
                               .kind = limit.kind,
                               .method = limit.method,
                               .value = limit.rate,
                               .status = limit.rate ? Status::ok : Status::unsupported,
                               .note = limit.note});
  }
  return assessment;
}

}  // namespace gangq::gang::solvers
