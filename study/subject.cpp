#include "gangq/study/subject.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <mutex>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace gangq::study {
namespace {

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// The digest of a file's contents, which are read again only after the file has changed.
std::string file_digest(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uintmax_t>,
                  std::string>
      known;
  const std::scoped_lock lock(mutex);
  std::string& digest = known[{absolute(path), last_write_time(path), file_size(path)}];
  if (digest.empty()) {
    std::ifstream in(path, std::ios::binary);
    std::string block(1 << 20, '\0');
    while (in.read(block.data(), std::ssize(block)).gcount() > 0) {
      digest += digest_of({block.data(), static_cast<std::size_t>(in.gcount())});
      digest = digest_of(digest);
    }
    if (!in.eof()) throw EnvironmentError("cannot read " + path.string());
  }
  return digest;
}

}  // namespace

const Model& model_of(const Scenario& scenario) {
  Section::Words names;
  for (const Model& model : models()) names.emplace_back(model.name);
  const Section root = scenario.at();
  if (!root.has("model")) {  // A misspelt "model" is better reported as that than as missing.
    Section::Words keys = shared_keys();
    for (const Model& model : models()) keys.append_range(model.tables);
    root.expect(keys);
  }
  return *std::ranges::find(models(), root.word("model", names), &Model::name);
}

Subject::Subject(const Scenario& scenario, Point point)
    : scenario_(scenario), model_(model_of(scenario)), point_(std::move(point)), root_(scenario.at(point_)) {
  Section::Words keys = model_.tables;
  keys.append_range(shared_keys());
  root_.expect(keys);
  if (model_.prepare) model_.prepare(root_);
  settings_ = read_settings(root_);
  case_ = model_.read(root_, settings_);
}

const Simulation& Subject::simulation(std::size_t held) const {
  if (held > 0) return *held_.get([&] { return case_->held_backlogs(); }).at(held - 1).simulation;
  return *simulation_.get([&] { return case_->simulation(); });
}

const std::string& Subject::fingerprint() const {
  return fingerprint_.get([&] {
    auto keys = nlohmann::json::parse(root_.resolved());
    for (const char* presentation : {"title", "plot", "validate"}) keys.erase(presentation);
    std::string identity = keys.dump() + program_digest();
    for (const std::filesystem::path& file : root_.files()) identity += file_digest(file);
    return digest_of(identity);
  });
}

const std::string& program_digest() {
  static const std::string digest = GANGQ_VERSION "+" + file_digest("/proc/self/exe");
  return digest;
}

}  // namespace gangq::study
