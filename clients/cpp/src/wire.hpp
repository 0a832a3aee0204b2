// Requests to one game, tried again until Spawnworker itself has answered.
#pragma once

#include <condition_variable>
#include <mutex>

#include "spawnworker/mirror.hpp"

namespace spawnworker {

// Null, or empty, where the library's own accessors would throw.
const Json& field(const Json& object, const char* key);
std::string text(const Json& object, const char* key);

std::string escaped(const std::string& name);
std::string new_key();
Answer refusal(const std::string& detail);

// Whether the same request may get another answer.
inline bool is_outage(int status) { return status == 429 || status >= 502; }

class Wire {
 public:
  Wire(const Settings& settings, std::shared_ptr<Transport> transport);

  // The status is 0 only if the wire was closed meanwhile.
  Answer ask(const std::string& method, const std::string& path, const Json& body = nullptr);
  // Longer after each try. The jitter keeps a fleet from coming back all at once.
  void pause(int tries, double at_least = 0);
  void close();

  bool closed() const { return closing_; }
  std::string outage() const;

  const std::string instance;  // its path below the game's

 private:
  const std::string game_, token_;
  const std::shared_ptr<Transport> transport_;
  std::atomic<bool> closing_{false};
  mutable std::mutex mutex_;
  std::condition_variable closed_;
  std::string outage_;
};

}  // namespace spawnworker
