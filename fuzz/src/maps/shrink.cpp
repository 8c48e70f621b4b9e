#include "shrink.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "roadtest/base/text.hpp"
#include "xml.hpp"

namespace roadtest::maps {
namespace {

/// The shrinker's work limit. It counts bytes of XML, not time, so the result is the same on any machine.
constexpr std::size_t max_bytes_tried = 200'000'000;

class Shrinker {
 public:
  Shrinker(std::string xml, ShrinkLevel level, const std::function<bool(const std::string&)>& fails)
      : best_(std::move(xml)), level_(level), fails_(fails) {}

  std::string run() {
    if (!document_.load_buffer(best_.data(), best_.size(), pugi::parse_default, pugi::encoding_utf8))
      return best_;
    for (std::string before; before != best_ && has_budget();) {
      before = best_;
      drop_elements(document_.document_element());
      if (level_ == ShrinkLevel::any) simplify_attributes();
    }
    return best_;
  }

 private:
  bool has_budget() const { return bytes_tried_ < max_bytes_tried; }

  bool adopt_if_it_fails() {
    std::string xml = to_text(document_);
    bytes_tried_ += xml.size();
    if (!fails_(xml)) return false;
    best_ = std::move(xml);
    return true;
  }

  /// Delta debugging: tries to remove chunks of child elements, halving the chunk size down to one, then
  /// recurses into the remaining children.
  void drop_elements(pugi::xml_node parent) {
    const auto count = [&] { return std::distance(parent.begin(), parent.end()); };
    for (std::ptrdiff_t run = count(); run > 0; run /= 2) {
      for (std::ptrdiff_t first = 0; first < count() && has_budget();) {
        if (!try_without(parent, first, run)) first += run;
      }
    }
    if (level_ == ShrinkLevel::roads) return;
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
      for (pugi::xml_attribute next = element.first_attribute(); next && has_budget();) {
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

  /// Sets the attribute to the roundest number with which the map still fails, or else restores `value`.
  void simplify(pugi::xml_attribute attribute, const std::string& value) {
    if (const std::optional<double> number = parse_number(value)) {
      for (const std::string& rounded :
           {std::string("0"), fmt::format("{:.1g}", *number), fmt::format("{:.3g}", *number)}) {
        if (parse_number(rounded) == number || !parse_number(rounded)) break;
        attribute = fmt::format("{}", *parse_number(rounded)).c_str();
        if (adopt_if_it_fails()) return;
      }
    }
    attribute = value.c_str();
  }

  std::string best_;
  ShrinkLevel level_;
  const std::function<bool(const std::string&)>& fails_;
  pugi::xml_document document_;
  std::size_t bytes_tried_ = 0;
};

}  // namespace

std::string shrink_xml(const std::string& xml, ShrinkLevel level,
                       const std::function<bool(const std::string&)>& fails) {
  return Shrinker(xml, level, fails).run();
}

}  // namespace roadtest::maps
