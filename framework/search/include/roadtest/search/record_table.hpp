#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace roadtest {

/// A hash table of search records, keyed by their `node`. Its size depends on the number of discovered nodes
/// and not on the graph, and clearing it takes constant time.
template <class Record>
class RecordTable {
 public:
  static constexpr std::uint32_t none = ~0U;

  Record& operator[](std::uint32_t index) { return entries_[index].record; }
  const Record& operator[](std::uint32_t index) const { return entries_[index].record; }

  void clear() { entries_.clear(); }

  /// The index of the node's record, or `none`.
  std::uint32_t find(std::int64_t node) const {
    if (slots_.empty()) return none;
    const std::uint32_t slot = slot_for(node);
    return in_use(slot) ? slots_[slot] : none;
  }

  /// Adds a record and returns its index. The record's node must not be in the table yet.
  std::uint32_t add(const Record& record) {
    if (2 * entries_.size() >= slots_.size()) grow();
    return insert(record);
  }

 private:
  struct Entry {
    Record record;
    std::uint32_t slot = 0;
  };

  /// A slot is in use only if its entry points back at it (a sparse set), so `clear` need not erase the
  /// slots.
  bool in_use(std::uint32_t slot) const {
    return slots_[slot] < entries_.size() && entries_[slots_[slot]].slot == slot;
  }

  /// The node's slot, or the free slot for it, by Fibonacci hashing with linear probing.
  std::uint32_t slot_for(std::int64_t node) const {
    const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
    auto slot =
        static_cast<std::uint32_t>(static_cast<std::uint64_t>(node) * 0x9E3779B97F4A7C15U >> 32) & mask;
    while (in_use(slot) && entries_[slots_[slot]].record.node != node) slot = (slot + 1) & mask;
    return slot;
  }

  std::uint32_t insert(const Record& record) {
    const std::uint32_t slot = slot_for(record.node);
    slots_[slot] = static_cast<std::uint32_t>(entries_.size());
    entries_.push_back({record, slot});
    return slots_[slot];
  }

  void grow() {
    std::vector<Entry> old;
    old.swap(entries_);
    slots_.assign(std::max<std::size_t>(256, 2 * slots_.size()), none);
    entries_.reserve(slots_.size() / 2);
    for (const Entry& entry : old) insert(entry.record);
  }

  std::vector<Entry> entries_;
  /// Indices into `entries_`. The size is a power of two, and the load factor at most 0.5.
  std::vector<std::uint32_t> slots_;
};

}  // namespace roadtest
