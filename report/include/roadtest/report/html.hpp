#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "roadtest/dsl/template.hpp"
#include "roadtest/runner/suite.hpp"
#include "roadtest/runner/town.hpp"
#include "roadtest/trace/trace.hpp"

namespace roadtest {

/// A stored run, to be shown alone or over another.
struct ShownTrace {
  std::string name;
  TraceReader* reader = nullptr;
  double offset = 0;  ///< Its clock less the page's.
  /// For an actor that has another name in the first trace, that name.
  std::map<std::string, std::string> counterparts{};
};

/// One run of a search for failures.
struct Trial {
  std::span<const double> values;  ///< For each free parameter: in its range's unit, or a choice's index.
  std::string_view outcome;        ///< `passed`, `failed`, `untested` or `invalid`.
};

/// One page that needs no network: the cases, and replays of as many as its size allows, failures first.
/// The same cases give the same bytes.
class HtmlReport {
 public:
  HtmlReport();
  ~HtmlReport();
  HtmlReport(const HtmlReport&) = delete;
  HtmlReport& operator=(const HtmlReport&) = delete;

  /// Records runs, on any thread. A run's index is the number of cases that are added before its own.
  ObserverFactory recorder();
  /// With a replay and the scenario's source, if the recorder saw the very run.
  void add(const CaseResult& result);
  /// Reads the traces to their end. Without a town, they play on bare ground.
  void add(const CaseResult& result, const Town* town, std::span<const ShownTrace> traces);
  /// The text to show for a scenario that is in no file.
  void add_source(const std::string& file, std::string text);

  /// Text in columns, on which the page then opens.
  void set_summary(std::string text);

  /// Plots the runs over the parameters. The cases of that scenario are marked there as its findings.
  void add_search(const std::string& scenario, std::span<const FreeParameter> parameters,
                  std::span<const Trial> trials);

  void write(std::ostream& out) const;

 private:
  class Contents;

  std::unique_ptr<Contents> contents_;
};

}  // namespace roadtest
