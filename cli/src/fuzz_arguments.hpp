#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common_arguments.hpp"
#include "interruption.hpp"
#include "roadtest/report/progress.hpp"

namespace roadtest::cli {

/// `--runs`, `--time`, `--seed`, `--out` and `--jobs`.
class FuzzArguments {
 public:
  explicit FuzzArguments(std::uint64_t default_runs, std::uint64_t most_runs = 1'000'000'000)
      : default_runs_(default_runs), most_runs_(most_runs) {}

  Arguments arguments();

  /// Throws InputError for any of the options that is wrong.
  void check() const;
  std::uint64_t runs() const { return runs_.value_or(seconds_ ? most_runs_ : default_runs_); }
  std::optional<double> seconds() const { return seconds_; }
  std::uint64_t seed() const { return seed_; }
  const std::string& folder() const { return out_; }
  unsigned jobs() const { return jobs_.count(); }

  /// Gives `fuzzer` its options, with these filled in. Ctrl-C or the time limit ends it early.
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

  /// Writes a finding into the folder for them, and gives its path.
  std::filesystem::path save(const std::string& name, std::string_view text) const;

 private:
  std::uint64_t default_runs_;
  std::uint64_t most_runs_;
  std::optional<std::uint64_t> runs_;
  std::optional<double> seconds_;
  std::uint64_t seed_ = 1;
  std::string out_ = "findings";
  JobsArgument jobs_;
};

}  // namespace roadtest::cli
