// How requests reach the server. An engine can put its own HTTP module behind this.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace spawnworker {

struct Request {
  std::string method;
  std::string url;
  std::vector<std::string> headers;  // each "Name: value"
  std::string body;
};

struct Response {
  int status = 0;    // 0 if no whole answer came
  std::string body;  // or else, why none came
  double retry_after = 0;
};

class Transport {
 public:
  virtual ~Transport() = default;

  // Blocks until the answer, for at most 60 seconds, and follows no redirect. It returns soon after
  // `closing` is set. Two threads of each mirror call it, perhaps at once. It must not throw.
  virtual Response send(const Request& request, const std::atomic<bool>& closing) = 0;
};

// On libcurl, unless SPAWNWORKER_CURL is off. Mirrors may share one.
std::shared_ptr<Transport> curl_transport();

}  // namespace spawnworker
