// Reports and calls that wait to be sent: in order, and never to count twice.
#pragma once

#include <deque>
#include <vector>

#include "wire.hpp"

namespace spawnworker {

class Outbox {
 public:
  Outbox(Wire& wire, std::string instance) : wire_(wire), instance_(std::move(instance)) {}

  void put(std::string path, Json body, Mirror::Done done);
  void renew_soon();
  // Makes one callback, if one is due.
  bool call_back();
  std::size_t pending() const { return pending_; }

  // Until the wire is closed, and wake() is called.
  void run();
  void wake();

 private:
  struct Letter {
    std::string path;
    Json body;
    Mirror::Done done;
    std::string key = new_key();

    bool may_share() const;
  };

  Answer post(const std::string& path, const Json& body);
  void send_together(std::vector<Letter> unanswered);
  void settle(Letter letter, Answer answer);

  Wire& wire_;
  const std::string instance_;
  Json players_ = Json::object();  // only the sending thread's
  std::atomic<std::size_t> pending_{0};

  std::mutex mutex_;  // guards the rest
  std::condition_variable bell_;
  std::deque<Letter> letters_;
  std::deque<std::pair<Mirror::Done, Answer>> answered_;
  bool renew_soon_ = false;
};

}  // namespace spawnworker
