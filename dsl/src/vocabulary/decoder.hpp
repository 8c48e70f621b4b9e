#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vocabulary/context.hpp"
#include "vocabulary/schema.hpp"

/// The makings of a vocabulary table. A row says once what a key is called, where its value goes, what may
/// be written for it and what it means:
///
///     key("within", &Arrives::within, duration(), "From the start of the run.")
namespace roadtest::dsl {

/// One way to write a Value.
template <class Value>
struct Decoder {
  Schema schema;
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
Key<T> key_with(std::string name, Store store, Decoder<Value> decoder, std::string help) {
  Field field{.name = std::move(name), .help = std::move(help)};
  field.schema = std::move(decoder.schema);
  return {std::move(field),
          [store, read = std::move(decoder.read)](const Node& node, Context& context, T& target) {
            store(target, read(node, context));
          }};
}

/// A key that sets a member. Its default is the member's.
template <class T, class Member, class Value>
Key<T> key(std::string name, Member T::* member, Decoder<Value> decoder, std::string help) {
  std::string initial;
  if constexpr (std::is_same_v<Member, Value>) {
    if (decoder.show) initial = decoder.show(T{}.*member);
  }
  const auto store = [member](T& target, Value value) { target.*member = std::move(value); };
  return key_with<T>(std::move(name), store, std::move(decoder), std::move(help))
      .by_default(std::move(initial));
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
  Schema schema() const { return {.kind = Schema::Kind::record, .fields = fields_}; }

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
Decoder<T> record(const Keys<T>& keys, T initial = {}) {
  return {keys.schema(),
          [keys, initial](const Node& node, Context& context) { return keys.read(node, context, initial); }};
}

/// A lone value counts as a list of one.
template <class Value>
Decoder<std::vector<Value>> list_of(Decoder<Value> decoder) {
  return {{.kind = Schema::Kind::list, .parts = {std::move(decoder.schema)}},
          [read = std::move(decoder.read)](const Node& node, Context& context) {
            std::vector<Value> values;
            for (const Node& item : items_of(node)) values.push_back(read(item, context));
            return values;
          }};
}

/// Which of the words the node holds, in any case of letters. Refuses another.
std::size_t read_choice(const Node& node, const std::vector<std::string>& words);

template <class Value>
Decoder<Value> choice(const std::vector<std::pair<std::string, Value>>& options) {
  std::vector<std::string> words;
  words.reserve(options.size());
  for (const auto& option : options) words.push_back(option.first);
  return {{.kind = Schema::Kind::choice, .words = words},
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
Decoder<Value> choice_of(std::initializer_list<Value> values) {
  std::vector<std::pair<std::string, Value>> options;
  for (const Value value : values) options.emplace_back(name(value), value);
  return choice(std::move(options));
}

/// One row of a vocabulary: an expectation, an action, an agent type or a map generator.
template <class Value>
struct Keyword {
  std::string name;
  std::string help;
  Decoder<Value> decoder;
};

/// Which of the names the only key of this mapping is. Refuses another, and any other node.
std::size_t read_only_key(const Node& node, const SchemaDefinition& definition);

/// All the words for one thing, and the SchemaDefinition that describes them.
template <class Value>
class Vocabulary {
 public:
  Vocabulary(SchemaDefinition definition, std::vector<Keyword<Value>> words)
      : definition_(std::move(definition)) {
    for (Keyword<Value>& word : words) {
      definition_.variants.push_back(
          {std::move(word.name), std::move(word.decoder.schema), std::move(word.help)});
      readers_.push_back(std::move(word.decoder.read));
    }
  }

  const SchemaDefinition& definition() const { return definition_; }

  Value read(std::size_t word, const Node& body, Context& context) const {
    return readers_[word](body, context);
  }
  /// From `{word: body}`.
  Value read(const Node& node, Context& context) const {
    const std::size_t word = read_only_key(node, definition_);
    return read(word, node.entries.front().value, context);
  }

 private:
  SchemaDefinition definition_;
  std::vector<std::function<Value(const Node&, Context&)>> readers_;
};

}  // namespace roadtest::dsl
