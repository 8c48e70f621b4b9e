#include "roadtest/model/route.hpp"
#include "roadtest/model/walk.hpp"

namespace roadtest {

double length(const Route& route) {
  double sum = 0;
  for (std::size_t i = 1; i < route.points.size(); ++i) {
    sum += distance(route.points[i - 1].pose.position, route.points[i].pose.position);
  }
  return sum;
}

double length(const Walk& walk) {
  double sum = 0;
  for (std::size_t i = 1; i < walk.points.size(); ++i) sum += distance(walk.points[i - 1], walk.points[i]);
  return sum;
}

}  // namespace roadtest
