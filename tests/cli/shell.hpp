#pragma once

#include <sys/wait.h>

#include "support/systems.hpp"
#include "support/test.hpp"

namespace gangq::test {

/// Runs commands as a user would: in a folder with mm1.toml, and with the built gangq on the path.
class Shell : public Scratch {
 public:
  struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
  };

  Shell() { write("mm1.toml", kSingleServer); }

  Outcome run(const std::string& commands) const {
    write(".script", "PATH=\"" GANGQ_BINARY_DIR ":$PATH\"\n" + commands + "\n");
    const int status =
        // NOLINTNEXTLINE(bugprone-command-processor): these tests are shell commands
        std::system(("cd " + path().string() + " && bash .script >.out 2>.err </dev/null").c_str());
    return {WEXITSTATUS(status), read(".out"), read(".err")};
  }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path() / name, 1 << 26); }
  [[nodiscard]] bool has(const std::string& name) const { return exists(path() / name); }
};

}  // namespace gangq::test
