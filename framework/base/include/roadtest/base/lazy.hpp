#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <optional>

namespace roadtest {

/// A value that is initialised on first use, thread-safely. If `make` throws, every later `get` rethrows.
template <class Value>
class Lazy {
 public:
  template <class Make>
  const Value& get(const Make& make) {
    const std::scoped_lock lock(mutex_);
    if (!value_ && !failure_) {
      try {
        value_.emplace(make());
      } catch (...) {
        failure_ = std::current_exception();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<Value> value_;
  std::exception_ptr failure_;
};

/// A Lazy value for each key. Threads that ask for different keys do not wait for each other.
template <class Key, class Value>
class LazyMap {
 public:
  template <class Make>
  const Value& get(const Key& key, const Make& make) {
    return slot(key).get(make);
  }

 private:
  Lazy<Value>& slot(const Key& key) {
    const std::scoped_lock lock(mutex_);
    return slots_[key];
  }

  std::mutex mutex_;
  std::map<Key, Lazy<Value>> slots_;
};

}  // namespace roadtest
