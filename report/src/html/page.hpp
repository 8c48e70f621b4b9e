#pragma once

#include <string_view>

namespace roadtest::html {

/// The HTML before and after the report's data. The build joins the files of page/ into this document.
std::string_view page_start();
std::string_view page_end();

}  // namespace roadtest::html
