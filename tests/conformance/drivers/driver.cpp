// The C++ client, as a game's main loop uses it. players.py describes what it reads and prints.
#include <chrono>
#include <deque>
#include <iostream>
#include <limits>
#include <mutex>
#include <thread>

#include "spawnworker/mirror.hpp"

using namespace spawnworker;
using Clock = std::chrono::steady_clock;

int main(int, char** arguments) {
  const char* kinds[] = {"spawned",   "removed", "moved",   "updated", "given",
                         "announced", "synced",  "stopped", "failed"};
  Settings settings{arguments[1], arguments[2], arguments[3], arguments[4], std::nullopt};
  if (arguments[5]) settings.start = Json::parse(arguments[5]);
  const auto say = [](const Json& line) { std::cout << line << '\n'; };
  std::atomic<bool> over{false}, dump{false};
  Mirror mirror(settings, curl_transport());

  std::thread input([&] {
    std::cin.tie(nullptr);
    for (std::string line; std::getline(std::cin, line);) {
      Json order = Json::parse(line);
      if (order.contains("dump")) {
        dump = true;
        continue;
      }
      if (order.contains("nan")) order["body"]["facts"]["heat"] = std::numeric_limits<double>::quiet_NaN();
      mirror.post(order["path"], order["body"], [&, tag = order["tag"]](const Answer& answer) {
        say({{"tag", tag}, {"status", answer.status}, {"body", answer.body}});
      });
    }
    over = true;
  });

  std::chrono::duration<double> longest{};
  while (!over) {
    const auto started = Clock::now();
    mirror.poll([&](const Change& change) {
      const Json id = change.object.is_null() ? Json() : change.object["id"];
      say({{"change", kinds[static_cast<int>(change.kind)]}, {"id", id}});
    });
    longest = std::max<decltype(longest)>(longest, Clock::now() - started);
    if (dump.exchange(false)) say({{"objects", mirror.objects()}, {"longest_poll", longest.count()}});
    std::cout.flush();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  input.join();
}
