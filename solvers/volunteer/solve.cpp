#include <algorithm>
#include <iterator>

#include "gangq/solvers/volunteer/evidence.hpp"
#include "gangq/solvers/volunteer/fluid_ring.hpp"
#include "gangq/solvers/volunteer/solvers.hpp"
#include "gangq/solvers/volunteer/voting.hpp"

namespace gangq::volunteer::solvers {
namespace {

bool is_plain_ring(const Scheduler& scheduler) {
  return scheduler.policy == Policy::rr && !scheduler.concurrent_copies;
}

std::vector<Row> slowdown_rows(const System& system) {
  const auto refused = [](const char* why) {
    return std::vector{no_value("slowdown", Kind::approximation, "mean-field", Status::unsupported, why)};
  };
  if (!is_plain_ring(system.scheduler)) return refused("the approximation covers rr with one copy at a time");
  const std::optional<double> unprotected = ring_makespan(system.unprotected());
  if (!unprotected) return refused("workers.time spreads too far for the approximation");
  const std::optional<double> makespan = ring_makespan(system);
  if (!makespan) return refused("some tasks need too many results for the approximation");
  return {{"slowdown", Kind::approximation, "mean-field", *makespan / *unprotected},
          {"makespan", Kind::approximation, "mean-field", makespan}};
}

/// Whether each task's voters are a random draw from the pool. In general they are not quite: who is free
/// for a task depends on how the same workers voted on other tasks.
bool voters_are_random(const System& system) {
  const Workers& workers = system.workers;
  const int matches = system.tolerance.matches;
  const bool all_alike = workers.saboteurs() == 0 || workers.honest() == 0 || workers.sabotage_rate == 0;
  const bool none_returns =
      is_plain_ring(system.scheduler) && system.tasks * (2.0 * matches - 1) <= workers.count;
  return all_alike || none_returns || matches == 1 || system.tasks == 1;
}

std::vector<Row> voting_rows(const System& system) {
  const Workers& workers = system.workers;
  const int matches = system.tolerance.matches;
  std::vector<Row> rows;
  if (const Ballot ballot = vote_in_pool(matches, workers); ballot.undecided == 0) {
    const bool exact = voters_are_random(system);
    const Kind kind = exact ? Kind::exact : Kind::approximation;
    rows = {{"error_rate", kind, "finite-pool", ballot.error},
            {"redundancy", kind, "finite-pool", ballot.results}};
    for (Row& row : rows)
      row.note = exact ? "" : "exact for one task; tasks that share a small pool interact";
  }
  const Ballot limit = vote_in_large_pool(matches, workers.saboteur_share * workers.sabotage_rate);
  rows.push_back({"error_rate.large_pool", Kind::exact, "m-first", limit.error});
  rows.push_back({"redundancy.large_pool", Kind::exact, "m-first", limit.results});
  return rows;
}

Row credibility_row(const System& system) {
  const Tolerance& tolerance = system.tolerance;
  if (system.workers.saboteurs() < fewest_results(tolerance) || system.workers.sabotage_rate == 0)
    return {"error_rate", Kind::exact, "credibility", 0.0};
  return {.metric = "error_rate",
          .kind = Kind::upper_bound,
          .method = "credibility",
          .value = tolerance.error,
          .note = "given that no result is wrong more often than its credibility allows"};
}

}  // namespace

std::vector<Row> solve(const System& system) {
  std::vector<Row> rows = slowdown_rows(system);
  if (system.tolerance.scheme == Scheme::voting) {
    std::ranges::move(voting_rows(system), std::back_inserter(rows));
  } else {
    rows.push_back(credibility_row(system));
  }
  return rows;
}

}  // namespace gangq::volunteer::solvers
