#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "gangq/models/planning/rows.hpp"
#include "gangq/solvers/mapping/annealing.hpp"
#include "gangq/solvers/mapping/heuristics.hpp"
#include "gangq/solvers/mapping/solvers.hpp"

namespace gangq::mapping::solvers {
namespace {

/// No schedule ends before every task has arrived and had one piece run on its fastest machine.
double longest_task(const System& system) {
  double bound = 0;
  for (int task = 0; task < system.tasks(); ++task)
    bound = std::max(bound, system.arrivals[task] + system.shortest_time(task) / system.pieces(task));
  return bound;
}

Plan best(const System& system, const Relax& relax) {
  const Relaxation& relaxation = relax();
  Loading rounded(system);
  for (int task = 0; task < system.tasks(); ++task)
    rounded.map(task, cheapest_machine(system, relaxation.prices, task));
  Plan start = rounded.take_plan();
  std::vector<Plan (*)(const System&)> heuristics{mct, min_min, qos_min_min, segmented_min_min};
  if (static_cast<double>(system.tasks()) * system.tasks() * system.machines() <= system.scheduler.budget)
    heuristics.insert(heuristics.end(), {max_min, sufferage});
  for (const auto heuristic : heuristics) {
    if (Plan plan = heuristic(system); planning::makespan(plan) < planning::makespan(start))
      start = std::move(plan);
  }
  return anneal(system, relaxation, start, std::max(relaxation.bound, longest_task(system)));
}

template <Plan (*Heuristic)(const System&)>
Plan unpriced(const System& system, const Relax& /*relax*/) {
  return Heuristic(system);
}

struct Policy {
  std::string_view name;
  Plan (*plan)(const System&, const Relax&);
  Conduct conduct;
};

constexpr std::array kPolicies{
    Policy{"olb", unpriced<olb>},
    Policy{"met", unpriced<met>},
    Policy{"mct", unpriced<mct>},
    Policy{"min-min", unpriced<min_min>},
    Policy{"max-min", unpriced<max_min>},
    Policy{"sufferage", unpriced<sufferage>},
    Policy{"qos-min-min", unpriced<qos_min_min>},
    Policy{"segmented-min-min", unpriced<segmented_min_min>, {.cuts = true}},
    Policy{"rr", nullptr, {.plans = false, .replicates = true}},
    Policy{"rr-shared", nullptr, {.plans = false, .shares = true}},
    Policy{"segment-qos-min-min-rr",
           unpriced<segmented_qos_min_min>,
           {.cuts = true, .shares = true, .replicates = true}},
    Policy{"best", best},
};

/// The bounds, the highest first. They hold under noise, which scales a task alike on all machines, but a
/// machine that runs faster than planned can beat them.
std::vector<Row> bound_rows(const System& system, const Relaxation& relaxation) {
  const char* metric = system.variation ? "planned_makespan" : "makespan";
  std::vector<Row> rows{{metric, Kind::lower_bound, "lp", relaxation.bound}};
  if (!relaxation.optimal) rows[0].note = "a valid bound, but it may lie below the linear program's optimum";
  if (const double longest = longest_task(system); longest > relaxation.bound)
    rows.insert(rows.begin(), {metric, Kind::lower_bound, "longest-task", longest});
  return rows;
}

/// The other metrics of a static plan. Wait and flow are linear in the task times, so noise keeps their
/// means.
void add_plan_metrics(const System& system, const Plan& plan, std::vector<Row>& rows) {
  std::vector<double> starts(system.tasks(), kForbidden);
  std::vector<double> finishes(system.tasks());
  std::vector<double> loads(system.machines());
  for (const Slot& slot : plan) {
    starts[slot.task] = std::min(starts[slot.task], slot.start);
    finishes[slot.task] = std::max(finishes[slot.task], slot.finish);
    loads[slot.processor] = slot.finish;
  }
  const auto mean = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
  };
  if (system.noise && std::ssize(plan) > system.tasks()) return;
  rows.push_back({"wait", Kind::exact, "plan", mean(starts)});
  rows.push_back({"flow", Kind::exact, "plan", mean(finishes)});
  const auto [least, most] = std::ranges::minmax(loads);
  if (system.noise || most == 0) return;
  rows.push_back({"utilization", Kind::exact, "plan", mean(loads) / most});
  rows.push_back({"imbalance", Kind::exact, "plan", (most - least) / mean(loads)});
}

/// Under `rr`, n equal tasks on m machines consume at most 1 + m (ln(m - 1) + 1) / n times the computing
/// power that they need, however the speeds vary (Fujimoto and Hagihara).
void add_waste_bound(const System& system, std::vector<Row>& rows) {
  const Conduct& conduct = system.scheduler.conduct;
  if (conduct.plans || !conduct.replicates || system.noise || system.has_arrivals() || system.machines() < 2)
    return;
  for (int task = 0; task < system.tasks(); ++task) {
    for (int machine = 0; machine < system.machines(); ++machine) {
      const double time = system.time(task, machine);
      if (time == kForbidden || time != system.time(0, machine)) return;
    }
  }
  const double excess = system.machines() * (std::log(system.machines() - 1) + 1) / system.tasks();
  rows.push_back({"waste", Kind::upper_bound, "fujimoto-hagihara", excess / (1 + excess)});
}

}  // namespace

std::span<const PolicyName> policy_names() {
  static constexpr auto kNames = [] {
    std::array<PolicyName, kPolicies.size()> names;
    std::ranges::transform(kPolicies, names.begin(),
                           [](const Policy& of) { return PolicyName{of.name, of.conduct}; });
    return names;
  }();
  return kNames;
}

Plan make_plan(const System& system, const Relax& relaxation) {
  const Policy& policy =
      kPolicies.at(std::ranges::find(kPolicies, system.scheduler.policy, &Policy::name) - kPolicies.begin());
  return policy.conduct.plans ? policy.plan(system, relaxation) : Plan{};
}

Assessment check(const System& system, const Relaxation& relaxation) {
  return {bound_rows(system, relaxation),
          {.verdict = Stability::feasible,
           .reason = fmt::format("each of the {} tasks may run on one of the {} machines", system.tasks(),
                                 system.machines())}};
}

std::vector<Row> solve(const System& system, const Relaxation& relaxation, const Plan& plan) {
  std::vector<Row> bounds = bound_rows(system, relaxation);
  std::vector<Row> rows;
  if (system.scheduler.conduct.is_static()) {
    const double makespan = planning::makespan(plan);
    const double bound = bounds.front().value.value_or(0);
    if (system.variation) {
      rows.push_back({"planned_makespan", Kind::exact, "plan", makespan});
    } else {
      rows = planning::makespan_rows(makespan, system.noise.has_value());
    }
    rows.push_back(
        planning::gap_row(makespan, bound, makespan <= bound * (1 + 1e-12), bounds.front().method));
    if (!system.variation) add_plan_metrics(system, plan, rows);
  }
  rows.append_range(bounds);
  add_waste_bound(system, rows);
  return rows;
}

}  // namespace gangq::mapping::solvers
