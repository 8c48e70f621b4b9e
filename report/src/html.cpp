#include "roadtest/report/html.hpp"

#include "html/contents.hpp"

namespace roadtest {

HtmlReport::HtmlReport() : contents_(std::make_unique<Contents>()) {}
HtmlReport::~HtmlReport() = default;

ObserverFactory HtmlReport::recorder() { return contents_->recordings.recorder(); }

void HtmlReport::add(const CaseResult& result) {
  const std::optional<html::Recording> recording = contents_->recordings.take(contents_->case_count());
  const bool was_run = recording && recording->trace_hash == result.trace_hash;
  contents_->sources.include_for(result, was_run);
  if (!was_run) {
    contents_->add(result, nullptr, {});
    return;
  }
  CaseResult shown = result;
  recording->name_actors_in(shown);
  contents_->add(std::move(shown), recording->town.get(), {&recording->run, 1});
}

void HtmlReport::add(const CaseResult& result, const Town* town, std::span<const ShownTrace> traces) {
  std::vector<html::ReplayData> runs;
  for (const ShownTrace& trace : traces) {
    html::ReplayRecorder replay({}, trace.offset);
    while (const Frame* frame = trace.reader->next()) replay.observe({*frame});
    replay.keep_shots(html::focus_of(result), town);
    html::ReplayData& run = runs.emplace_back(replay.finish());
    if (run.samples.empty()) throw InputError({.file = trace.name}, "this trace has no frames");
    run.name = trace.name;
    run.channels = trace.reader->header().channels;
    run.counterparts = trace.counterparts;
  }
  contents_->sources.include_for(result, false);
  contents_->add(result, town, runs);
}

void HtmlReport::add_source(const std::string& file, std::string text) {
  contents_->sources.supply(file, std::move(text));
}

void HtmlReport::add_suite(const SuiteInfo& suite) {
  html::Json properties = html::Json::array();
  for (const auto& [name, value] : properties_of(suite))
    properties.push_back({{"name", name}, {"value", value}});
  contents_->sections["suites"].push_back(std::move(properties));
}

void HtmlReport::set_summary(std::string text) { contents_->sections["summary"] = std::move(text); }

void HtmlReport::add_search(const std::string& scenario, std::span<const FreeParameter> parameters,
                            std::span<const Trial> trials) {
  contents_->searches.emplace_back(scenario, parameters, trials);
}

void HtmlReport::write(std::ostream& out) const { contents_->write(out); }

}  // namespace roadtest
