#include "shrink.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "roadtest/base/text.hpp"
#include "xml.hpp"

namespace roadtest::maps {
namespace {

/// A count of bytes tried and not a time, so that the result is the same on any machine.
constexpr std::size_t most_bytes_tried = 200'000'000;

class Shrinker {
 public:
  Shrinker(std::string xml, Grain grain, const std::function<bool(const std::string&)>& fails)
      : best_(std::move(xml)), grain_(grain), fails_(fails) {}

  std::string run() {
    if (!document_.load_buffer(best_.data(), best_.size(), pugi::parse_default, pugi::encoding_utf8))
      return best_;
    for (std::string before; before != best_ && has_time();) {
      before = best_;
      drop_elements(document_.document_element());
      if (grain_ == Grain::any) simplify_attributes();
    }
    return best_;
  }

 private:
  bool has_time() const { return bytes_tried_ < most_bytes_tried; }

  bool adopt_if_it_fails() {
    std::string xml = to_text(document_);
    bytes_tried_ += xml.size();
    if (!fails_(xml)) return false;
    best_ = std::move(xml);
    return true;
  }

  /// Runs of children, from all of them down to one at a time, and then the same inside those that stay.
  void drop_elements(pugi::xml_node parent) {
    const auto count = [&] { return std::distance(parent.begin(), parent.end()); };
    for (std::ptrdiff_t run = count(); run > 0; run /= 2) {
      for (std::ptrdiff_t first = 0; first < count() && has_time();) {
        if (!try_without(parent, first, run)) first += run;
      }
    }
    if (grain_ == Grain::roads) return;
    for (const pugi::xml_node child : parent.children()) drop_elements(child);
  }

  bool try_without(pugi::xml_node parent, std::ptrdiff_t first, std::ptrdiff_t count) {
    pugi::xml_document taken;
    pugi::xml_node after = *std::next(parent.begin(), first);
    for (; after && count > 0; --count) {
      taken.append_child("taken").append_copy(after);
      parent.remove_child(std::exchange(after, after.next_sibling()));
    }
    if (adopt_if_it_fails()) return true;
    for (const pugi::xml_node holder : taken.children()) {
      after ? parent.insert_copy_before(holder.first_child(), after)
            : parent.append_copy(holder.first_child());
    }
    return false;
  }

  void simplify_attributes() {
    for (pugi::xml_node element : elements_under(document_.document_element())) {
      for (pugi::xml_attribute next = element.first_attribute(); next && has_time();) {
        const pugi::xml_attribute attribute = std::exchange(next, next.next_attribute());
        const std::string name = attribute.name();
        const std::string value = attribute.value();
        element.remove_attribute(attribute);
        if (adopt_if_it_fails()) continue;
        simplify(next ? element.insert_attribute_before(name.c_str(), next)
                      : element.append_attribute(name.c_str()),
                 value);
      }
    }
  }

  /// Leaves the attribute with the plainest number that still fails, or else with `value`.
  void simplify(pugi::xml_attribute attribute, const std::string& value) {
    if (const std::optional<double> number = parse_number(value)) {
      for (const std::string& plainer :
           {std::string("0"), fmt::format("{:.1g}", *number), fmt::format("{:.3g}", *number)}) {
        if (parse_number(plainer) == number || !parse_number(plainer)) break;
        attribute = fmt::format("{}", *parse_number(plainer)).c_str();
        if (adopt_if_it_fails()) return;
      }
    }
    attribute = value.c_str();
  }

  std::string best_;
  Grain grain_;
  const std::function<bool(const std::string&)>& fails_;
  pugi::xml_document document_;
  std::size_t bytes_tried_ = 0;
};

}  // namespace

std::string shrink_xml(const std::string& xml, Grain grain,
                       const std::function<bool(const std::string&)>& fails) {
  return Shrinker(xml, grain, fails).run();
}

}  // namespace roadtest::maps
