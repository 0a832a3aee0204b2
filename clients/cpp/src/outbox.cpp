#include "outbox.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

namespace spawnworker {

namespace {

constexpr std::size_t most_together = 100;
constexpr std::chrono::minutes renew_players_after{1};

// The library would send NaN as null, which unsets a fact.
bool is_finite(const Json& value) {
  if (value.is_structured()) return std::all_of(value.begin(), value.end(), is_finite);
  return !value.is_number_float() || std::isfinite(value.get<double>());
}

// One entry of `results`. One that cannot be read counts as an outage.
Answer outcome(const Json& results, std::size_t index) {
  if (!results.is_array() || index >= results.size()) return {503, nullptr};
  if (const Json& receipt = field(results[index], "receipt"); receipt.is_object()) return {200, receipt};
  const Json& problem = field(results[index], "problem");
  const Json& status = field(problem, "status");
  return {status.is_number_integer() ? status.get<int>() : 503, problem};
}

}  // namespace

bool Answer::won(const std::string& id) const {
  const Json& removed = field(body, "removed");
  return std::find(removed.begin(), removed.end(), id) != removed.end();
}

// Removals and positions may overtake each other in a retry. Nothing else may.
bool Outbox::Letter::may_share() const {
  return path == "reports" &&
         body.size() == body.count("removed") + body.count("positions") + body.count("by") &&
         field(body, "removed").size() + field(body, "positions").size() <= most_together;
}

void Outbox::put(std::string path, Json body, Mirror::Done done) {
  ++pending_;
  Letter letter{std::move(path), body.is_null() ? Json::object() : std::move(body), std::move(done)};
  if (!is_finite(letter.body)) return settle(std::move(letter), refusal("JSON cannot hold NaN or infinity."));
  const std::lock_guard lock(mutex_);
  letters_.push_back(std::move(letter));
  bell_.notify_one();
}

void Outbox::renew_soon() {
  const std::lock_guard lock(mutex_);
  renew_soon_ = true;
  bell_.notify_one();
}

void Outbox::wake() {
  const std::lock_guard lock(mutex_);
  bell_.notify_one();
}

bool Outbox::call_back() {
  std::unique_lock lock(mutex_);
  if (answered_.empty()) return false;
  const auto [done, answer] = std::move(answered_.front());
  answered_.pop_front();
  lock.unlock();
  --pending_;
  if (done) done(answer);
  return true;
}

void Outbox::run() {
  using Clock = std::chrono::steady_clock;
  auto renew_at = Clock::now() + renew_players_after;
  while (!wire_.closed()) {
    std::unique_lock lock(mutex_);
    bell_.wait_until(lock, renew_at, [this] { return wire_.closed() || renew_soon_ || !letters_.empty(); });
    const bool renew = std::exchange(renew_soon_, false) || Clock::now() >= renew_at;
    std::vector<Letter> taken;
    while (!letters_.empty() && taken.size() < most_together &&
           (taken.empty() || (taken.front().may_share() && letters_.front().may_share()))) {
      taken.push_back(std::move(letters_.front()));
      letters_.pop_front();
    }
    lock.unlock();

    if (renew) {
      renew_at = Clock::now() + renew_players_after;
      if (!players_.empty()) post("reports", {{"players", players_}});
    }
    if (!taken.empty() && !taken.front().may_share()) {
      Answer answer = post(taken.front().path, taken.front().body);
      settle(std::move(taken.front()), std::move(answer));
    } else {
      send_together(std::move(taken));
    }
  }
}

Answer Outbox::post(const std::string& path, const Json& body) {
  return wire_.ask("POST", wire_.instance + "/" + path, body);
}

void Outbox::send_together(std::vector<Letter> unanswered) {
  for (int tries = 0; !unanswered.empty(); ++tries) {
    if (tries > 0) wire_.pause(tries + 3);
    Json reports = Json::array();
    for (const Letter& each : unanswered) {
      reports.push_back({{"instance", instance_}, {"key", each.key}, {"report", each.body}});
    }
    const Answer whole = wire_.ask("POST", "/reports", {{"reports", std::move(reports)}});
    std::vector<Letter> again;
    for (std::size_t index = 0; index < unanswered.size(); ++index) {
      Answer own = whole.ok() ? outcome(field(whole.body, "results"), index) : whole;
      if (is_outage(own.status)) {
        again.push_back(std::move(unanswered[index]));
      } else {
        settle(std::move(unanswered[index]), std::move(own));
      }
    }
    unanswered = std::move(again);
  }
}

void Outbox::settle(Letter letter, Answer answer) {
  if (answer.ok() && letter.path == "reports") {
    for (const auto& scene : field(letter.body, "players").items()) {
      if (scene.value() == 0) {
        players_.erase(scene.key());
      } else {
        players_[scene.key()] = scene.value();
      }
    }
  }
  const std::lock_guard lock(mutex_);
  answered_.emplace_back(std::move(letter.done), std::move(answer));
}

}  // namespace spawnworker
