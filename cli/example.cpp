#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "commands.hpp"
#include "gangq/models/files.hpp"
#include "gangq/plots/tables.hpp"
#include "gangq/study/output/folder.hpp"

namespace gangq::cli {
namespace {

/// A file of examples/: a scenario, whose first line says what it shows, or data that one names.
struct Example {
  std::string_view file;
  std::string_view text;

  [[nodiscard]] bool is_scenario() const { return file.ends_with(".toml"); }
  [[nodiscard]] std::string_view name() const {
    return is_scenario() ? file.substr(0, file.rfind('.')) : file;
  }
  [[nodiscard]] bool needs(const Example& data) const {
    return !data.is_scenario() && text.contains(fmt::format("\"{}\"", data.file));
  }
};

constexpr std::array kExamples{
#include "examples.inc"
};

void list_examples() {
  plots::Table table{"Print one with: gangq example NAME", {"name", "what it shows"}};
  for (const Example& example : kExamples) {
    if (!example.is_scenario()) continue;
    table.rows.push_back(
        {std::string(example.name()), std::string(example.text.substr(2, example.text.find('\n') - 2))});
  }
  std::cout << to_text(table);
}

const Example& find_example(const std::string& name) {
  Section::Words names;
  for (const Example& example : kExamples) {
    if (example.name() == name || example.file == name) return example;
    names.push_back(example.name());
  }
  throw InputError(fmt::format("there is no example \"{}\" (`gangq example` lists them){}", name,
                               suggestion(name, names)));
}

void copy_example(const Example& example, const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / example.file;
  if (!exists(symlink_status(file))) {
    create_directories(folder);
    study::replace_file(file, [&](std::ostream& out) { out << example.text; });
  } else if (file_size(file) != example.text.size() || read_file(file, example.text.size()) != example.text) {
    throw EnvironmentError(file.string() +
                           " exists and differs from the example: move it or choose another --out");
  }
  std::cerr << "Wrote " << file.string() << '\n';
}

}  // namespace

ExitStatus run_example(const Arguments& arguments) {
  if (arguments.input.empty() && arguments.out.empty()) {
    list_examples();
    return kFine;
  }
  const Example* chosen = arguments.input.empty() ? nullptr : &find_example(arguments.input);
  for (const Example& example : kExamples) {
    if (chosen != nullptr && &example != chosen && !chosen->needs(example)) continue;
    if (!arguments.out.empty()) {
      copy_example(example, arguments.out);
    } else if (&example == chosen) {
      std::cout << example.text;
    } else {
      std::cerr << fmt::format("It needs a data file beside it: gangq example {0} > {0}\n", example.file);
    }
  }
  return kFine;
}

}  // namespace gangq::cli
