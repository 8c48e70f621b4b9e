#pragma once

#include <filesystem>

#include "document/node.hpp"

/// Where the relative paths of a `process` or `python` agent lead.
namespace roadtest::dsl {

/// The agent's `command` or `entry`; null for an agent that runs no program.
const Node* program_of(const Node& agent);

/// The folder in which the agent's program is looked for and runs: its `folder`, or else that of the file in
/// which the program is named. For the command line, that is the present folder.
std::filesystem::path folder_of_agent(const Node& agent);

/// True if a parameter put this word into the command from another folder than the command's own, and so it
/// would name a file in that folder.
bool comes_from_elsewhere(const Node& word, const Node& command);

/// The value of `folder` with which the agent finds the same files once it is saved in `file`.
Node folder_seen_from(const std::filesystem::path& file, const Node& agent);

}  // namespace roadtest::dsl
