#include "spawnworker/mirror.hpp"

#include <thread>
#include <utility>

#include "difference.hpp"
#include "outbox.hpp"

namespace spawnworker {

namespace {

using Changed = std::function<void(const Change&)>;

Json moved(const Json& old, const Json& event) {
  if (Json whole = field(event, "object"); whole.is_object()) {
    whole["props"] = field(old, "props");
    return whole;
  }
  Json object = old;
  object.erase("slot");
  object.erase("z_range");
  for (const char* key : position_keys) {
    if (field(event, key).is_null()) {
      object.erase(key);
    } else {
      object[key] = field(event, key);
    }
  }
  return object;
}

// It passes over a kind from a newer server.
void apply_event(const Json& event, Mirror::Objects& objects, const Changed& changed) {
  static const Json none;
  static const std::unordered_map<std::string, Kind> of_no_live_object{
      {"given", Kind::given},     {"announced", Kind::announced}, {"synced", Kind::synced},
      {"stopped", Kind::stopped}, {"failed", Kind::failed}};
  const std::string kind = text(event, "kind");
  const Json& whole = field(event, "object");
  const auto old = objects.find(text(event, "id"));
  if (kind == "spawned" && whole.is_object()) {
    changed({Kind::spawned, event, objects[text(whole, "id")] = whole, none});
  } else if (const auto other = of_no_live_object.find(kind); other != of_no_live_object.end()) {
    changed({other->second, event, whole, none});
  } else if (old == objects.end()) {
    return;
  } else if (kind == "removed") {
    changed({Kind::removed, event, objects.extract(old).mapped(), none});
  } else if (kind == "moved") {
    const Json before = std::exchange(old->second, moved(old->second, event));
    changed({Kind::moved, event, old->second, before});
  } else if (kind == "updated") {
    const Json before = old->second;
    old->second["props"] = field(event, "props");
    changed({Kind::updated, event, old->second, before});
  }
}

}  // namespace

class Mirror::Parts {
 public:
  Parts(Settings settings, std::shared_ptr<Transport> transport)
      : wire(settings, std::move(transport)),
        outbox(wire, settings.instance),
        thread_([this, start = std::move(settings.start)] { run(start); }) {}

  ~Parts() {
    wire.close();
    outbox.wake();
    {
      const std::lock_guard lock(mutex_);
      delivered_.notify_one();
    }
    thread_.join();
  }

  void poll(const Changed& changed, std::size_t most) {
    static const Changed ignore = [](const Change&) {};
    for (auto left = most; left > 0 && outbox.call_back(); --left) {
    }
    // While it `has_news_`, the other thread touches neither the news nor the objects.
    for (auto left = most; left > 0 && has_news_ && !news_.empty(); --left) {
      const Json event = std::move(news_.front());
      news_.pop_front();
      apply_event(event, objects, changed ? changed : ignore);
    }
    if (has_news_ && news_.empty()) {
      const std::lock_guard lock(mutex_);
      has_news_ = false;
      delivered_.notify_one();
    }
  }

  Wire wire;
  Outbox outbox;
  Objects objects;

 private:
  void run(const std::optional<Json>& start) {
    Answer started = start ? ask("PUT", "", start->is_null() ? Json::object() : *start) : Answer{200, nullptr};
    std::thread sender([this] { outbox.run(); });
    started.ok() ? follow() : fail(std::move(started));
    sender.join();
  }

  void follow() {
    std::string cursor;
    for (bool first = true; !wire.closed(); first = false) {
      Answer answer = ask("GET", cursor.empty() ? "/objects" : "/feed?wait=25&cursor=" + escaped(cursor));
      if (answer.ok() && !cursor.empty()) {
        std::deque<Json> events;
        for (Json& each : answer.body["events"]) events.push_back(std::move(each));
        deliver(std::move(events));
      } else if (answer.ok()) {
        outbox.renew_soon();  // This may be a new instance, which knows of no players.
        catch_up(std::move(answer.body["objects"]), "missed", {{"kind", "synced"}, {"first", first}});
      } else if (answer.status == 404 && !first) {
        return catch_up(Json::array(), "stopped", {{"kind", "stopped"}});
      } else if (answer.status != 410) {
        return fail(std::move(answer));
      }
      cursor = text(answer.body, "cursor");
    }
  }

  Answer ask(const char* method, const std::string& path, const Json& body = nullptr) {
    for (int tries = 3;; ++tries) {
      Answer answer = wire.ask(method, wire.instance + path, body);
      if (answer.status < 500) return answer;
      wire.pause(tries);
    }
  }

  void fail(Answer answer) {
    answer.body["kind"] = "failed";
    deliver(std::deque<Json>(1, answer.body));
  }

  void catch_up(Json snapshot, const char* reason, Json last) {
    auto events = difference(objects, std::move(snapshot), reason);
    events.push_back(std::move(last));
    deliver(std::move(events));
  }

  // Waits for poll(). So news is bounded, and between pages the objects are safe to read.
  void deliver(std::deque<Json> events) {
    news_ = std::move(events);
    std::unique_lock lock(mutex_);
    has_news_ = !news_.empty();
    delivered_.wait(lock, [this] { return !has_news_ || wire.closed(); });
  }

  std::deque<Json> news_;
  std::atomic<bool> has_news_{false};
  std::mutex mutex_;
  std::condition_variable delivered_;
  std::thread thread_;  // last, since it uses all the rest
};

Mirror::Mirror(Settings settings, std::shared_ptr<Transport> transport)
    : parts_(std::make_unique<Parts>(std::move(settings), std::move(transport))) {}

Mirror::~Mirror() = default;

void Mirror::poll(const Changed& changed, std::size_t most) { parts_->poll(changed, most); }

void Mirror::report(Json report, Done done) { post("reports", std::move(report), std::move(done)); }

void Mirror::post(std::string path, Json body, Done done) {
  parts_->outbox.put(std::move(path), std::move(body), std::move(done));
}

const Mirror::Objects& Mirror::objects() const { return parts_->objects; }

std::string Mirror::outage() const { return parts_->wire.outage(); }

std::size_t Mirror::pending() const { return parts_->outbox.pending(); }

}  // namespace spawnworker
