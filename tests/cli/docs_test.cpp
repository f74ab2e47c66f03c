// The reference names everything that the program knows.
#include <regex>
#include <set>

#include "cli/shell.hpp"

namespace gangq::test {
namespace {

std::string pages(std::initializer_list<std::string> names) {
  std::string text;
  for (const std::string& name : names) text += read_file(source_dir() / name, 1 << 20);
  return text;
}

/// The keys that reading each example of `model` declares, with list entries and tables left out.
std::set<std::string> keys_of(const study::Model& model) {
  std::set<std::string> keys;
  for (const auto& entry : std::filesystem::directory_iterator(source_dir() / "examples")) {
    if (entry.path().extension() != ".toml") continue;
    const Scenario scenario = Scenario::load(entry);
    if (&study::model_of(scenario) != &model) continue;
    for (const std::string& key : study::Subject(scenario, scenario.points().front()).root().known_keys()) {
      keys.insert(std::regex_replace(key, std::regex(R"(\.\d+)"), ""));
    }
  }
  // Distributions and counts are described once, for all the keys that take one.
  const std::regex inner(R"(.*\..*\.(dist|mean|rate|cv|value|min|max|phases|shape|values|weights))");
  const std::set<std::string> all = keys;
  std::erase_if(keys, [&](const std::string& key) {
    const auto next = all.upper_bound(key + ".");
    return std::regex_match(key, inner) ||
           (!key.contains('.') && next != all.end() && next->starts_with(key + "."));
  });
  return keys;
}

TEST_CASE("each model's page names its keys and metrics") {
  for (const study::Model& model : study::models()) {
    const std::string text = pages(
        {"docs/models/" + model.name + ".md", "docs/reference/scenario.md", "docs/reference/traces.md"});
    std::set<std::string> names = keys_of(model);
    CHECK_FALSE(names.empty());
    for (const Metric& metric : model.metrics) names.insert(metric.name);
    std::erase_if(names, [&](const std::string& name) {
      return text.contains('`' + name + '`') || text.contains('`' + name + '.') ||
             text.contains('[' + name + ']');
    });
    CAPTURE(model.name, names);
    CHECK(names.empty());
  }
}

TEST_CASE(
    "each command has an example in its help, and stands with its options in the reference and the man "
    "page") {
  const Shell shell;
  const std::string reference = pages({"docs/reference/commands.md"});
  const std::string manual = std::regex_replace(pages({"packaging/gangq.1"}), std::regex(R"(\\-)"), "-");
  std::istringstream commands(
      shell.run(R"(gangq --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]*\) .*/\1/p')").out);
  int count = 0;
  for (std::string command; commands >> command; ++count) {
    CHECK_THAT(shell.run("gangq " + command + " --help").out,
               contains("Example:") && contains("gangq " + command + " "));
    std::istringstream words(command + " " +
                             shell.run("gangq " + command + " --help | grep -o -e '--[a-z]*'").out);
    for (std::string word; words >> word;) {
      INFO(word);
      CHECK(reference.contains(word));
      CHECK(manual.contains(word));
    }
  }
  CHECK(count == 8);
}

}  // namespace
}  // namespace gangq::test
