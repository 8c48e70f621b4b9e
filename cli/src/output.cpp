#include "output.hpp"

#include "roadtest/base/files.hpp"

namespace roadtest::cli {

void Output::check() const {
  std::error_code ignored;
  // A named pipe is not tried: closing it would send end-of-file to its reader.
  if (wanted() && !is_standard() && !std::filesystem::is_fifo(path, ignored)) const OutputFile trial(path);
}

void Output::write(const Console& console, const std::function<void(std::ostream&)>& writer) const {
  if (is_standard()) {
    writer(console.out);
  } else if (wanted()) {
    OutputFile file(path);
    writer(file.stream());
    file.commit();
  }
}

}  // namespace roadtest::cli
