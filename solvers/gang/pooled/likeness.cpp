#include "gangq/solvers/gang/pooled/likeness.hpp"

#include <cmath>
#include <map>
#include <set>

#include "gangq/solvers/gang/pooled/phases.hpp"

namespace gangq::gang::solvers::pooled {
namespace {

/// The lots of one class, and the phases that stand for its service.
struct Family {
  Pool pool;
  std::vector<queueing::Phase> phases;
};

std::vector<Family> families_of(const Pool& pool, int most_phases, bool nil) {
  std::vector<Family> families;
  for (const Lot& lot : pool.lots) {
    if (families.empty() || families.back().pool.lots.back().service != lot.service)
      families.push_back({{pool.processors}, fitted_phases(*lot.service, pool, most_phases, nil)});
    families.back().pool.lots.push_back(lot);
  }
  return families;
}

/// The stages of a digit, taken together.
struct Strand {
  int left = 0;
  double work = 0;
  double tasks = 0;
  [[nodiscard]] double mean() const { return work / tasks; }
};

std::map<int, Strand> strands_of(const std::vector<Stage>& stages) {
  std::map<int, Strand> strands;
  for (const Stage& stage : stages) {
    if (!stage.holds()) continue;
    Strand& strand = strands[stage.digit];
    strand = {stage.left, strand.work + stage.flow * stage.mean * stage.size,
              strand.tasks + stage.flow * stage.size};
  }
  return strands;
}

/// Joins the digits that differ least in their means, by Ward's rule, until there are at most `most` and
/// no two are nearly alike.
void join_digits(std::vector<Stage>& stages, std::size_t most) {
  for (;;) {
    const std::map<int, Strand> strands = strands_of(stages);
    double work = 0;
    double least = HUGE_VAL;
    std::pair<int, int> nearest;
    for (const auto& [one, a] : strands) {
      work += a.work;
      for (const auto& [other, b] : strands) {
        if (other >= one || a.left != b.left) continue;
        const double loss = a.work * b.work / (a.work + b.work) * std::pow(std::log(a.mean() / b.mean()), 2);
        if (loss < least) std::tie(least, nearest) = std::pair{loss, std::pair{one, other}};
      }
    }
    if (strands.size() <= most ? least > 0.01 * work : std::isinf(least)) return;
    for (Stage& stage : stages) stage.digit = stage.digit == nearest.first ? nearest.second : stage.digit;
  }
}

const Distribution kExponential;

struct Draft {
  int unit = 1;
  Pool pool;
  std::vector<Stage> stages;

  [[nodiscard]] bool is_within(Budget budget) const {
    return has_few_states(pool.processors, stages, Extent::tight, budget.tight_states) &&
           (budget.all_states == 0 ||
            has_few_states(pool.processors, stages, Extent::whole, budget.all_states));
  }
};

Draft draft_of(const Pool& pool, const std::vector<Family>& families, int unit, int digits) {
  Draft draft{unit, {pool.processors / unit, pool.gangs}};
  int first_digit = 0;
  for (const Family& family : families) {
    for (Lot lot : coarsened(family.pool, unit).lots) {
      lot.service = family.phases.size() > 1 ? family.pool.lots.front().service : &kExponential;
      std::vector<queueing::Phase> phases = family.phases;
      for (queueing::Phase& phase : phases) phase.rate /= lot.mean;
      draft.pool.lots.push_back(lot);
      const std::size_t first = draft.stages.size();
      add_stages(lot.size, lot.probability, phases, draft.stages);
      for (std::size_t i = first; i < draft.stages.size(); ++i)
        draft.stages[i].digit = first_digit + static_cast<int>(i - first);
    }
    first_digit += static_cast<int>(family.phases.size()) + 1;
  }
  join_digits(draft.stages, digits);
  return draft;
}

/// Gives the widest sizes digits of their own while there is room.
void set_apart(Draft& draft, Budget budget) {
  const Counts sizes = draft.pool.sizes();
  for (std::size_t i = sizes.values.size() - 1; i > 0; --i) {
    Draft finer = draft;
    const int past = std::ranges::max(draft.stages, {}, &Stage::digit).digit + 1;
    std::map<int, int> renamed;
    for (Stage& stage : finer.stages) {
      if (stage.size == sizes.values[i])
        stage.digit = renamed.try_emplace(stage.digit, past + std::ssize(renamed)).first->second;
    }
    if (!finer.is_within(budget)) return;
    draft = std::move(finer);
  }
}

/// Lumped gangs are drawn afresh at each step, so each takes the mean time of its digit.
double square_work_of(const std::vector<Stage>& stages) {
  const std::map<int, Strand> strands = strands_of(stages);
  double square = 0;
  double remaining = 0;
  for (const Stage& stage : stages) {
    if (!stage.holds()) continue;
    const double mean = strands.at(stage.digit).mean();
    remaining = mean + (stage.left > 0 ? remaining : 0);
    square += 2 * stage.flow * stage.size * stage.size * mean * remaining;
  }
  return square;
}

}  // namespace

bool has_many_sizes(const Pool& pool) { return pool.sizes().values.size() > 12; }

std::optional<Likeness> likeness_of(const Pool& pool, Budget budget) {
  constexpr int kMostUnitsPerCluster = 512;
  const bool whole = budget.all_states > 0;
  const int finest = unit_for(pool, has_many_sizes(pool) ? 32 : 256, kMostUnitsPerCluster);
  for (int digits = 4; digits > 0; --digits) {
    const std::vector<Family> families = families_of(pool, digits, !whole);
    // More digits are worth a coarser unit only while the widest gang keeps so many units.
    const int fewest = digits <= 2 ? digits : whole || families.size() > 1 ? 8 : 32;
    for (int unit = finest; unit == finest || unit * fewest <= pool.largest(); unit *= 2) {
      Draft draft = draft_of(pool, families, unit, digits);
      // Where units are fine, half the states are better spent on the widest sizes.
      const int parts = !whole && 16 * unit <= pool.largest() ? 2 : 1;
      if (!draft.is_within({budget.tight_states / parts, budget.all_states})) continue;
      set_apart(draft, budget);
      return Likeness{unit, draft.pool, draft.stages,
                      chain_of(draft.pool.processors, draft.stages, whole ? Extent::whole : Extent::tight),
                      square_work_of(draft.stages)};
    }
  }
  return std::nullopt;
}

}  // namespace gangq::gang::solvers::pooled
