#pragma once

#include <memory>
#include <typeindex>

#include "roadtest/base/lazy.hpp"
#include "roadtest/map/map.hpp"

namespace roadtest {

struct RouteGraph;
class NavMesh;

/// A map and the immutable data derived from it. Returned references are valid for the view's lifetime.
class TownView {
 public:
  virtual ~TownView() = default;

  /// Throws InputError when there is no map, as for a trace whose map was not found.
  virtual const Map& map() const = 0;
  /// `resolution` is the distance between samples, in metres.
  virtual const RouteGraph& route_graph(double resolution) const = 0;
  virtual const NavMesh& mesh() const = 0;

  /// Data that depends only on the map. `Data(map())` is built at the first call, and then shared by every
  /// run and thread.
  template <class Data>
  const Data& derived() const {
    const auto build = [this] { return std::make_shared<const Data>(map()); };
    return *static_cast<const Data*>(derived_->get(typeid(Data), build).get());
  }

 private:
  using Cache = LazyMap<std::type_index, std::shared_ptr<const void>>;

  std::shared_ptr<Cache> derived_ = std::make_shared<Cache>();  ///< Shared by copies of the view.
};

}  // namespace roadtest
