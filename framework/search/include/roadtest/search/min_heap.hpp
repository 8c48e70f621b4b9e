#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace roadtest {

/// A binary min-heap that keeps its storage when cleared.
template <class Entry>
class MinHeap {
 public:
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  void clear() { entries_.clear(); }

  void push(const Entry& entry) {
    entries_.push_back(entry);
    std::ranges::push_heap(entries_, greater);
  }

  /// The heap must not be empty.
  Entry pop() {
    std::ranges::pop_heap(entries_, greater);
    const Entry least = entries_.back();
    entries_.pop_back();
    return least;
  }

 private:
  static constexpr auto greater = [](const Entry& a, const Entry& b) { return b < a; };

  std::vector<Entry> entries_;
};

}  // namespace roadtest
