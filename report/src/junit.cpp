#include "roadtest/report/junit.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "roadtest/report/tally.hpp"
#include "roadtest/report/text.hpp"

namespace roadtest {
namespace {

void set(pugi::xml_node node, const char* attribute, std::string_view text) {
  node.append_attribute(attribute) = printable(text).c_str();
}

struct Group {
  pugi::xml_node node;
  Tally tally{};
  double seconds = 0;

  void add(const CaseResult& result) {
    tally.add(result.status());
    seconds += result.wall_seconds;
  }
  void write_totals() {
    node.append_attribute("tests") = tally.total();
    node.append_attribute("failures") = tally.failed;
    node.append_attribute("errors") = tally.errors;
    set(node, "time", fmt::format("{:.3f}", seconds));
  }
};

void add_case(pugi::xml_node suite, const CaseResult& result) {
  const pugi::xml_node node = suite.append_child("testcase");
  set(node, "name", result.info.name);
  set(node, "classname", result.info.file);
  set(node, "file", result.info.file);
  set(node, "time", fmt::format("{:.3f}", result.wall_seconds));
  if (result.status() == CaseStatus::passed) return;

  const auto failure =
      std::ranges::find(result.outcomes, false, [](const Outcome& one) { return one.verdict.passed; });
  const pugi::xml_node fault = pugi::xml_node(node).append_child(result.error ? "error" : "failure");
  set(fault, "type", result.error ? "input" : failure->kind);
  set(fault, "message", result.error ? result.error->message : failure->verdict.message);
  fault.text().set(printable(explain(result)).c_str());
}

}  // namespace

void write_junit(std::ostream& out, std::span<const CaseResult> results) {
  pugi::xml_document document;
  Group all{document.append_child("testsuites")};
  set(all.node, "name", "roadtest");
  std::map<std::string_view, Group> files;
  for (const CaseResult& result : results) {
    Group& file = files[result.info.file];
    if (!file.node) set(file.node = all.node.append_child("testsuite"), "name", result.info.file);
    add_case(file.node, result);
    file.add(result);
    all.add(result);
  }
  for (auto& [name, file] : files) file.write_totals();
  all.write_totals();
  document.save(out, "  ", pugi::format_default, pugi::encoding_utf8);
}

}  // namespace roadtest
