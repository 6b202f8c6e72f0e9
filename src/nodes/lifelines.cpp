#include "nodes/lifelines.hpp"

#include <poll.h>
#include <ros/xmlrpc_manager.h>
#include <xmlrpcpp/XmlRpcSocket.h>

#include <algorithm>

#include "nodes/node.hpp"

namespace coplay {

class Lifelines::Line {
 public:
  explicit Line(const std::string& uri) {
    const auto [host, port] = split_uri(uri);
    connected_ = XmlRpc::XmlRpcSocket::connect(socket_, host, port);
  }
  Line(const Line&) = delete;
  ~Line() { XmlRpc::XmlRpcSocket::close(socket_); }

  bool intact() const {
    pollfd hang_up{socket_, POLLRDHUP, 0};
    return connected_ && poll(&hang_up, 1, 0) <= 0;
  }

 private:
  int socket_ = XmlRpc::XmlRpcSocket::socket();
  bool connected_ = false;
};

Lifelines::Lifelines()
    : thread_([this] {
        while (running_) {
          refresh();
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
      }) {}

Lifelines::~Lifelines() {
  running_ = false;
  thread_.join();
}

bool Lifelines::published(const std::string& topic) const {
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto [first, last] = by_topic_.equal_range(topic);
  return std::any_of(first, last, [](const auto& entry) { return entry.second->intact(); });
}

void Lifelines::refresh() {
  // Only a node's slave API tells its links: [id, the peer's URI, direction, transport, topic].
  auto links = ask_node(ros::XMLRPCManager::instance()->getServerURI(), "getBusInfo");
  if (!links) return;
  decltype(by_uri_) by_uri;
  decltype(by_topic_) by_topic;
  for (int i = 0; i < links->size(); ++i) {
    XmlRpc::XmlRpcValue& link = (*links)[i];
    if (std::string(link[2]) != "i" || std::string(link[3]) == "INTRAPROCESS") continue;
    const std::string uri = link[1];
    auto& line = by_uri_[uri];
    if (!line) line = std::make_shared<Line>(uri);
    by_uri.emplace(uri, line);
    by_topic.emplace(std::string(link[4]), line);
  }
  by_uri_.swap(by_uri);
  const std::lock_guard<std::mutex> lock(mutex_);
  by_topic_.swap(by_topic);
}

}  // namespace coplay
