#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vocabulary/context.hpp"
#include "vocabulary/schema.hpp"

/// Combinators for the tables that both decode scenarios and document them. One row gives a key's name, the
/// member that it sets, the decoder of its value and its help text:
///
///     key("within", &Arrives::within, duration(), "The deadline, from the start of the run.")
namespace roadtest::dsl {

template <class Signature>
class SharedFunction;

/// An immutable std::function whose copies share the callable. The tables hold hundreds of distinct lambdas,
/// and std::function instantiates about ten times as much code for each.
template <class Result, class... Arguments>
class SharedFunction<Result(Arguments...)> {
 public:
  SharedFunction() = default;

  template <class Callable>
  SharedFunction(Callable callable)
      : callable_(
            static_cast<const void*>(new Callable(std::move(callable))),
            +[](const void* stored) { delete static_cast<const Callable*>(stored); }),
        call_([](const void* stored, Arguments... arguments) -> Result {
          return (*static_cast<const Callable*>(stored))(arguments...);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(callable_.get(), arguments...); }

 private:
  std::shared_ptr<const void> callable_;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

/// Decodes a Node into a Value, and describes the Nodes that it accepts.
template <class Value>
struct Decoder {
  Schema schema;
  SharedFunction<Value(const Node&, Context&)> read;
  SharedFunction<std::string(const Value&)> show{};  ///< Formats a default value for the reference page.
};

/// A Key with the type of its record erased, so that the code for tables is compiled only once.
struct UntypedKey {
  using Reader = SharedFunction<void(const Node&, Context&, void* record)>;

  UntypedKey(std::string_view name, const Schema& schema, std::string_view help, Reader reader);

  Field field;
  Reader read;
};

/// One key of a mapping that is decoded into a record of type T.
template <class T>
struct Key : UntypedKey {
  using UntypedKey::UntypedKey;

  Key&& required() && {
    field.required = true;
    field.default_text.clear();
    return std::move(*this);
  }
  Key&& alias(const char* name) && {
    field.aliases.emplace_back(name);
    return std::move(*this);
  }
  /// Documents a default that cannot be formatted from the member's initial value.
  Key&& by_default(std::string_view text) && {
    field.default_text = text;
    return std::move(*this);
  }
};

/// A key whose Node is handed to `read(node, context, record)`.
template <class T, class Read>
Key<T> custom_key(std::string_view name, const Schema& schema, std::string_view help, Read read) {
  return {name, schema, help, [read = std::move(read)](const Node& node, Context& context, void* record) {
            read(node, context, *static_cast<T*>(record));
          }};
}

/// A key whose decoded value is handed to `store(record, value)`.
template <class T, class Value, class Store>
Key<T> key_with(std::string_view name, Store store, const Decoder<Value>& decoder, std::string_view help) {
  return {name, decoder.schema, help,
          [store, read = decoder.read](const Node& node, Context& context, void* record) {
            store(*static_cast<T*>(record), read(node, context));
          }};
}

/// A key that sets a member. The member's initial value is the key's default.
template <class T, class Member, class Value>
Key<T> key(std::string_view name, Member T::* member, const Decoder<Value>& decoder, std::string_view help) {
  Key<T> result(name, decoder.schema, help,
                [member, read = decoder.read](const Node& node, Context& context, void* record) {
                  static_cast<T*>(record)->*member = read(node, context);
                });
  if constexpr (std::is_same_v<Member, Value>) {
    if (decoder.show) result.field.default_text = decoder.show(T{}.*member);
  }
  return result;
}

/// The part of Keys that does not depend on the type of the record.
class UntypedKeys {
 public:
  const std::vector<Field>& fields() const { return fields_; }
  Schema schema() const;

 protected:
  /// Maps the address of a record to the address of one of its members.
  using Projection = SharedFunction<void*(void* record)>;

  void add_untyped(const UntypedKey& key);
  void add_projected(const UntypedKeys& inner, const Projection& member);
  void fill_untyped(const Node& mapping, Context& context, void* record) const;

 private:
  std::vector<Field> fields_;
  std::vector<UntypedKey::Reader> readers_;
};

/// The keys of a mapping that is decoded into a T. They are read in the table's order, not the file's.
template <class T>
class Keys : public UntypedKeys {
 public:
  Keys(std::initializer_list<Key<T>> keys) {
    for (const Key<T>& one : keys) add_untyped(one);
  }

  void add(const Key<T>& one) { add_untyped(one); }

  /// Appends another table's keys.
  Keys with(const Keys& more) && {
    add_projected(more, [](void* record) { return record; });
    return std::move(*this);
  }

  /// Appends the keys of a member, flattened into this record's mapping.
  template <class Inner>
  Keys with(Inner T::* member, const Keys<Inner>& inner) && {
    add_projected(inner, [member](void* record) -> void* { return &(static_cast<T*>(record)->*member); });
    return std::move(*this);
  }

  /// Decodes the mapping's keys that are in the table, and ignores any others.
  void fill(const Node& mapping, Context& context, T& target) const {
    fill_untyped(mapping, context, &target);
  }

  /// Decodes the mapping into `target`. Throws InputError for an unknown key or a missing required key.
  T read(const Node& mapping, Context& context, T target = {}) const {
    check_keys(mapping, fields());
    fill_untyped(mapping, context, &target);
    return target;
  }
};

/// Decodes a mapping into a copy of `initial`.
template <class T>
Decoder<T> record(const Keys<T>& keys, T initial = {}) {
  return {keys.schema(),
          [keys, initial](const Node& node, Context& context) { return keys.read(node, context, initial); }};
}

/// Decodes a list. A single value counts as a list of one.
template <class Value>
Decoder<std::vector<Value>> list_of(const Decoder<Value>& item_decoder) {
  return {list_schema(item_decoder.schema), [read = item_decoder.read](const Node& node, Context& context) {
            std::vector<Value> values;
            for (const Node& item : items_of(node)) values.push_back(read(item, context));
            return values;
          }};
}

/// The index of the node's text in `words`, ignoring case. Throws InputError if it is not among them.
std::size_t read_choice(const Node& node, const std::vector<std::string>& words);

template <class Value>
struct Option {
  std::string_view word;
  Value value;
};

/// Decodes one of several words into the value that the word stands for.
template <class Value>
Decoder<Value> choice(const std::vector<Option<Value>>& options) {
  Schema schema{.kind = Schema::Kind::choice};
  for (const Option<Value>& option : options) schema.words.emplace_back(option.word);
  return {schema,
          [options, words = schema.words](const Node& node, Context& /*context*/) {
            return options[read_choice(node, words)].value;
          },
          [options](const Value& value) {
            for (const Option<Value>& option : options) {
              if (option.value == value) return std::string(option.word);
            }
            return std::string();
          }};
}

/// A choice among enumerators, each written as `name(enumerator)`.
template <class Value>
Decoder<Value> choice_of(std::initializer_list<Value> values) {
  std::vector<Option<Value>> options;
  for (const Value value : values) options.push_back({name(value), value});
  return choice(options);
}

/// One entry of a Vocabulary, such as the expectation `arrives` or the action `spawn`. Its strings must be
/// string literals.
template <class Value>
struct Keyword {
  std::string_view name;
  std::string_view help;
  Decoder<Value> decoder;
};

/// For a mapping with exactly one key: the index of the variant that the key names. Throws InputError
/// otherwise.
std::size_t read_only_key(const Node& node, const SchemaDefinition& definition);

/// All the keywords of one kind, such as all actions, with the SchemaDefinition that documents them.
template <class Value>
class Vocabulary {
 public:
  Vocabulary(SchemaDefinition definition, const std::vector<Keyword<Value>>& keywords)
      : definition_(std::move(definition)) {
    for (const Keyword<Value>& keyword : keywords) {
      definition_.variants.push_back(make_field(keyword.name, keyword.decoder.schema, keyword.help));
      readers_.push_back(keyword.decoder.read);
    }
  }

  const SchemaDefinition& definition() const { return definition_; }

  /// Decodes `body` with the keyword at index `keyword`.
  Value read(std::size_t keyword, const Node& body, Context& context) const {
    return readers_[keyword](body, context);
  }
  /// Decodes `{keyword: body}`.
  Value read(const Node& node, Context& context) const {
    const std::size_t keyword = read_only_key(node, definition_);
    return read(keyword, node.entries.front().value, context);
  }

 private:
  SchemaDefinition definition_;
  std::vector<SharedFunction<Value(const Node&, Context&)>> readers_;
};

}  // namespace roadtest::dsl
