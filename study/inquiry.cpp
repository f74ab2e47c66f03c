#include "gangq/study/inquiry.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace gangq::study {
namespace {

/// The answer that a task's step gives. Throws Unsupported for a refusal.
template <typename Expected>
Expected unwrap(Answer answer) {
  if (const auto* refusal = std::get_if<Refusal>(&answer)) throw Unsupported(refusal->why);
  return std::get<Expected>(std::move(answer));
}

/// The least of several simulated values, which is as doubtful as the most doubtful of them.
Row least_of(const std::vector<Row>& rows) {
  Row least = std::ranges::min(rows, {}, &Row::value);
  least.low = std::ranges::min(rows, {}, &Row::low).low;
  least.high = std::ranges::min(rows, {}, &Row::high).high;
  const Row& worst = *std::ranges::max_element(rows, {}, &Row::status);
  if (worst.status > least.status) {
    least.status = worst.status;
    least.note = worst.note;
  }
  return least;
}

}  // namespace

Inquiry::Inquiry(const Subject& subject, Workers& workers, std::function<void()> on_run)
    : subject_(subject), workers_(workers), on_run_(std::move(on_run)) {}

Answer Inquiry::ask(const Task& task) {
  Answer answer;
  workers_.perform(subject_, {&task, 1},
                   [&](std::size_t /*index*/, Answer given) { answer = std::move(given); });
  return answer;
}

Row Inquiry::refused(Kind kind, Status status, const std::string& why) const {
  return no_value(subject_.model().metrics.front().name, kind, "none", status, why);
}

const Assessment& Inquiry::check() {
  if (assessment_) return *assessment_;
  try {
    return assessment_.emplace(unwrap<Assessment>(ask({Task::Step::check})));
  } catch (const Unsupported& refusal) {
    return assessment_.emplace(Assessment{.verdict = {Stability::unsupported, refusal.what()}});
  }
}

std::optional<Row> Inquiry::hopeless(Kind kind) {
  const Verdict& verdict = check().verdict;
  if (!is_hopeless(verdict)) return std::nullopt;
  return refused(kind, verdict.verdict == Stability::unstable ? Status::unstable : Status::unsupported,
                 verdict.reason);
}

std::vector<Row> Inquiry::solve() {
  if (std::optional<Row> row = hopeless(Kind::exact)) return {*row};
  try {
    auto rows = unwrap<std::vector<Row>>(ask({Task::Step::solve}));
    for (Row& row : rows) {
      if (std::isfinite(row.value.value_or(0))) continue;
      row = no_value(row.metric, row.kind, row.method, Status::unsupported,
                     "the method's arithmetic fails at values this extreme");
    }
    return rows;
  } catch (const Unsupported& refusal) {
    return {refused(Kind::approximation, Status::unsupported, refusal.what())};
  }
}

validation::Estimate Inquiry::simulate(const RunSettings& run) {
  if (std::optional<Row> row = hopeless(Kind::simulation)) return {.rows = {*row}};
  validation::Estimate found = estimate(run, 0);
  for (Row& row : found.rows) {
    if (row.status != Status::unstable || check().verdict.verdict != Stability::stable) continue;
    row.status = Status::not_converged;
    row.note = "proved stable, but too congested to measure (" + row.note + ")";
  }
  return found;
}

validation::Estimate Inquiry::estimate(const RunSettings& run, std::uint32_t held) {
  const auto runner = [&](std::span<const RunRequest> requests) {
    std::vector<Task> tasks;
    for (const RunRequest& request : requests) tasks.push_back({Task::Step::run, held, request});
    std::vector<Answer> answers(tasks.size());
    workers_.perform(subject_, tasks, [&](std::size_t index, Answer answer) {
      answers[index] = std::move(answer);
      if (on_run_) on_run_();
    });
    std::vector<Replication> runs;
    runs.reserve(answers.size());
    for (Answer& answer : answers) runs.push_back(unwrap<Replication>(std::move(answer)));
    return runs;
  };
  try {
    return validation::estimate(unwrap<Simulation::Traits>(ask({Task::Step::traits, held})), run, runner);
  } catch (const Unsupported& refusal) {
    return {.rows = {refused(Kind::simulation, Status::unsupported, refusal.what())}};
  }
}

Simulation::Horizon Inquiry::horizon() {
  return unwrap<Simulation::Traits>(ask({Task::Step::traits})).horizon;
}

std::vector<Row> Inquiry::measure() {
  const auto nothing = [](const char* why) {
    return std::vector{no_value("sustained_rate", Kind::simulation, "none", Status::unsupported, why)};
  };
  std::vector<Case::HeldBacklog> parts;
  try {
    parts = subject_.system().held_backlogs();
  } catch (const Unsupported& refusal) {
    return nothing(refusal.what());
  }
  std::vector<Row> rows;
  for (std::uint32_t held = 0; held < parts.size();) {
    const std::int64_t backlog = parts[held].backlog;
    const auto count = std::ranges::count(parts, backlog, &Case::HeldBacklog::backlog);
    // The least of the intervals is too low if any of them is, and too high only if the slowest's is.
    RunSettings run = subject_.settings().run;
    if (count > 1) run.confidence = 1 - 2 * (1 - run.confidence) / static_cast<double>(count + 1);
    std::vector<Row> rates;
    while (std::ssize(rates) < count) {
      const std::string& part = parts[held].part;
      Row& rate = rates.emplace_back(estimate(run, ++held).rows.front());
      if (!part.empty()) rate.note = part + " held alone" + (rate.note.empty() ? "" : ": ") + rate.note;
    }
    rows.emplace_back(least_of(rates)).metric = fmt::format("sustained_rate.{}", backlog);
  }
  return rows.empty() ? nothing("this system cannot be held at a backlog") : rows;
}

}  // namespace gangq::study
