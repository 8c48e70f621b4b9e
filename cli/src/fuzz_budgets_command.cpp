#include <ostream>

#include <fmt/core.h>

#include "fuzz_arguments.hpp"
#include "roadtest/fuzz/budgets.hpp"
#include "roadtest/report/text.hpp"
#include "town_argument.hpp"

namespace roadtest::cli {
namespace {

class FuzzBudgets final : public Command {
 public:
  Arguments arguments() override { return town_.arguments() + fuzz_.arguments(); }

  int run(const Console& console) override {
    const auto town = town_.load(console);
    const BudgetFuzzResult result =
        fuzz_.run(console, BudgetFuzzOptions{},
                  [&](const BudgetFuzzOptions& options) { return fuzz_budgets(*town, options); });
    console.out << printable(describe(result));
    if (result.findings.empty()) return all_passed;

    std::string queries;
    for (const BudgetFinding& finding : result.findings) queries += to_json_line(finding.query) + '\n';
    const auto saved = fuzz_.save(file_stem_for(town->map().name()) + "-budgets.jsonl", queries);
    console.out << printable(fmt::format("To reproduce: roadtest map query {}{} < {}\n",
                                         shell_word(town_.map), town_.maps.as_given(),
                                         shell_word(saved.string())));
    return something_failed;
  }

 private:
  TownArgument town_;
  FuzzArguments fuzz_{static_cast<std::uint64_t>(BudgetFuzzOptions{}.runs)};
};

}  // namespace

Commands fuzz_budgets_command() {
  return {{"fuzz budgets",
           "Test route and walk searches under random budgets, and report the default budgets' headroom",
           "roadtest fuzz budgets town --runs 100000", std::make_shared<FuzzBudgets>()}};
}

}  // namespace roadtest::cli
