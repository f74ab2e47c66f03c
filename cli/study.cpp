#include <iostream>

#include "commands.hpp"
#include "gangq/plots/tables.hpp"
#include "gangq/study/output/schedule.hpp"
#include "job.hpp"

namespace gangq::cli {
namespace {

Results compute(const study::Study& study, const Arguments& arguments, const study::Options& options) {
  if (arguments.command == "check") return arguments.measure ? study.measure(options) : study.check(options);
  if (arguments.command == "solve") return study.solve(options);
  return arguments.command == "simulate" ? study.simulate(options) : study.validate(options);
}

std::string study_tables(const Results& results, const Arguments& arguments) {
  const bool brief = results.verdicts.size() > 1 && !arguments.all;
  std::vector<plots::Table> tables;
  if (!brief || arguments.command == "check") {
    tables.push_back(plots::verdict_table(results));
  } else {
    Results doubtful{.axes = results.axes, .verdicts = results.verdicts};
    std::erase_if(doubtful.verdicts, [](const Verdict& v) { return v.verdict != Stability::overloaded; });
    tables.push_back(plots::verdict_table(doubtful));
  }
  if (arguments.command == "validate") {
    if (arguments.all) tables.push_back(plots::row_table(results));
    tables.push_back(plots::comparison_table(results, brief));
    tables.back().notes.push_back(plots::comparison_summary(results));
  } else if (!brief || arguments.measure) {
    tables.push_back(plots::row_table(results));
  } else if (arguments.command != "check") {
    tables.push_back(plots::sweep_table(results));
  }
  std::string text;
  for (const plots::Table& table : tables) {
    if (!table.rows.empty()) text += (text.empty() ? "" : "\n") + plots::to_text(table);
  }
  return brief ? text + "\nAdd --all, or --format csv, for every metric and method.\n" : text;
}

}  // namespace

ExitStatus run_study(const Arguments& arguments) {
  const study::Study study(edited(Scenario::load(arguments.input), arguments));
  const bool stores_anyway = arguments.command == "validate" && arguments.out.empty();
  Job job(arguments, stores_anyway ? "results/" + study.scenario().name() : arguments.out);
  bool logged = false;
  if (!arguments.schedule.empty()) {
    study::check_schedule_target(arguments.schedule);
    job.options().on_schedule = [&](const Schedule& schedule) {
      study::write_schedule(arguments.schedule, schedule);
      logged = true;
    };
  }
  const Results results = compute(study, arguments, job.options());
  job.deliver(results, arguments.format == "table" ? study_tables(results, arguments) : "");
  if (!arguments.schedule.empty() && !logged) {
    if (!study::says_no(results)) throw InputError("--schedule: this point has no plan or run to log");
    std::cerr << "No schedule was written, since nothing was run.\n";
  }
  return arguments.command != "solve" && study::says_no(results) ? kAnswerIsNo : kFine;
}

}  // namespace gangq::cli
