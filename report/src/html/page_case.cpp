#include "html/page_case.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"
#include "roadtest/report/explain.hpp"
#include "roadtest/runner/remark.hpp"

namespace roadtest::html {
namespace {

constexpr std::size_t max_message_bytes = 10'000;

std::string shortened_message(const std::string& text) {
  if (text.size() <= max_message_bytes) return text;
  return fmt::format("{}… ({} more bytes are left out)", text.substr(0, max_message_bytes),
                     text.size() - max_message_bytes);
}

Json to_digits(double value, int digits) {
  return or_null(parse_number(fmt::format("{:.{}g}", value, digits)));
}

/// A case's outcomes, with a remark for each infraction that a driving score counted.
std::vector<Outcome> outcomes_with_remarks(const CaseResult& result) {
  std::vector<Outcome> outcomes = result.outcomes;
  for (const Outcome& outcome : result.outcomes) {
    const std::optional<RouteScore>& score = outcome.verdict.route_score;
    if (!score) continue;
    for (const Infraction& infraction : score->infractions) outcomes.push_back(remark_on(infraction));
    if (score->outside_lanes <= 0) continue;
    outcomes.push_back(
        {.kind = std::string(infraction_kind),
         .verdict = {.message = fmt::format("{:.2f} m outside its lanes", score->outside_lanes)}});
  }
  return outcomes;
}

std::string_view finding_status(const Outcome& outcome) {
  if (!outcome.verdict.passed) return "failed";
  if (is_remark(outcome)) return "remark";
  return is_not_exercised(outcome) ? "unexercised" : "passed";
}

bool is_plain_pass(const Outcome& outcome) { return finding_status(outcome) == "passed"; }

/// What the list says of a case under its name, failures first.
std::vector<std::string> list_notes(const CaseResult& result) {
  std::vector<std::string> notes;
  if (result.error) notes.emplace_back("bad input");
  std::vector<Outcome> outcomes = outcomes_with_remarks(result);
  std::ranges::stable_partition(outcomes, [](const Outcome& outcome) { return !outcome.verdict.passed; });
  for (const Outcome& outcome : outcomes) {
    const std::string note = (outcome.name.empty() ? outcome.kind : outcome.name) +
                             (is_not_exercised(outcome) ? " not exercised" : "");
    if (!is_plain_pass(outcome) && std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
  }
  return notes;
}

/// A case's parameters. Stored results have them only as numbers, so their names must tell which are swept,
/// and in what units.
std::vector<Parameter> parameters_as_named(const CaseInfo& info) {
  std::vector<Parameter> parameters = info.parameters;
  const std::string opening = info.scenario + " (";
  if (!info.name.starts_with(opening) || !info.name.ends_with(')')) return parameters;
  const std::string settings =
      ", " + info.name.substr(opening.size(), info.name.size() - opening.size() - 1) + ", ";
  for (Parameter& one : parameters) {
    const std::string key = ", " + one.name + "=";
    const std::size_t at = settings.find(key);
    if (one.swept || at == std::string::npos) continue;
    one.swept = true;
    const std::size_t start = at + key.size();
    if (std::holds_alternative<double>(one.value))
      one.text = settings.substr(start, settings.find(", ", start) - start);
  }
  return parameters;
}

/// `[traits, scenario, file, name, rerun up to the name, the rest of it, seed, ...parameters]`. The traits
/// are what many cases share. The name is null if it is the scenario's with the swept parameters.
Json encode_listing(const CaseResult& result, ValueTable& table) {
  const CaseInfo& info = result.info;
  const std::vector<Parameter> named = parameters_as_named(info);
  Json parameters = Json::array();
  std::string swept;
  for (const Parameter& one : named) {
    if (one.swept) swept += fmt::format("{}{}={}", swept.empty() ? "" : ", ", one.name, one.text);
    parameters.push_back({{"name", one.name}, {"swept", one.swept}});
  }
  Json measures = Json::array();
  for (const Measurement& one : result.measures) measures.push_back(one.name);
  const Json traits{{"status", page_status(result)},
                    {"notes", list_notes(result)},
                    {"anyHeld", std::ranges::any_of(result.outcomes, is_plain_pass)},
                    {"tags", info.tags},
                    {"requirements", info.requirements},
                    {"parameters", std::move(parameters)},
                    {"measures", std::move(measures)}};

  const bool has_usual_name = info.name == info.scenario + (swept.empty() ? "" : " (" + swept + ")");
  const std::size_t name_at = info.rerun.rfind(info.name);
  Json listing{table.index_of(traits),
               table.reference_to(info.scenario),
               table.reference_to(info.file),
               has_usual_name ? Json() : table.reference_to(info.name),
               table.reference_to(info.rerun.substr(0, name_at)),
               name_at == std::string::npos
                   ? Json()
                   : table.reference_to(info.rerun.substr(name_at + info.name.size())),
               table.reference_to(std::to_string(info.seed))};
  for (const Parameter& one : named) listing.push_back(table.index_of(one.text));
  return listing;
}

/// `[what many cases share, message, time]`. Only a failure and a remark can have a time.
Json encode_finding(const Outcome& outcome, std::string_view status, ValueTable& table) {
  const Verdict& verdict = outcome.verdict;
  const bool has_time = verdict.moment && (status == "failed" || status == "remark");
  Json shared{{"kind", outcome.kind},
              {"name", outcome.name},
              {"status", status},
              {"file", outcome.source.file},
              {"line", outcome.source.line}};
  if (!verdict.passed) shared["quote"] = shortened_message(outcome.source.line_text);
  if (has_time) shared.update({{"actor", verdict.moment->actor}, {"other", verdict.other}});
  Json finding{table.index_of(shared), table.reference_to(shortened_message(verdict.message))};
  if (has_time) finding.push_back(to_digits(verdict.moment->time, 12));
  return finding;
}

/// `[time, why the run ended or the case was skipped, ...findings]`.
Json encode_verdict(const CaseResult& result, ValueTable& table) {
  const std::string ending = result.ended ? std::string(describe(*result.ended)) : result.info.skip_reason;
  Json verdict{to_digits(result.time, 9), table.reference_to(ending)};
  for (const Outcome& outcome : outcomes_with_remarks(result)) {
    if (!is_plain_pass(outcome)) verdict.push_back(encode_finding(outcome, finding_status(outcome), table));
  }
  if (const auto& error = result.error) {
    const Outcome bad_input{"bad input", error->where, {.passed = false, .message = error->message}};
    verdict.push_back(encode_finding(bad_input, "error", table));
  }
  return verdict;
}

}  // namespace

Concern concern_of(const CaseResult& result) {
  if (result.error || has_failures(result)) return Concern::failed;
  const bool is_plain = result.status() == CaseStatus::passed &&
                        std::ranges::all_of(outcomes_with_remarks(result), is_plain_pass);
  return is_plain ? Concern::none : Concern::marked;
}

std::optional<Moment> focus_of(const CaseResult& result) {
  const bool failed = has_failures(result);
  std::optional<Moment> first;
  for (const Outcome& outcome : outcomes_with_remarks(result)) {
    const std::optional<Moment>& moment = outcome.verdict.moment;
    const bool counts = failed ? !outcome.verdict.passed : outcome.kind == infraction_kind;
    if (counts && moment && (!first || moment->time < first->time)) first = moment;
  }
  return first;
}

std::string_view page_status(const CaseResult& result) {
  if (result.info.skip_reason == gone_reason) return "gone";
  const CaseStatus status = result.status();
  return status == CaseStatus::passed && result.outcomes.empty() ? "unjudged" : name(status);
}

Json encode_part(const PageCase& test, CasePart part, ValueTable& table) {
  const CaseResult& result = test.result;
  Json list = Json::array();
  switch (part) {
    case CasePart::listing:
      return encode_listing(result, table);
    case CasePart::verdict:
      return encode_verdict(result, table);
    case CasePart::measures:
      for (const Measurement& one : result.measures)
        list.push_back(one.value ? to_digits(*one.value, 6) : Json());
      break;
    case CasePart::held:
      for (const Outcome& outcome : result.outcomes) {
        if (is_plain_pass(outcome)) list.push_back(encode_finding(outcome, "passed", table));
      }
      break;
    case CasePart::replay: {
      Json replay{{"runs", test.replay->runs}, {"map", or_null(test.replay->map)}};
      if (test.replay->cameras) replay["cameras"] = *test.replay->cameras;
      return replay;
    }
  }
  return list;
}

}  // namespace roadtest::html
