#include "roadtest/report/html.hpp"

#include <algorithm>
#include <mutex>
#include <ostream>

#include <fmt/core.h>

#include "html/ground.hpp"
#include "html/json.hpp"
#include "html/page.hpp"
#include "html/replay.hpp"
#include "roadtest/base/files.hpp"
#include "roadtest/runner/scenario.hpp"

namespace roadtest {
namespace {

using html::Footage;
using html::Json;

constexpr int page_format = 1;

// One case stays under 2 MB, and a thousand under 20 MB.
constexpr std::size_t replay_bytes = 800'000;
constexpr std::size_t ground_bytes = 700'000;
constexpr std::size_t source_bytes = 100'000;
constexpr std::size_t bytes_for_failures = 14'000'000;
constexpr std::size_t bytes_for_passes = 1'500'000;
constexpr std::size_t bytes_for_sources = 1'000'000;
constexpr int passes_per_scenario = 12;
constexpr std::size_t most_trials = 5000;

/// What a case's replay is made from.
struct Take {
  std::shared_ptr<const Town> town;
  std::vector<Footage> runs;
  std::string trace_hash;
};

class Recorder final : public Observer {
 public:
  Recorder(const Scenario& scenario, std::function<void(Take)> hand_in)
      : town_(scenario.town), camera_(scenario.checks), hand_in_(std::move(hand_in)) {}

  void observe(const FrameContext& now) override { camera_.observe(now); }
  void finish(const CaseResult& result) override {
    Take take{.town = town_, .trace_hash = result.trace_hash};
    take.runs.push_back(camera_.take());
    hand_in_(std::move(take));
  }

 private:
  std::shared_ptr<const Town> town_;
  html::Camera camera_;
  std::function<void(Take)> hand_in_;
};

std::optional<Moment> first_failure(const CaseResult& result) {
  std::optional<Moment> first;
  for (const Outcome& outcome : result.outcomes) {
    const std::optional<Moment>& moment = outcome.verdict.moment;
    if (!outcome.verdict.passed && moment && (!first || moment->time < first->time)) first = moment;
  }
  return first;
}

Json page_json(std::span<const Parameter> parameters) {
  Json all = Json::array();
  for (const Parameter& one : parameters) all.push_back({{"name", one.name}, {"text", one.text}});
  return all;
}

Json page_json(const FreeParameter& parameter) {
  if (!parameter.range) return {{"name", parameter.name}, {"choices", parameter.choices}};
  const ParameterRange& range = *parameter.range;
  return {{"name", parameter.name}, {"min", range.min}, {"max", range.max}, {"unit", range.unit}};
}

Json finding(const std::string& kind, const SourcePosition& where, const std::string& message) {
  return {{"kind", kind}, {"file", where.file}, {"line", where.line}, {"message", message}};
}

Json page_json(const Outcome& outcome) {
  const Verdict& verdict = outcome.verdict;
  Json json = finding(outcome.kind, outcome.source, verdict.message);
  json["status"] = verdict.passed ? "passed" : "failed";
  if (verdict.passed) return json;
  json["quote"] = outcome.source.line_text;
  if (verdict.moment) json.update({{"time", verdict.moment->time}, {"actor", verdict.moment->actor}});
  return json;
}

Json page_json(const CaseResult& result) {
  const CaseInfo& info = result.info;
  Json findings = Json::array();
  for (const Outcome& outcome : result.outcomes) findings.push_back(page_json(outcome));
  if (const auto& error = result.error) {
    findings.push_back(finding("bad input", error->where, error->message));
    findings.back().update({{"status", "error"}, {"quote", error->where.line_text}});
  }
  return {{"name", info.name},
          {"scenario", info.scenario},
          {"file", info.file},
          {"tags", info.tags},
          {"seed", info.seed == 1 ? Json() : Json(std::to_string(info.seed))},
          {"parameters", page_json(info.parameters)},
          {"rerun", info.rerun},
          {"status", findings.empty() ? "unjudged" : name(result.status())},
          {"time", result.time},
          {"findings", std::move(findings)}};
}

}  // namespace

class HtmlReport::Contents {
 public:
  void hand_in(std::size_t index, Take take) {
    const std::scoped_lock lock(mutex_);
    takes_.insert_or_assign(index, std::move(take));
  }

  /// One with no runs if the next case was not recorded.
  Take next_take() {
    const std::scoped_lock lock(mutex_);
    auto node = takes_.extract(cases_.size());
    return node ? std::move(node.mapped()) : Take{};
  }

  void add(const CaseResult& result, const Town* town, std::span<const Footage> runs) {
    Json json = page_json(result);
    if (!runs.empty() && has_room_for(result)) {
      const std::size_t before = part_bytes_;
      json["replay"] = replay_of(town, runs, first_failure(result));
      (result.status() == CaseStatus::passed ? spent_on_passes_ : spent_on_failures_) += part_bytes_ - before;
      read_source(result);
    }
    cases_.push_back(std::move(json));
  }

  void add_source(const std::string& file, std::string text) {
    if (text.size() <= source_bytes && source_bytes_ < bytes_for_sources)
      source_bytes_ += sources_.emplace(file, std::move(text)).first->second.size();
  }

  void set_summary(std::string text) { summary_ = std::move(text); }

  void add_search(Json search) { searches_.push_back(std::move(search)); }

  void write(std::ostream& out) const {
    const auto write_part = [&](const std::string& id, const std::string& json) {
      out << R"(<script type="application/json" id=")" << id << "\">" << json << "</script>\n";
    };
    out << html::page_start();
    write_part("index", html::embeddable({{"format", page_format},
                                          {"summary", summary_},
                                          {"cases", cases_},
                                          {"searches", searches_},
                                          {"sources", sources_}}));
    for (std::size_t i = 0; i < parts_.size(); ++i) write_part(fmt::format("part-{}", i), parts_[i]);
    out << html::page_end();
  }

 private:
  struct Drawn {
    html::Ground ground;
    std::optional<std::size_t> whole{};  ///< The part that holds all of it.
  };

  bool has_room_for(const CaseResult& result) {
    if (result.status() != CaseStatus::passed) return spent_on_failures_ < bytes_for_failures;
    return spent_on_passes_ < bytes_for_passes && ++passes_[result.info.scenario] <= passes_per_scenario;
  }

  /// The page parses a part only when it shows it.
  std::size_t add_part(std::string json) {
    part_bytes_ += json.size();
    parts_.push_back(std::move(json));
    return parts_.size() - 1;
  }

  Json replay_of(const Town* town, std::span<const Footage> runs, const std::optional<Moment>& failure) {
    Json parts = Json::array();
    std::vector<Vec2> sights;
    for (const Footage& run : runs) {
      html::Replay replay = html::edit_replay(run, failure, town, replay_bytes / runs.size());
      parts.push_back(add_part(std::move(replay.json)));
      sights.insert(sights.end(), replay.sights.begin(), replay.sights.end());
    }
    return {{"runs", std::move(parts)},
            {"ground", town != nullptr ? Json(ground_of(*town, sights)) : Json()}};
  }

  /// Cases share a map that fits whole. Of a larger one, each gets its own surroundings.
  std::size_t ground_of(const Town& town, std::span<const Vec2> sights) {
    if (town.label().empty() || !towns_.contains(town.label())) {
      towns_.insert_or_assign(town.label(), Drawn{html::Ground(town.map())});
    }
    Drawn& drawn = towns_.at(town.label());
    if (drawn.whole) return *drawn.whole;
    const std::size_t part = add_part(drawn.ground.json(ground_bytes, sights));
    if (drawn.ground.fits_in(ground_bytes)) drawn.whole = part;
    return part;
  }

  /// A file that cannot be shown leaves the page with the lines that its findings quote.
  void read_source(const CaseResult& result) {
    const std::filesystem::path file = result.info.file;
    const bool is_scenario = std::ranges::any_of(result.outcomes, [&](const Outcome& outcome) {
      return outcome.source.file == result.info.file && outcome.kind != "agent";
    });
    const bool has_room = result.status() != CaseStatus::passed || source_bytes_ < bytes_for_sources;
    if (!is_scenario || !has_room || sources_.contains(file) || !std::filesystem::is_regular_file(file))
      return;
    if (std::filesystem::file_size(file) > source_bytes) return;
    source_bytes_ += sources_.emplace(file, read_text_file(file, source_bytes)).first->second.size();
  }

  std::mutex mutex_;
  std::map<std::size_t, Take> takes_;  ///< By index, of the cases that have run and are not yet added.

  std::string summary_;
  Json cases_ = Json::array();
  Json searches_ = Json::array();
  std::map<std::string, std::string> sources_;  ///< By file.
  std::vector<std::string> parts_;
  std::map<std::string, Drawn> towns_;  ///< By label.

  std::map<std::string, int> passes_;  ///< By scenario.
  std::size_t part_bytes_ = 0;
  std::size_t source_bytes_ = 0;
  std::size_t spent_on_failures_ = 0;
  std::size_t spent_on_passes_ = 0;
};

HtmlReport::HtmlReport() : contents_(std::make_unique<Contents>()) {}
HtmlReport::~HtmlReport() = default;

ObserverFactory HtmlReport::recorder() {
  return [this](std::size_t index, const CaseInfo& /*info*/, const Scenario& scenario) {
    return std::make_unique<Recorder>(
        scenario, [this, index](Take take) { contents_->hand_in(index, std::move(take)); });
  };
}

void HtmlReport::add(const CaseResult& result) {
  Take take = contents_->next_take();
  if (take.trace_hash != result.trace_hash) take.runs.clear();
  contents_->add(result, take.town.get(), take.runs);
}

void HtmlReport::add(const CaseResult& result, const Town* town, std::span<const ShownTrace> traces) {
  std::vector<Footage> runs;
  for (const ShownTrace& trace : traces) {
    html::Camera camera({}, trace.offset);
    while (const Frame* frame = trace.reader->next()) camera.observe({*frame});
    Footage& run = runs.emplace_back(camera.take());
    if (run.stills.empty()) throw InputError({.file = trace.name}, "this trace has no frames");
    run.name = trace.name;
    run.channels = trace.reader->header().channels;
    run.counterparts = trace.counterparts;
  }
  contents_->add(result, town, runs);
}

void HtmlReport::add_source(const std::string& file, std::string text) {
  contents_->add_source(file, std::move(text));
}

void HtmlReport::set_summary(std::string text) { contents_->set_summary(std::move(text)); }

void HtmlReport::add_search(const std::string& scenario, std::span<const FreeParameter> parameters,
                            std::span<const Trial> trials) {
  Json search{{"name", scenario}, {"axes", Json::array()}, {"trials", Json::array()}};
  for (const FreeParameter& parameter : parameters) search["axes"].push_back(page_json(parameter));
  std::map<std::string, std::size_t> counts;
  for (const auto& [values, outcome] : trials) {
    ++counts[std::string(outcome)];
    if (search["trials"].size() == most_trials) continue;
    search["trials"].push_back({{"values", std::vector(values.begin(), values.end())}, {"outcome", outcome}});
  }
  search["counts"] = counts;
  contents_->add_search(std::move(search));
}

void HtmlReport::write(std::ostream& out) const { contents_->write(out); }

}  // namespace roadtest
