#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vocabulary/context.hpp"
#include "vocabulary/shape.hpp"

/// The makings of a vocabulary table. A row says once what a key is called, where its value goes, what may
/// be written for it and what it means:
///
///     key("within", &Arrives::within, duration(), "From the start of the run.")
namespace roadtest::dsl {

/// One way to write a Value.
template <class Value>
struct Form {
  Shape shape;
  std::function<Value(const Node&, Context&)> read;
  std::function<std::string(const Value&)> show{};  ///< For defaults.
};

/// One key of a record that fills in a T.
template <class T>
struct Key {
  Field field;
  std::function<void(const Node&, Context&, T&)> read;

  Key required() && {
    field.required = true;
    field.initial.clear();
    return std::move(*this);
  }
  Key or_called(std::string alias) && {
    field.aliases.push_back(std::move(alias));
    return std::move(*this);
  }
  /// For a default that the member's own does not show.
  Key by_default(std::string initial) && {
    field.initial = std::move(initial);
    return std::move(*this);
  }
};

/// A key whose value `store` puts in its place.
template <class T, class Value, class Store>
Key<T> key_with(std::string name, Store store, Form<Value> form, std::string help) {
  Field field{.name = std::move(name), .help = std::move(help)};
  field.shape = std::move(form.shape);
  return {std::move(field),
          [store, read = std::move(form.read)](const Node& node, Context& context, T& target) {
            store(target, read(node, context));
          }};
}

/// A key that sets a member. Its default is the member's.
template <class T, class Member, class Value>
Key<T> key(std::string name, Member T::* member, Form<Value> form, std::string help) {
  std::string initial;
  if constexpr (std::is_same_v<Member, Value>) {
    if (form.show) initial = form.show(T{}.*member);
  }
  const auto store = [member](T& target, Value value) { target.*member = std::move(value); };
  return key_with<T>(std::move(name), store, std::move(form), std::move(help)).by_default(std::move(initial));
}

/// A table of keys. They are read in its order, whatever the file's.
template <class T>
class Keys {
 public:
  Keys(std::initializer_list<Key<T>> keys) {
    for (const Key<T>& one : keys) add(one);
  }

  void add(Key<T> one) {
    fields_.push_back(std::move(one.field));
    readers_.push_back(std::move(one.read));
  }

  /// Adds the keys of a member, as keys of this record.
  template <class Inner>
  Keys with(Inner T::* member, const Keys<Inner>& inner) && {
    for (std::size_t i = 0; i < inner.fields().size(); ++i) {
      add({inner.fields()[i],
           [member, read = inner.reader(i)](const Node& node, Context& context, T& target) {
             read(node, context, target.*member);
           }});
    }
    return std::move(*this);
  }

  const std::vector<Field>& fields() const { return fields_; }
  const auto& reader(std::size_t index) const { return readers_[index]; }
  Shape shape() const { return {.kind = Shape::Kind::record, .fields = fields_}; }

  /// Reads those of the mapping's keys that are in the table, and lets any others be.
  void fill(const Node& mapping, Context& context, T& target) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (const Entry* entry = find_entry(mapping, fields_[i])) readers_[i](entry->value, context, target);
    }
  }

  T read(const Node& mapping, Context& context, T target = {}) const {
    check_keys(mapping, fields_);
    fill(mapping, context, target);
    return target;
  }

 private:
  std::vector<Field> fields_;
  std::vector<std::function<void(const Node&, Context&, T&)>> readers_;
};

template <class T>
Form<T> record(const Keys<T>& keys, T initial = {}) {
  return {keys.shape(),
          [keys, initial](const Node& node, Context& context) { return keys.read(node, context, initial); }};
}

/// A lone value counts as a list of one.
template <class Value>
Form<std::vector<Value>> list_of(Form<Value> form) {
  return {{.kind = Shape::Kind::list, .parts = {std::move(form.shape)}},
          [read = std::move(form.read)](const Node& node, Context& context) {
            std::vector<Value> values;
            for (const Node& item : items_of(node)) values.push_back(read(item, context));
            return values;
          }};
}

/// Which of the words the node holds, in any case of letters. Refuses another.
std::size_t read_choice(const Node& node, const std::vector<std::string>& words);

template <class Value>
Form<Value> choice(const std::vector<std::pair<std::string, Value>>& options) {
  std::vector<std::string> words;
  words.reserve(options.size());
  for (const auto& option : options) words.push_back(option.first);
  return {{.kind = Shape::Kind::choice, .words = words},
          [options, words](const Node& node, Context& /*context*/) {
            return options[read_choice(node, words)].second;
          },
          [options](const Value& value) {
            for (const auto& [word, meaning] : options) {
              if (meaning == value) return word;
            }
            return std::string();
          }};
}

/// A choice among values that have a `name`.
template <class Value>
Form<Value> choice_of(std::initializer_list<Value> values) {
  std::vector<std::pair<std::string, Value>> options;
  for (const Value value : values) options.emplace_back(name(value), value);
  return choice(std::move(options));
}

/// One row of a vocabulary: an expectation, an action, an agent type or a map generator.
template <class Value>
struct Word {
  std::string name;
  std::string help;
  Form<Value> form;
};

/// Which of the names the only key of this mapping is. Refuses another, and any other node.
std::size_t read_only_key(const Node& node, const Topic& topic);

/// All the words for one thing, and the Topic that describes them.
template <class Value>
class Vocabulary {
 public:
  Vocabulary(Topic topic, std::vector<Word<Value>> words) : topic_(std::move(topic)) {
    for (Word<Value>& word : words) {
      topic_.variants.push_back({std::move(word.name), std::move(word.form.shape), std::move(word.help)});
      readers_.push_back(std::move(word.form.read));
    }
  }

  const Topic& topic() const { return topic_; }

  Value read(std::size_t word, const Node& body, Context& context) const {
    return readers_[word](body, context);
  }
  /// From `{word: body}`.
  Value read(const Node& node, Context& context) const {
    const std::size_t word = read_only_key(node, topic_);
    return read(word, node.entries.front().value, context);
  }

 private:
  Topic topic_;
  std::vector<std::function<Value(const Node&, Context&)>> readers_;
};

}  // namespace roadtest::dsl
