#include "nodes/lifelines.hpp"

#include <poll.h>
#include <ros/network.h>
#include <ros/xmlrpc_manager.h>
#include <sys/socket.h>
#include <xmlrpcpp/XmlRpcSocket.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>

#include "motion/settings.hpp"
#include "nodes/node.hpp"

namespace coplay {

namespace {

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
  explicit Line(const std::string& uri) {
    const auto [host, port] = split_uri(uri);
    dead_ = !XmlRpc::XmlRpcSocket::connect(socket_, host, port) ||
            getpeername(socket_, address(), &address_size_) != 0;
    if (dead_ || host != ros::network::getHost()) return;
    // On a thread of its own, as a frozen peer never answers.
    std::thread([uri, local_pid = local_pid_] {
      auto pid = ask_node(uri, "getPid");
      if (pid && pid->getType() == XmlRpc::XmlRpcValue::TypeInt) *local_pid = int(*pid);
    }).detach();
  }
  Line(const Line&) = delete;
  ~Line() { XmlRpc::XmlRpcSocket::close(socket_); }

  /// Never blocks.
  bool intact() {
    // A live server may hang up on an idle caller, as rospy's does after 60 s. Only a dead one
    // refuses the next call, which on this machine is known at once.
    for (int look = 0; look < 2 && !dead_ && hung_up(); ++look) dead_ = refused() || !redial();
    // The kernel frees a process's memory before its sockets: 40 ms for one that holds torch.
    return !dead_ && (*local_pid_ == 0 || !is_dying(*local_pid_));
  }

 private:
  bool hung_up() const {
    pollfd hang_up{socket_, POLLRDHUP, 0};
    return poll(&hang_up, 1, 0) > 0;
  }

  bool refused() const {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket_, SOL_SOCKET, SO_ERROR, &error, &size);
    return error != 0 && error != ECONNRESET && error != EPIPE;
  }

  bool redial() {
    XmlRpc::XmlRpcSocket::close(socket_);
    socket_ = socket(address_.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    return connect(socket_, address(), address_size_) == 0 || errno == EINPROGRESS;
  }

  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  int socket_ = XmlRpc::XmlRpcSocket::socket();
  sockaddr_storage address_{};
  socklen_t address_size_ = sizeof address_;
  bool dead_ = false;  // For good, so that another program on the same port cannot pass for it.
  std::shared_ptr<std::atomic<int>> local_pid_ = std::make_shared<std::atomic<int>>(0);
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
