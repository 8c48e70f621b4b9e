#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common_arguments.hpp"
#include "figures.hpp"
#include "roadtest/oracles/referees.hpp"
#include "roadtest/report/html.hpp"
#include "roadtest/runner/suite.hpp"
#include "roadtest/suites/episode.hpp"

namespace roadtest::cli {

/// All that the two driving benchmarks do alike: their options, the run, the page and the exit status.
class BenchmarkRun {
 public:
  Arguments arguments();

  /// Call it first. `command` is the one that was given, as far as its options. Throws InputError for an
  /// output that cannot be written.
  void prepare(const std::string& command, const Output& own_output = {});

  MapArguments& maps() { return maps_; }
  BenchmarkOptions options() const;

  /// The positions of those that `--filter`, `--tag` and `--shard` ask for.
  std::vector<std::size_t> choose(std::vector<CaseInfo> candidates) const;

  /// Gives a result for each, in order, and prints the faults. `annotate` adds to a result what the
  /// page should say of it. Throws InputError at once for a bad `--agent`.
  std::vector<CaseResult> run(std::span<const Episode* const> episodes, const ObserverFactory& referee,
                              const std::function<void(std::size_t, CaseResult&)>& annotate,
                              const Console& console);

  /// Says that one could not be run, and remembers it for the exit status.
  void report(const Diagnostic& fault, const Console& console);

  /// Prints or writes the results, and gives the exit status. `score` is from 0 to 100, if anything ran.
  int finish(const std::string& text, const Json& document, std::optional<double> score,
             const Console& console);

 private:
  void save(const Episode& episode, const std::string& file) const;

  std::string command_;
  std::string agent_ = "autopilot";
  std::uint64_t seed_ = BenchmarkOptions{}.seed;
  std::optional<std::uint64_t> vehicles_;
  std::optional<std::uint64_t> walkers_;
  double least_score_ = 0;
  std::string folder_;
  Output json_;
  Output html_;
  MapArguments maps_;
  SelectionArguments selection_;
  JobsArgument jobs_;
  HtmlReport page_;
  std::set<std::string> faults_;
};

Json json_of(std::span<const Infraction> infractions);

}  // namespace roadtest::cli
