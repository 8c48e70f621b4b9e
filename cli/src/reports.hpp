#pragma once

#include <chrono>
#include <vector>

#include "command.hpp"
#include "output.hpp"
#include "roadtest/dsl/selection.hpp"
#include "roadtest/report/console.hpp"
#include "roadtest/report/html.hpp"
#include "roadtest/report/progress.hpp"

namespace roadtest::cli {

/// `--json`, `--junit`, `--html`, `--quiet` and `--verbose`.
struct ReportArguments {
  Output json;
  Output junit;
  Output html;
  bool quiet = false;
  bool verbose = false;

  Arguments arguments();
};

/// Hands cases' results to the console as they come, and to the files at the end.
class Reports {
 public:
  /// Throws InputError at once for a file that cannot be written.
  Reports(const ReportArguments& arguments, const Console& console, std::size_t cases, Shard shard = {});

  /// For the runs, so that the page can replay them. The index of a run is its place among the results.
  std::vector<ObserverFactory> observers();
  void add(CaseResult result);
  /// Gives the exit status.
  int finish();

  /// All so far, in order.
  const std::vector<CaseResult>& results() const { return results_; }

 private:
  const ReportArguments& arguments_;
  const Console& console_;
  std::size_t cases_;
  Shard shard_;
  ConsoleReport printer_;
  Progress progress_;
  HtmlReport page_;
  std::vector<CaseResult> results_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace roadtest::cli
