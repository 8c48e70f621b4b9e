#include "roadtest/sensors/tag.hpp"

#include <array>

#include "roadtest/base/id.hpp"

namespace roadtest {
namespace {

struct TagRow {
  Colour colour;
  PaperClass paper_class;
};

/// In the order of Tag.
constexpr std::array<TagRow, tag_count> tag_rows{{
    {{0, 0, 0}, PaperClass::unlabelled},        {{128, 64, 128}, PaperClass::road},
    {{244, 35, 232}, PaperClass::sidewalk},     {{70, 70, 70}, PaperClass::building},
    {{102, 102, 156}, PaperClass::wall},        {{190, 153, 153}, PaperClass::fence},
    {{153, 153, 153}, PaperClass::pole},        {{250, 170, 30}, PaperClass::traffic_sign},
    {{220, 220, 0}, PaperClass::traffic_sign},  {{107, 142, 35}, PaperClass::vegetation},
    {{152, 251, 152}, PaperClass::other},       {{70, 130, 180}, PaperClass::unlabelled},
    {{220, 20, 60}, PaperClass::pedestrian},    {{255, 0, 0}, PaperClass::vehicle},
    {{0, 0, 142}, PaperClass::vehicle},         {{0, 0, 70}, PaperClass::vehicle},
    {{0, 60, 100}, PaperClass::vehicle},        {{0, 80, 100}, PaperClass::vehicle},
    {{0, 0, 230}, PaperClass::vehicle},         {{119, 11, 32}, PaperClass::vehicle},
    {{110, 190, 160}, PaperClass::other},       {{170, 120, 50}, PaperClass::other},
    {{55, 90, 80}, PaperClass::other},          {{45, 60, 150}, PaperClass::other},
    {{157, 234, 50}, PaperClass::lane_marking}, {{81, 0, 81}, PaperClass::other},
    {{150, 100, 100}, PaperClass::other},       {{230, 150, 140}, PaperClass::other},
    {{180, 165, 180}, PaperClass::fence},
}};

}  // namespace

Colour colour_of(Tag tag) { return tag_rows.at(index_of(tag)).colour; }

PaperClass paper_class_of(Tag tag) { return tag_rows.at(index_of(tag)).paper_class; }

}  // namespace roadtest
