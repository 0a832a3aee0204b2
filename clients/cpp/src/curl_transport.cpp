#include <curl/curl.h>

#include <mutex>

#include "spawnworker/transport.hpp"

namespace spawnworker {

namespace {

constexpr int closing_noticed_within_ms = 50;

std::size_t keep(char* bytes, std::size_t, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(bytes, count);
  return count;
}

class CurlTransport final : public Transport {
 public:
  CurlTransport() { curl_global_init(CURL_GLOBAL_DEFAULT); }

  ~CurlTransport() override {
    for (CURLM* each : idle_) curl_multi_cleanup(each);
    curl_global_cleanup();
  }

  Response send(const Request& request, const std::atomic<bool>& closing) override {
    Response response;
    curl_slist* headers = curl_slist_append(nullptr, "Expect:");
    for (const std::string& each : request.headers) headers = curl_slist_append(headers, each.c_str());
    CURL* call = curl_easy_init();
    curl_easy_setopt(call, CURLOPT_URL, request.url.c_str());
    curl_easy_setopt(call, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(call, CURLOPT_HTTPHEADER, headers);
    if (!request.body.empty()) curl_easy_setopt(call, CURLOPT_POSTFIELDS, request.body.c_str());
    curl_easy_setopt(call, CURLOPT_WRITEFUNCTION, keep);
    curl_easy_setopt(call, CURLOPT_WRITEDATA, &response.body);
    curl_easy_setopt(call, CURLOPT_CONNECTTIMEOUT, 5L);
    curl_easy_setopt(call, CURLOPT_TIMEOUT, 60L);
    curl_easy_setopt(call, CURLOPT_NOSIGNAL, 1L);

    if (const CURLcode result = perform(call, closing); result == CURLE_OK) {
      long status = 0;
      curl_off_t retry_after = 0;
      curl_easy_getinfo(call, CURLINFO_RESPONSE_CODE, &status);
      curl_easy_getinfo(call, CURLINFO_RETRY_AFTER, &retry_after);
      response.status = static_cast<int>(status);
      response.retry_after = static_cast<double>(retry_after);
    } else {
      response.body = curl_easy_strerror(result);
    }
    curl_easy_cleanup(call);
    curl_slist_free_all(headers);
    return response;
  }

 private:
  // curl_easy_perform would notice `closing` only once a second.
  CURLcode perform(CURL* call, const std::atomic<bool>& closing) {
    CURLM* connection = borrow();
    curl_multi_add_handle(connection, call);
    int running = 1;
    while (curl_multi_perform(connection, &running) == CURLM_OK && running > 0 && !closing) {
      curl_multi_poll(connection, nullptr, 0, closing_noticed_within_ms, nullptr);
    }
    int unread = 0;
    const CURLMsg* end = curl_multi_info_read(connection, &unread);
    const CURLcode result = end ? end->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(connection, call);
    const std::lock_guard lock(mutex_);
    idle_.push_back(connection);
    return result;
  }

  CURLM* borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return curl_multi_init();
    CURLM* connection = idle_.back();
    idle_.pop_back();
    return connection;
  }

  std::mutex mutex_;
  std::vector<CURLM*> idle_;  // each keeps a connection open
};

}  // namespace

std::shared_ptr<Transport> curl_transport() { return std::make_shared<CurlTransport>(); }

}  // namespace spawnworker
