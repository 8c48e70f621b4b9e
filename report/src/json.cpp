#include "roadtest/report/json.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "roadtest/base/files.hpp"
#include "roadtest/report/tally.hpp"

namespace roadtest {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t largest_results_file = 1'000'000'000;  ///< In bytes.

/// `value` if it is `known`, and otherwise JSON's null.
template <class Value>
Json or_null(bool known, const Value& value) {
  return known ? Json(value) : Json();
}

template <class Value>
Value get_or(const Json& object, const char* key, const Value& otherwise) {
  return object.contains(key) && !object[key].is_null() ? object[key].get<Value>() : otherwise;
}

void add_position(Json& json, const SourcePosition& where) {
  json["file"] = where.file;
  json["line"] = or_null(where.line > 0, where.line);
  json["column"] = or_null(where.column > 0, where.column);
  if (!where.line_text.empty()) json["source"] = where.line_text;
  if (!where.key_path.empty()) json["path"] = where.key_path;
}

SourcePosition position_in(const Json& json) {
  return {get_or<std::string>(json, "file", ""), get_or(json, "line", 0), get_or(json, "column", 0),
          get_or<std::string>(json, "source", ""), get_or<std::string>(json, "path", "")};
}

Json json_of(const Outcome& outcome) {
  const Verdict& verdict = outcome.verdict;
  Json json{{"kind", outcome.kind},
            {"status", verdict.passed ? "passed" : "failed"},
            {"time", verdict.moment ? Json(verdict.moment->time) : Json()},
            {"message", verdict.message},
            {"margin", or_null(verdict.margin.has_value(), verdict.margin.value_or(0))}};
  if (verdict.untested) json["untested"] = true;
  if (const auto& moment = verdict.moment) {
    json["tick"] = moment->tick;
    if (!moment->actor.empty()) json["actor"] = moment->actor;
    if (const auto& at = moment->position) json["position"] = {at->x, at->y, at->z};
  }
  add_position(json, outcome.source);
  return json;
}

Outcome outcome_in(const Json& json) {
  Verdict verdict{.passed = json.at("status") == "passed", .message = json.at("message")};
  if (!json.value("margin", Json()).is_null()) verdict.margin = json["margin"].get<double>();
  verdict.untested = json.value("untested", false);
  if (json.contains("tick")) {
    verdict.moment = {.tick = json["tick"], .time = json.at("time"), .actor = json.value("actor", "")};
    if (const Json at = json.value("position", Json()); !at.is_null())
      verdict.moment->position = Vec3{at.at(0), at.at(1), at.at(2)};
  }
  return {json.at("kind"), position_in(json), std::move(verdict)};
}

Json json_of(const CaseResult& result) {
  const CaseInfo& info = result.info;
  Json json{{"name", info.name},
            {"file", info.file},
            {"tags", info.tags},
            {"params", Json::object()},
            {"seed", info.seed},
            {"status", name(result.status())},
            {"ticks", result.ticks},
            {"time", result.time},
            {"trace_hash", or_null(!result.trace_hash.empty(), result.trace_hash)},
            {"expectations", Json::array()}};
  if (info.scenario != info.name) json["scenario"] = info.scenario;
  for (const Parameter& parameter : info.parameters) {
    std::visit([&](const auto& value) { json["params"][parameter.name] = value; }, parameter.value);
  }
  for (const Outcome& outcome : result.outcomes) json["expectations"].push_back(json_of(outcome));
  if (result.status() == CaseStatus::failed && !info.rerun.empty()) json["rerun"] = info.rerun;
  if (result.error) {
    json["error"]["message"] = result.error->message;
    add_position(json["error"], result.error->where);
  }
  return json;
}

Parameter parameter_in(const std::string& name, const Json& value) {
  if (value.is_number()) return {name, value.get<double>(), value.dump()};
  if (value.is_boolean()) return {name, value.get<bool>(), value.dump()};
  return {name, value.get<std::string>(), value.get<std::string>()};
}

CaseResult result_in(const Json& json) {
  // The nested aggregate names its type: otherwise GCC 12 destroys it twice when a later member throws.
  CaseResult result{.info = CaseInfo{.name = json.at("name"),
                                     .scenario = json.value("scenario", json.at("name")),
                                     .file = json.at("file"),
                                     .tags = json.value("tags", std::vector<std::string>()),
                                     .seed = json.at("seed"),
                                     .rerun = json.value("rerun", "")},
                    .ticks = json.at("ticks"),
                    .time = json.value("time", 0.0),
                    .trace_hash = get_or<std::string>(json, "trace_hash", "")};
  for (const auto& item : json.at("params").items())
    result.info.parameters.push_back(parameter_in(item.key(), item.value()));
  for (const Json& outcome : json.at("expectations")) result.outcomes.push_back(outcome_in(outcome));
  if (json.contains("error")) result.error = {position_in(json["error"]), json["error"].at("message")};
  if (json.at("status") != name(result.status())) {
    throw InputError(
        fmt::format("the status of \"{}\" does not agree with its expectations", result.info.name));
  }
  return result;
}

struct ResultsFile {
  std::filesystem::path file;
  Shard shard{};
  std::vector<CaseResult> results{};
};

ResultsFile read_results_file(const std::filesystem::path& file) try {
  const auto refuse_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    constexpr int deepest = 16;
    if (depth > deepest) throw InputError("these are not results of roadtest run: they nest too deeply");
    return true;
  };
  const Json json = Json::parse(read_text_file(file, largest_results_file), refuse_depth);
  if (json.at("format") != results_format) {
    throw InputError(fmt::format("these results have format {}, but this roadtest reads {}",
                                 json["format"].dump(), results_format));
  }
  ResultsFile input{file};
  if (json.contains("shard")) input.shard = parse_shard(json["shard"].get<std::string>());
  for (const Json& test : json.at("cases")) input.results.push_back(result_in(test));
  return input;
} catch (const Json::exception& error) {
  const std::string_view what = error.what();
  throw InputError(
      fmt::format("these are not results of roadtest run: {}", what.substr(what.find("] ") + 2)));
}

/// A key that is equal for two results of one case. It includes the trace hash, because `trace check` gives
/// the same name to every log that it judges by the same expectations.
std::string identity_of(const CaseResult& result) {
  const CaseInfo& info = result.info;
  const std::string file = std::filesystem::path(info.file).lexically_normal();
  Json key = Json::array({file, info.name, info.seed, result.trace_hash});
  for (const Parameter& parameter : info.parameters) key.push_back(parameter.text);
  return key.dump();
}

/// Refuses a file that is given twice, and a case that is in two files.
void refuse_repeats(std::span<const ResultsFile> inputs) {
  std::set<std::filesystem::path> files;
  std::map<std::string, const ResultsFile*> holders;
  for (const ResultsFile& input : inputs) {
    if (!files.insert(std::filesystem::weakly_canonical(input.file)).second)
      throw InputError({.file = input.file}, "this file is given twice");
    for (const CaseResult& result : input.results) {
      const ResultsFile* holder = holders.try_emplace(identity_of(result), &input).first->second;
      if (holder == &input) continue;
      throw InputError({.file = input.file},
                       fmt::format("the case \"{}\" of {} is also in {}", result.info.name, result.info.file,
                                   holder->file.string()));
    }
  }
}

/// Appends the shards' results in the suite's order. Shard I of N holds the cases I, I + N, and so on.
void interleave(std::vector<ResultsFile>& shards, std::vector<CaseResult>& results) {
  std::ranges::stable_sort(shards, {}, [](const ResultsFile& input) { return input.shard.index; });
  const std::size_t count = shards.front().shard.count;
  for (std::size_t i = 0; i < std::max(count, shards.size()); ++i) {
    if (i < shards.size() && shards[i].shard.count != count) {
      throw InputError({.file = shards[i].file},
                       fmt::format("this is one of {} shards, but {} is one of {}", shards[i].shard.count,
                                   shards.front().file.string(), count));
    }
    if (i < shards.size() && shards[i].shard.index <= i) {
      throw InputError({.file = shards[i].file},
                       fmt::format("shard {}/{} is given twice", shards[i].shard.index, count));
    }
    if (i >= shards.size() || shards[i].shard.index > i + 1)
      throw InputError(fmt::format("shard {}/{} is missing", i + 1, count));
  }
  const auto rounds = std::ranges::max_element(shards, {}, [](const ResultsFile& input) {
                        return input.results.size();
                      })->results.size();
  for (std::size_t round = 0; round < rounds; ++round) {
    for (ResultsFile& input : shards) {
      if (round < input.results.size()) results.push_back(std::move(input.results[round]));
    }
  }
}

}  // namespace

std::string result_to_json(const CaseResult& result) {
  return json_of(result).dump(-1, ' ', false, Json::error_handler_t::replace);
}

CaseResult result_from_json(std::string_view text) { return result_in(Json::parse(text)); }

void write_json(std::ostream& out, std::span<const CaseResult> results, Shard shard) {
  Tally tally;
  for (const CaseResult& result : results) tally.add(result.status());
  out << fmt::format(R"({{"format": {}, "summary": {{"passed": {}, "failed": {}, "errors": {}}},)",
                     results_format, tally.passed, tally.failed, tally.errors);
  if (shard.count > 1) out << fmt::format(R"( "shard": "{}/{}",)", shard.index, shard.count);
  out << "\n \"cases\": [";
  for (const CaseResult& result : results) {
    out << (&result == results.data() ? "\n  " : ",\n  ") << result_to_json(result);
  }
  out << "\n ]}\n";
}

std::vector<CaseResult> merge_results(std::span<const std::filesystem::path> files) {
  std::vector<ResultsFile> inputs;
  for (const std::filesystem::path& file : files)
    inputs.push_back(with_source_location({.file = file}, [&] { return read_results_file(file); }));
  refuse_repeats(inputs);

  std::vector<CaseResult> results;
  std::vector<ResultsFile> shards;
  for (ResultsFile& input : inputs) {
    if (input.shard.count > 1) {
      shards.push_back(std::move(input));
    } else {
      std::ranges::move(input.results, std::back_inserter(results));
    }
  }
  if (!shards.empty()) interleave(shards, results);
  return results;
}

}  // namespace roadtest
