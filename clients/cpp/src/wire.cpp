#include "wire.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

namespace spawnworker {

namespace {

constexpr double first_pause = 0.1, longest_pause = 5;
constexpr char hex_digits[] = "0123456789ABCDEF";

unsigned random_bits() {
  thread_local std::random_device source;
  return source();
}

std::string without_end(const std::string& text, const char* characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

}  // namespace

const Json& field(const Json& object, const char* key) {
  static const Json missing;
  const auto found = object.find(key);
  return found == object.end() ? missing : *found;
}

std::string text(const Json& object, const char* key) {
  const Json& value = field(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string escaped(const std::string& name) {
  std::string result;
  for (const unsigned char each : name) {
    const bool letter = (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z');
    if (letter || (each >= '0' && each <= '9') || each == '-' || each == '_' || each == '.') {
      result += static_cast<char>(each);
    } else {
      result += {'%', hex_digits[each >> 4], hex_digits[each & 15]};
    }
  }
  return result;
}

std::string new_key() {
  std::string key;
  for (int part = 0; part < 4; ++part) key += std::to_string(random_bits()) + "-";
  return key;
}

Answer refusal(const std::string& detail) {
  return {400, {{"status", 400}, {"code", "invalid"}, {"detail", detail}}};
}

Wire::Wire(const Settings& settings, std::shared_ptr<Transport> transport)
    : instance("/instances/" + escaped(settings.instance)),
      game_(without_end(settings.url, "/") + "/api/v1/games/" + escaped(settings.game)),
      token_(without_end(settings.token, " \r\n")),
      transport_(std::move(transport)) {}

Answer Wire::ask(const std::string& method, const std::string& path, const Json& body) {
  if (!transport_) return refusal("A mirror needs a transport.");
  if (game_.rfind("http://", 0) != 0 && game_.rfind("https://", 0) != 0) {
    return refusal("The url must look like http://HOST:PORT or https://HOST.");
  }
  if (token_.find_first_of("\r\n") != std::string::npos) return refusal("The token has two lines.");
  Request request{method, game_ + path, {"Authorization: Bearer " + token_}, ""};
  if (!body.is_null()) {
    request.body = body.dump(-1, ' ', false, Json::error_handler_t::replace);
    request.headers.push_back("Content-Type: application/json");
  }
  if (method == "POST") request.headers.push_back("Idempotency-Key: " + new_key());
  for (int tries = 0; !closing_; ++tries) {
    const Response response = transport_->send(request, closing_);
    Answer answer{response.status, Json::parse(response.body, nullptr, false)};
    // A proxy's 404 has no code, and does not mean that the instance has stopped.
    const bool answered = answer.status != 0 && !is_outage(answer.status) &&
                          answer.body.is_object() && (answer.ok() || answer.body.contains("code"));
    {
      const std::lock_guard lock(mutex_);
      outage_ = answered             ? ""
                : answer.status == 0 ? "No answer. " + response.body
                                     : "The server answered " + std::to_string(answer.status) + ".";
    }
    if (answered) return answer;
    pause(tries, response.retry_after);
  }
  return {};
}

void Wire::pause(int tries, double at_least) {
  const double ceiling = std::min(longest_pause, first_pause * std::pow(2, tries));
  const double seconds = std::min(at_least, 3600.0) + ceiling * (0.5 + random_bits() % 1000 / 2000.0);
  std::unique_lock lock(mutex_);
  closed_.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return closed(); });
}

void Wire::close() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  closed_.notify_all();
}

std::string Wire::outage() const {
  const std::lock_guard lock(mutex_);
  return outage_;
}

}  // namespace spawnworker
