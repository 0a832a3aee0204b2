// A live copy of one instance, and the way to report to it. Nothing here throws.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <unordered_map>

#include "spawnworker/transport.hpp"

namespace spawnworker {

using Json = nlohmann::json;

struct Settings {
  std::string url, token, game, instance;
  std::optional<Json> start;  // if set, starts the instance with these options unless it runs
};

enum class Kind { spawned, removed, moved, updated, given, announced, synced, stopped, failed };

// Its references last only as long as the callback.
struct Change {
  Kind kind;
  const Json& event;   // the feed's own, or one made up from a snapshot
  const Json& object;  // null for announced, synced, stopped and failed
  const Json& before;  // null except for moved and updated
};

// What the server said to a report or a call.
struct Answer {
  int status = 0;
  Json body;  // the answer itself, or the problem of a refusal

  bool ok() const { return status >= 200 && status < 300; }
  // Whether this report was the one that removed the object.
  bool won(const std::string& id) const;
};

// It talks to the server on two threads of its own, through any outage. Objects change and
// callbacks run only inside poll().
class Mirror {
 public:
  using Objects = std::unordered_map<std::string, Json>;
  using Done = std::function<void(const Answer&)>;

  Mirror(Settings settings, std::shared_ptr<Transport> transport);
  ~Mirror();
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;

  // Delivers what has arrived, up to `most` changes and as many answers, and never waits.
  void poll(const std::function<void(const Change&)>& changed, std::size_t most = 1000);

  // Queues a report, spelled as in the API. Any thread may call it.
  void report(Json report, Done done = {});
  // Queues a POST to a path below the instance, such as "events", in order with reports.
  void post(std::string path, Json body, Done done = {});

  // The live objects by id, as the API spells them.
  const Objects& objects() const;
  // Why the last request must be tried again, or empty if it was answered.
  std::string outage() const;
  // The reports and calls whose answers poll() has not yet given. The destructor drops them.
  std::size_t pending() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace spawnworker
