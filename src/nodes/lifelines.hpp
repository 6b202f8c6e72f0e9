#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace coplay {

/// Knows at once when the process behind a subscribed topic dies.
///
/// roscpp hides that: it goes on counting a killed publisher while it tries to reconnect. So this
/// keeps an idle connection to each publisher's XML-RPC port, which the kernel closes with the
/// process. A local one is watched in /proc as well. This needs no master and no help from the
/// publisher, so it covers the driver and the stock teleop node too.
class Lifelines {
 public:
  Lifelines();
  ~Lifelines();

  /// Whether another live process publishes the topic. A new one counts within about 100 ms.
  bool published(const std::string& topic) const;

 private:
  class Line;

  void refresh();

  std::map<std::string, std::shared_ptr<Line>> by_uri_;
  mutable std::mutex mutex_;
  std::multimap<std::string, std::shared_ptr<Line>> by_topic_;
  std::atomic<bool> running_{true};
  std::thread thread_;
};

}  // namespace coplay
