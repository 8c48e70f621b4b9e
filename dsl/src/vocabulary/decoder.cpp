#include "vocabulary/decoder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roadtest/base/text.hpp"

namespace roadtest::dsl {

UntypedKey::UntypedKey(std::string_view name, const Schema& schema, std::string_view help, Reader reader)
    : field(make_field(name, schema, help)), read(std::move(reader)) {}

Schema UntypedKeys::schema() const { return {.kind = Schema::Kind::record, .fields = fields_}; }

void UntypedKeys::add_untyped(const UntypedKey& key) {
  fields_.push_back(key.field);
  readers_.push_back(key.read);
}

void UntypedKeys::add_projected(const UntypedKeys& inner, const Projection& member) {
  fields_.insert(fields_.end(), inner.fields_.begin(), inner.fields_.end());
  for (const UntypedKey::Reader& read : inner.readers_) {
    readers_.emplace_back([read, member](const Node& node, Context& context, void* record) {
      read(node, context, member(record));
    });
  }
}

void UntypedKeys::fill_untyped(const Node& mapping, Context& context, void* record) const {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (const Entry* entry = find_entry(mapping, fields_[i])) readers_[i](entry->value, context, record);
  }
}

std::size_t read_choice(const Node& node, const std::vector<std::string>& words) {
  const std::string word = lower_case(trimmed(node.text));
  const auto found = std::ranges::find(words, word, lower_case);
  if (found != words.end()) return found - words.begin();
  if (!node.is(Node::Kind::scalar))
    node.refuse(fmt::format("expected {}, but found {}", listed(words), describe(node)));
  node.refuse(fmt::format("unknown value {}{}", describe(node), suggestion(word, words)));
}

std::size_t read_only_key(const Node& node, const SchemaDefinition& definition) {
  if (node.is(Node::Kind::scalar) && std::ranges::count(definition.variants, node.text, &Field::name) > 0) {
    node.refuse(fmt::format(R"("{0}" needs a value, as in "{0}: ...")", node.text));
  }
  if (node.entries.empty()) {
    node.refuse(fmt::format("expected one {}, such as \"{}: ...\", but found {}", definition.name,
                            definition.variants.front().name, describe(node)));
  }
  const Entry& entry = node.entries.front();
  if (node.entries.size() > 1) {
    node.entries[1].origin.refuse(fmt::format(
        R"("{}" is at the same level as "{}"; indent it under that key, or give each {} a list item of its own)",
        node.entries[1].key, entry.key, definition.name));
  }
  const auto found = std::ranges::find(definition.variants, entry.key, &Field::name);
  if (found != definition.variants.end()) return found - definition.variants.begin();
  std::vector<std::string> known;
  std::ranges::transform(definition.variants, std::back_inserter(known), &Field::name);
  entry.origin.refuse(
      fmt::format("unknown {} \"{:.60}\"{}", definition.name, entry.key, suggestion(entry.key, known)));
}

}  // namespace roadtest::dsl
