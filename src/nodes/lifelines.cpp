#include "nodes/lifelines.hpp"

#include <poll.h>
#include <ros/network.h>
#include <ros/xmlrpc_manager.h>
#include <xmlrpcpp/XmlRpcSocket.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>

#include "motion/settings.hpp"
#include "nodes/node.hpp"

namespace coplay {

namespace {

/// rospy hangs up on a connection that has been idle for 60 s, so each is replaced well before.
constexpr std::chrono::seconds kLineLifetime{15};

/// Whether a local process has been killed, or is exiting. See /proc/pid/stat in proc(5).
bool is_dying(int pid) {
  constexpr unsigned long kExitingFlag = 0x4;
  constexpr int kFlagsField = 9;
  constexpr int kPendingSignalsField = 31;
  std::ifstream file(format("/proc/%d/task/%d/stat", pid, pid));
  std::string line;
  if (!std::getline(file, line) || line.find(')') == std::string::npos) return false;
  std::istringstream fields(line.substr(line.rfind(')') + 1));  // The name may hold spaces.
  std::string field;
  for (int number = 3; fields >> field; ++number) {
    if (number == kFlagsField && (std::stoul(field) & kExitingFlag)) return true;
    if (number == kPendingSignalsField) return std::stoul(field) & (1UL << (SIGKILL - 1));
  }
  return false;
}

}  // namespace

class Lifelines::Line {
 public:
  Line(const std::string& uri, int known_pid)
      : local_pid_(std::make_shared<std::atomic<int>>(known_pid)) {
    const auto [host, port] = split_uri(uri);
    connected_ = XmlRpc::XmlRpcSocket::connect(socket_, host, port);
    if (!connected_ || known_pid != 0 || host != ros::network::getHost()) return;
    // On a thread of its own, as a frozen peer never answers.
    std::thread([uri, local_pid = local_pid_] {
      auto pid = ask_node(uri, "getPid");
      if (pid && pid->getType() == XmlRpc::XmlRpcValue::TypeInt) *local_pid = int(*pid);
    }).detach();
  }
  Line(const Line&) = delete;
  ~Line() { XmlRpc::XmlRpcSocket::close(socket_); }

  int local_pid() const { return *local_pid_; }
  bool old() const { return std::chrono::steady_clock::now() - made_ > kLineLifetime; }

  bool intact() const {
    pollfd hang_up{socket_, POLLRDHUP, 0};
    if (!connected_ || poll(&hang_up, 1, 0) > 0) return false;
    // The kernel frees a process's memory before its sockets: 40 ms for one that holds torch.
    return *local_pid_ == 0 || !is_dying(*local_pid_);
  }

 private:
  int socket_ = XmlRpc::XmlRpcSocket::socket();
  bool connected_ = false;
  std::shared_ptr<std::atomic<int>> local_pid_;
  std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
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
    if (!line) line = std::make_shared<Line>(uri, 0);
    if (line->old() && line->intact()) line = std::make_shared<Line>(uri, line->local_pid());
    by_uri.emplace(uri, line);
    by_topic.emplace(std::string(link[4]), line);
  }
  by_uri_.swap(by_uri);
  const std::lock_guard<std::mutex> lock(mutex_);
  by_topic_.swap(by_topic);
}

}  // namespace coplay
