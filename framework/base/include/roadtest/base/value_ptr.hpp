#pragma once

#include <memory>
#include <utility>

namespace roadtest {

/// An owning pointer that copies its object when it is copied, like C++26's `std::indirect` and
/// `std::polymorphic`. It calls the object's `clone()` if there is one, and else its copy constructor.
/// For a private implementation, default the owner's special members where `T` is complete.
template <class T>
class ValuePtr {
 public:
  ValuePtr() = default;
  template <class Derived>
  ValuePtr(std::unique_ptr<Derived> object) : object_(std::move(object)) {}
  ValuePtr(const ValuePtr& other) : object_(other.object_ ? copy_of(*other.object_) : nullptr) {}
  ValuePtr(ValuePtr&&) noexcept = default;
  ValuePtr& operator=(const ValuePtr& other) {
    if (this != &other) *this = ValuePtr(other);
    return *this;
  }
  ValuePtr& operator=(ValuePtr&&) noexcept = default;
  ~ValuePtr() = default;

  explicit operator bool() const { return object_ != nullptr; }
  T* get() { return object_.get(); }
  const T* get() const { return object_.get(); }
  T& operator*() { return *object_; }
  const T& operator*() const { return *object_; }
  T* operator->() { return get(); }
  const T* operator->() const { return get(); }

 private:
  static std::unique_ptr<T> copy_of(const T& object) {
    if constexpr (requires { object.clone(); }) {
      return object.clone();
    } else {
      return std::make_unique<T>(object);
    }
  }

  std::unique_ptr<T> object_;
};

}  // namespace roadtest
