#include "roadtest/sensors/tag.hpp"

#include <array>

#include "roadtest/base/id.hpp"

namespace roadtest {
namespace {

/// In the order of Tag.
constexpr std::array<Colour, tag_count> tag_colours{
    {{0, 0, 0},       {128, 64, 128}, {244, 35, 232},  {70, 70, 70},    {102, 102, 156}, {190, 153, 153},
     {153, 153, 153}, {250, 170, 30}, {220, 220, 0},   {107, 142, 35},  {152, 251, 152}, {70, 130, 180},
     {220, 20, 60},   {255, 0, 0},    {0, 0, 142},     {0, 0, 70},      {0, 60, 100},    {0, 80, 100},
     {0, 0, 230},     {119, 11, 32},  {110, 190, 160}, {170, 120, 50},  {55, 90, 80},    {45, 60, 150},
     {157, 234, 50},  {81, 0, 81},    {150, 100, 100}, {230, 150, 140}, {180, 165, 180}}};

}  // namespace

Colour colour_of(Tag tag) { return tag_colours.at(index_of(tag)); }

}  // namespace roadtest
