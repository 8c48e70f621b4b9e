#pragma once

#include <string_view>

namespace roadtest::html {

/// The files of page/ as one document, which the build makes. The data goes between the two.
std::string_view page_start();
std::string_view page_end();

}  // namespace roadtest::html
