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

/// Prints each case's result as it arrives, and writes the JSON, JUnit and HTML files at the end.
class Reports {
 public:
  /// The summary's wall time counts from `started`.
  Reports(const ReportArguments& arguments, const Console& console, std::size_t cases, Shard shard = {},
          std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now());

  /// The observers that record runs for the HTML page. A run's index must be its position among the results.
  std::vector<ObserverFactory> observers();
  void add(CaseResult result);
  /// Prints the summary, writes the output files, and returns the exit status.
  int finish();

  /// The results added so far, in order.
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
  std::chrono::steady_clock::time_point started_;
};

}  // namespace roadtest::cli
