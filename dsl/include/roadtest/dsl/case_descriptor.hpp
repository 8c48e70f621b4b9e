#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "roadtest/dsl/template.hpp"

namespace roadtest {

/// One line of JSON from which another process can rebuild a case: the scenario's file, and the overrides.
using CaseDescriptor = std::string;

/// A descriptor for each case. The cases must have been loaded from files, with `options`.
std::vector<CaseDescriptor> describe_cases(std::span<const Case> cases, const LoadOptions& options);

/// The descriptor of a variation of the scenario at `position`, counted from 0, in `file`.
CaseDescriptor describe_variation(const std::filesystem::path& file, std::size_t position,
                                  const Variation& variation, const LoadOptions& options);

/// Rebuilds cases from their descriptors, parsing each scenario file only once.
class CaseDescriptorReader {
 public:
  /// The TownCache must outlive the cases.
  CaseDescriptorReader(TownCache& towns, InputFiles files, PythonAgentFactory python_agent = {});
  ~CaseDescriptorReader();
  CaseDescriptorReader(const CaseDescriptorReader&) = delete;
  CaseDescriptorReader& operator=(const CaseDescriptorReader&) = delete;

  /// Throws InputError if the descriptor's scenario file is missing or invalid.
  Case read(const CaseDescriptor& descriptor);

 private:
  struct Cache;

  std::unique_ptr<Cache> cache_;
};

}  // namespace roadtest
