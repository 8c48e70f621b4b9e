#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common_arguments.hpp"
#include "roadtest/cli/interruption.hpp"
#include "roadtest/report/progress.hpp"

namespace roadtest::cli {

/// `--runs`, `--time`, `--seed`, `--out` and `--jobs`.
class FuzzArguments {
 public:
  explicit FuzzArguments(std::uint64_t default_runs, std::uint64_t max_runs = 1'000'000'000)
      : default_runs_(default_runs), max_runs_(max_runs) {}

  Arguments arguments();

  /// Throws InputError if an option is out of range, or the `--out` folder cannot be written.
  void check() const;
  std::uint64_t runs() const { return runs_.value_or(seconds_ ? max_runs_ : default_runs_); }
  std::optional<double> seconds() const { return seconds_; }
  std::uint64_t seed() const { return seed_; }
  const std::string& folder() const { return out_; }
  unsigned jobs() const { return jobs_.count(); }

  /// Fills in `options` from the command line, and calls `fuzzer` with them. Ctrl-C or `--time` stops the
  /// fuzzer early.
  template <class Options, class Fuzzer>
  auto run(const Console& console, Options options, const Fuzzer& fuzzer) const {
    check();
    options.runs = static_cast<std::int64_t>(runs());
    options.seed = seed_;
    options.jobs = jobs();
    const Interruption interruption(seconds_);
    Progress progress(console.progress ? &console.err : nullptr);
    options.keep_going = [&](std::int64_t done) {
      progress.show(done, options.runs, "runs");
      return !interruption.due();
    };
    return fuzzer(options);
  }

  /// Writes `text` to the file `name` in the `--out` folder, and returns its path. A name that is taken gets
  /// a number.
  std::filesystem::path save(const std::string& name, std::string_view text) const;

 private:
  std::uint64_t default_runs_;
  std::uint64_t max_runs_;
  std::optional<std::uint64_t> runs_;
  std::optional<double> seconds_;
  std::uint64_t seed_ = 1;
  std::string out_ = "findings";
  JobsArgument jobs_;
};

}  // namespace roadtest::cli
