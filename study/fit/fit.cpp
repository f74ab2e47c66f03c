#include "gangq/study/fit/fit.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "gangq/models/gang/trace/read_trace.hpp"
#include "gangq/models/time_unit.hpp"
#include "gangq/sim/gang/policy.hpp"
#include "gangq/study/fit/scenario_text.hpp"
#include "gangq/study/study.hpp"

namespace gangq::study {
namespace {

Coordinate workload_named(std::string_view name) {
  return Coordinate::from_json("workload", fmt::format("\"{}\"", name));
}

/// Gives `replay` its `system.clusters` if it has none, and says where they come from.
std::string settle_machine(Scenario& replay, const gang::JobLog& log) {
  if (replay.at().child("system").has("clusters")) return "The processors of each cluster.";
  const std::int64_t peak = log.processors ? *log.processors : gang::solvers::peak_demand(log.jobs);
  replay.set(fmt::format("system.clusters=[{}]", std::min<std::int64_t>(peak, gang::kMaxProcessors)));
  if (log.processors) return "The machine that the trace's header gives.";
  const bool recorded =
      std::ranges::any_of(log.jobs, [](const gang::TraceJob& job) { return job.recorded_wait >= 0; });
  return fmt::format(
      "The trace does not give the machine's size. {} is the most that its jobs {} at once:\n"
      "set system.clusters to the true size.",
      peak, recorded ? "held" : "would hold, with no waiting,");
}

/// Adds what `part` found to `results`, as the point `workload`.
void add_workload(Results& results, const Results& part, std::string_view workload) {
  const auto add = [point = Point{workload_named(workload)}](auto& all, const auto& entries) {
    for (const auto& entry : entries) all.emplace_back(entry).point = point;
  };
  add(results.rows, part.rows);
  add(results.verdicts, part.verdicts);
  add(results.curves, part.curves);
  add(results.gantts, part.gantts);
}

const Row* workload_row(const Results& results, std::string_view workload, std::string_view metric) {
  const auto found = std::ranges::find_if(results.rows, [&](const Row& row) {
    return row.metric == metric && row.point.front().label == workload;
  });
  return found == results.rows.end() ? nullptr : &*found;
}

std::string shown_value(const Results& results, const Row* row) {
  if (row == nullptr) return "";
  return row->value ? plots::format_value(results, row->metric, *row->value)
                    : std::string(name_of(row->status));
}

}  // namespace

Scenario replay_of(const std::filesystem::path& trace) {
  using Json = nlohmann::json;
  if (std::error_code error; !is_regular_file(trace, error)) {
    throw InputError(fmt::format("{}: cannot read it: {}", trace.string(),
                                 error ? error.message() : "not a regular file"));
  }
  Scenario scenario = Scenario::parse("model = \"gang\"\n[scheduler]\npolicy = \"easy\"\n", trace);
  scenario.set("trace.file=" + Json(trace.string()).dump(-1, ' ', false, Json::error_handler_t::replace));
  return scenario;
}

Results fit(Scenario replay, const Options& options) {
  if (!replay.axes().empty()) throw InputError("a fit is made for one system: remove the sweep");
  for (const char* key : {"rate", "service"}) {
    const Section priority = replay.at().child("priority");
    if (priority.has(key)) priority.reject(key, "is fitted to the trace: edit the fitted scenario instead");
  }
  const std::shared_ptr<const gang::JobLog> log = gang::load_job_log(replay.at());
  const std::string machine = settle_machine(replay, *log);
  const Study replayed(replay);
  Results results = replayed.blank_results({"fit"});

  const gang::System system = gang::read_system(replay.at(), gang::sim::policy_names());
  const std::vector<gang::TraceJob>& jobs = *system.replay()->jobs;
  const gang::solvers::FittedWorkload workload = gang::solvers::fit_workload(jobs, log->clock);
  const std::string text = scenario_text(
      workload, {.given = replay.at().resolved(),
                 .account = fmt::format("Fitted to {}.\nThe arrivals span {}.", results.notices.front(),
                                        format_duration(workload.span, "s")),
                 .machine = machine,
                 .processors = system.processors(),
                 .load_factor = system.replay()->load_factor,
                 .starts_on_monday = log->clock.has_value()});
  if (machine.contains('\n')) results.notices.push_back(machine);

  // The comparison is a guide, and should not take much longer than the replay.
  Scenario fitted = Scenario::parse(text, "fitted.toml");
  if (!fitted.at().child("run").has("budget"))
    fitted.set(fmt::format("run.budget={}", 5'000'000 + 3 * jobs.size()));
  results.axes = {{workload_named("replay"), workload_named("fitted")}};
  add_workload(results, replayed.simulate(options), "replay");
  add_workload(results, Study(fitted).simulate(options), "fitted");
  results.source =
      text + "\n" + toml_comment(plots::to_text(fit_table(results)) + "Where they differ, trust the replay.");
  return results;
}

plots::Table fit_table(const Results& results) {
  plots::Table table{"What the fit loses",
                     {"metric", "recorded", "replay", "fitted",
                      fmt::format("{:g}% interval", 100 * results.confidence), "difference"}};
  for (const Row& replayed : results.rows) {
    const std::string& metric = replayed.metric;
    const bool shown = metric == "rt" || metric == "slowdown" || metric.starts_with("wait") ||
                       metric.starts_with("utilization");
    if (!shown || replayed.point.front().label != "replay") continue;
    const Row* fitted = workload_row(results, "fitted", metric);
    std::vector<std::string>& cells = table.rows.emplace_back(6);
    cells[0] = metric;
    cells[1] = shown_value(results, workload_row(results, "replay", "recorded_" + metric));
    cells[2] = shown_value(results, &replayed);
    cells[3] = shown_value(results, fitted);
    if (fitted == nullptr || !fitted->value) continue;
    if (fitted->low && fitted->high) {
      cells[4] = fmt::format("{} to {}", plots::format_value(results, metric, *fitted->low),
                             plots::format_value(results, metric, *fitted->high));
    }
    if (replayed.value > 0) cells[5] = fmt::format("{:+.0f}%", 100 * (*fitted->value / *replayed.value - 1));
  }
  if (const Row* main = workload_row(results, "fitted", "rt");
      main != nullptr && main->status != Status::ok) {
    table.notes.push_back(fmt::format("The fitted model is {}: {}", name_of(main->status), main->note));
  }
  return table;
}

}  // namespace gangq::study
