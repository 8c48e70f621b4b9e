#include "fuzz_arguments.hpp"

#include <fmt/core.h>

#include "roadtest/base/overwrite.hpp"
#include "roadtest/fuzz/findings.hpp"

namespace roadtest::cli {

Arguments FuzzArguments::arguments() {
  return Arguments{
             {"--runs N", &runs_,
              fmt::format("The number of runs (default: {}, or as many as --time allows)", default_runs_)},
             {"--time,--time-limit SECONDS", &seconds_, "Stop fuzzing after this many seconds"},
             {"--seed N", &seed_, "The fuzzer's random seed (default: 1)"},
             {"-o,--out DIR", &out_, "The folder in which findings are saved (default: findings)"}} +
         jobs_.arguments();
}

void FuzzArguments::check() const {
  if (runs_ && (*runs_ == 0 || *runs_ > max_runs_)) {
    throw InputError({.file = "--runs"},
                     fmt::format("expected from 1 to {}, but found {}", max_runs_, *runs_));
  }
  if (seconds_ && *seconds_ <= 0) throw InputError({.file = "--time"}, "expected more than 0 seconds");
  check_findings_folder(out_);
}

std::filesystem::path FuzzArguments::save(const std::string& name, std::string_view text) const {
  const std::filesystem::path wanted = std::filesystem::path(out_) / name;
  std::filesystem::path path = wanted;
  for (int number = 2; !is_vacant_for(path, text); ++number)
    path.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  write_new_file(path, text);
  return path;
}

}  // namespace roadtest::cli
