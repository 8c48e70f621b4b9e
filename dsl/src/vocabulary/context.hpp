#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "roadtest/dsl/options.hpp"
#include "roadtest/runner/case.hpp"
#include "roadtest/runner/town_cache.hpp"

namespace roadtest::dsl {

class Sandbox;
class Script;

/// What is known of an actor before it is decoded.
struct DeclaredActor {
  std::optional<ActorKind> kind{};  ///< Not known for one that a recording brings.
  bool has_agent = false;
};

/// What the decoding of one case has to go by.
struct Context {
  TownCache& towns;
  const LoadOptions& options;
  const CaseInfo& info;
  std::filesystem::path folder;      ///< The scenario's.
  std::shared_ptr<Sandbox> sandbox;  ///< Holds the document's functions; made when an expression needs it.

  std::shared_ptr<const Town> town{};
  Quirks quirks{};
  std::map<std::string, DeclaredActor, std::less<>> actors{};
  std::vector<std::string> events{};  ///< Their names, in order.
  bool any_actor = false;             ///< The Frames come from elsewhere, so any name may be among them.
  std::set<std::string> integer_parameters{};  ///< Those that stand where a whole number must.
  bool runs_programs = false;
  bool inside_fails = false;
  std::shared_ptr<Script> script{};
};

}  // namespace roadtest::dsl
