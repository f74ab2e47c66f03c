#include "gangq/models/settings.hpp"

#include <algorithm>

namespace gangq {
namespace {

constexpr double kMaxReplications = 100'000;
constexpr double kMaxArrivals = 1e12;

RunSettings read_run(const Section& root) {
  const Section table = root.table("run", {"seed", "confidence", "precision", "budget", "warmup",
                                           "replications", "length", "percentiles"});
  RunSettings run;
  run.seed = table.integer("seed", Range::non_negative(), run.seed);
  run.confidence = table.number("confidence", {0.5, 1, false, true}, run.confidence);
  run.precision = table.number("precision", Range::strictly_between(0, 1), run.precision);
  run.budget = table.integer("budget", Range::between(1, kMaxArrivals), run.budget);
  run.warmup = table.integer_or("warmup", Range::between(0, kMaxArrivals), "auto");
  run.replications = table.integer_or("replications", Range::between(1, kMaxReplications), "auto");
  run.length = table.integer_or("length", Range::between(1, kMaxArrivals), "auto");
  table.default_to("percentiles", "[50, 95, 99]");
  run.percentiles = table.numbers("percentiles", Range::strictly_between(0, 100));
  return run;
}

PlotSettings read_plot(const Section& root) {
  const Section table = root.table("plot", {"formats", "window"});
  PlotSettings plot{.formats = {}};
  table.default_to("formats", "[\"png\"]");
  const auto add = [&](const Section& format) {
    plot.formats.push_back(format.word("", {"png", "svg", "pdf"}));
  };
  if (table.is_word("formats")) {
    add(table.child("formats"));
  } else {
    std::ranges::for_each(table.entries("formats"), add);
  }
  if (table.has("window")) {
    const std::vector<double> times = table.durations("window", Range::non_negative());
    if (times.size() != 2 || times[0] >= times[1])
      table.reject("window", "must be two increasing times, [from, to]");
    plot.window = {times[0], times[1]};
  }
  return plot;
}

}  // namespace

const Section::Words& shared_keys() {
  static const Section::Words keys{"model", "title", "time_unit", "run", "validate", "plot", "sweep"};
  return keys;
}

Settings read_settings(const Section& root) {
  if (root.has("sweep")) root.reject("sweep", "cannot be set this way: use --sweep KEY=A,B,C");
  Settings settings{.title = root.text("title", ""), .run = read_run(root), .plot = read_plot(root)};
  const Section validate = root.table("validate", {"tolerance", "baseline"});
  settings.tolerance = validate.number("tolerance", Range::positive(), settings.tolerance);
  return settings;
}

}  // namespace gangq
