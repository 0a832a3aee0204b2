// The events that lead from the objects that a mirror holds to those of a snapshot.
#pragma once

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "wire.hpp"

namespace spawnworker {

inline constexpr const char* position_keys[] = {"scene", "place", "at", "parent"};

inline std::size_t depth_of(const Json& object, const Mirror::Objects& held) {
  std::size_t depth = 0;
  auto outer = held.find(text(object, "parent"));
  for (; outer != held.end() && depth < held.size(); ++depth) {
    outer = held.find(text(outer->second, "parent"));
  }
  return depth;
}

// Parents appear before their contents, and go after them.
inline std::deque<Json> difference(const Mirror::Objects& held, Json snapshot, const char* reason) {
  std::deque<Json> events;
  const auto remove = [&](const std::string& id) {
    events.push_back({{"kind", "removed"}, {"id", id}, {"reason", reason}});
  };
  std::unordered_set<std::string> fresh;
  for (Json& object : snapshot) {
    const std::string& id = *fresh.insert(text(object, "id")).first;
    auto old = held.find(id);
    const auto differs = [&](const char* key) { return field(old->second, key) != field(object, key); };
    // A game may use an id of its own again, in a new instance.
    if (old != held.end() && (differs("type") || differs("spawned_at"))) {
      remove(id);
      old = held.end();
    }
    if (old == held.end()) {
      events.push_back({{"kind", "spawned"}, {"object", std::move(object)}});
      continue;
    }
    if (std::any_of(std::begin(position_keys), std::end(position_keys), differs)) {
      events.push_back({{"kind", "moved"}, {"id", id}, {"object", object}});
    }
    if (differs("props")) events.push_back({{"kind", "updated"}, {"id", id}, {"props", field(object, "props")}});
  }
  std::vector<std::pair<std::size_t, std::string>> gone;
  for (const auto& [id, object] : held) {
    if (fresh.count(id) == 0) gone.emplace_back(depth_of(object, held), id);
  }
  std::sort(gone.rbegin(), gone.rend());
  for (const auto& each : gone) remove(each.second);
  return events;
}

}  // namespace spawnworker
