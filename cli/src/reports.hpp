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

/// `--json`, `--junit`, `--csv`, `--html`, `--quiet` and `--verbose`.
struct ReportArguments {
  Output json{.kind = FileKind::results};
  Output junit;
  Output csv{.kind = FileKind::table};
  Output html;
  bool quiet = false;
  bool verbose = false;

  Arguments arguments();
  bool wants_a_file() const { return json.wanted() || junit.wanted() || csv.wanted() || html.wanted(); }
  bool takes_standard_output() const {
    return json.is_standard() || junit.is_standard() || csv.is_standard() || html.is_standard();
  }
};

/// What the reported cases are part of.
struct ReportScope {
  std::vector<SuiteInfo> suites{};  ///< If empty, the results' own files name the suite.
  Shard shard{};
  /// True if a case of the suite, in this shard or another, is known not to be skipped.
  bool runs_a_case = false;
};

/// Prints each case's result as it arrives, and writes the JSON, JUnit, CSV and HTML files at the end.
class Reports {
 public:
  /// The summary's wall time counts from `started`.
  Reports(const ReportArguments& arguments, const Console& console, std::size_t cases, ReportScope scope = {},
          std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now());

  /// The observers that record runs for the HTML page. A run's index must be its position among the results.
  std::vector<ObserverFactory> observers();
  void add(CaseResult result);
  /// Adds a result that the page replays from a stored trace.
  void add(CaseResult result, const Town& town, const std::filesystem::path& trace);
  /// Prints the summary, writes the output files, and returns the exit status, which is 2 if the suite tested
  /// nothing.
  int finish();

  /// The results added so far, in order.
  const std::vector<CaseResult>& results() const { return results_; }

 private:
  void add(CaseResult result, const std::function<void(const CaseResult&)>& add_to_page);

  const ReportArguments& arguments_;
  const Console& console_;
  std::size_t cases_;
  ReportScope scope_;
  ConsoleReport printer_;
  Progress progress_;
  HtmlReport page_;
  std::vector<CaseResult> results_;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace roadtest::cli
