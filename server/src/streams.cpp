#include "streams.hpp"

#include <algorithm>

namespace roadtest::server {

StreamId Streams::open() { return streams_.emplace(StreamId{++last_id_}, Stream{}).first->first; }

void Streams::close(StreamId stream) {
  if (const auto closed = streams_.extract(stream))
    former_subscribers_.insert(closed.mapped().subscribers.begin(), closed.mapped().subscribers.end());
}

void Streams::expect_subscriber(StreamId stream, ClientId client) {
  Stream& wanted = streams_.at(stream);
  std::erase_if(wanted.expected, [&](const Expected& one) { return one.client == client; });
  wanted.expected.push_back({client, std::chrono::steady_clock::now()});
  wanted.clients.insert(client);
}

void Streams::subscribe(StreamId stream, Subscriber& subscriber) {
  const auto found = streams_.find(stream);
  if (found == streams_.end()) return;
  auto& [subscribers, expected, clients] = found->second;
  subscribers.push_back(&subscriber);
  if (expected.empty()) return;
  for (Message& message : expected.front().messages) subscriber.send(std::move(message));
  expected.pop_front();
}

void Streams::unsubscribe(StreamId stream, Subscriber& subscriber) {
  former_subscribers_.erase(&subscriber);
  if (const auto found = streams_.find(stream); found != streams_.end())
    std::erase(found->second.subscribers, &subscriber);
}

void Streams::forget(ClientId client) {
  for (auto& [id, stream] : streams_) {
    stream.clients.erase(client);
    std::erase_if(stream.expected, [&](const Expected& one) { return one.client == client; });
  }
}

bool Streams::has_listener(StreamId stream) const {
  const Stream& found = streams_.at(stream);
  return !found.subscribers.empty() || !found.expected.empty();
}

void Streams::publish(StreamId stream, const Message& message) {
  Stream& found = streams_.at(stream);
  for (Subscriber* subscriber : found.subscribers) subscriber->send(message);
  for (Expected& one : found.expected) {
    one.messages.push_back(message);
    one.bytes += message->size();
  }
}

std::size_t Streams::backlog_of(ClientId client) const {
  std::size_t total = 0;
  for (const auto& [id, stream] : streams_) {
    if (!stream.clients.contains(client)) continue;
    const auto own = std::ranges::find(stream.expected, client, &Expected::client);
    if (own != stream.expected.end()) {
      total += own->bytes;
    } else if (!stream.subscribers.empty()) {
      total += std::ranges::min(stream.subscribers, {}, &Subscriber::backlog)->backlog();
    }
  }
  return total;
}

std::size_t Streams::drop_laggards() {
  constexpr std::chrono::seconds longest_wait{5};
  constexpr std::size_t largest_backlog = 256U << 20U;
  constexpr std::size_t largest_total = 1U << 30U;
  const auto now = std::chrono::steady_clock::now();
  std::size_t total = 0;
  std::vector<Subscriber*> behind;
  const auto count = [&](Subscriber* subscriber) {
    total += subscriber->backlog();
    if (subscriber->backlog() > 0) behind.push_back(subscriber);
  };
  for (auto& [id, stream] : streams_) {
    std::erase_if(stream.expected, [&](const Expected& one) {
      total += one.bytes;
      return now - one.since > longest_wait || one.bytes > largest_backlog || total > largest_total;
    });
    std::ranges::for_each(stream.subscribers, count);
  }
  std::ranges::for_each(former_subscribers_, count);
  std::ranges::sort(behind, std::greater{}, &Subscriber::backlog);
  std::size_t dropped = 0;
  for (Subscriber* subscriber : behind) {
    if (total <= largest_total && subscriber->backlog() <= largest_backlog) break;
    total -= subscriber->backlog();
    subscriber->disconnect();
    ++dropped;
  }
  return dropped;
}

}  // namespace roadtest::server
