#include "nodes/node.hpp"

#include <ros/network.h>
#include <ros/xmlrpc_manager.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>
#include <sstream>

namespace coplay {
namespace {

constexpr int kRealTimePriority = 20;       // Below the driver, which takes the highest.
constexpr std::uint64_t kTurnNs = 500'000;  // Holds a whole tick, and is under Linux's default.

std::atomic<bool> stop_requested{false};

/// Any user may ask for short turns on the processor. From Linux 6.12, a thread that wakes with a
/// shorter turn than the running one's does not wait for that to end. Older kernels ignore it.
void ask_for_short_turns() {
  struct {  // sched_setattr(2)'s struct sched_attr, which glibc declares only from 2.41.
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime_ns, deadline_ns, period_ns;
  } attributes{};
  attributes.size = sizeof attributes;
  attributes.policy = SCHED_OTHER;
  attributes.nice = getpriority(PRIO_PROCESS, 0);
  attributes.runtime_ns = kTurnNs;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool ask_master(const std::string& method, const std::string& argument,
                XmlRpc::XmlRpcValue& answer) {
  XmlRpc::XmlRpcValue request;
  XmlRpc::XmlRpcValue response;
  request[0] = ros::this_node::getName();
  if (!argument.empty()) request[1] = argument;
  return ros::master::execute(method, request, response, answer, /*wait_for_master=*/true);
}

/// The master goes on listing a node that was killed, so ask the node itself.
bool is_alive(const std::string& node) {
  XmlRpc::XmlRpcValue uri;
  return ask_master("lookupNode", node, uri) && ask_node(uri, "getPid");
}

void refuse_rivals(const std::string& exclusive_topic) {
  if (is_alive(ros::this_node::getName())) {
    throw std::runtime_error("a node of this name is already running");
  }
  XmlRpc::XmlRpcValue state;
  if (exclusive_topic.empty() || !ask_master("getSystemState", "", state)) return;
  XmlRpc::XmlRpcValue& topics = state[0];
  for (int t = 0; t < topics.size(); ++t) {
    if (std::string(topics[t][0]) != exclusive_topic) continue;
    for (int n = 0; n < topics[t][1].size(); ++n) {
      const std::string node = topics[t][1][n];
      if (is_alive(node)) throw std::runtime_error(node + " already publishes " + exclusive_topic);
    }
  }
}

void defer_shutdown() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int) { stop_requested = true; });
  }
  const auto& manager = ros::XMLRPCManager::instance();
  manager->unbind("shutdown");
  manager->bind("shutdown", [](XmlRpc::XmlRpcValue&, XmlRpc::XmlRpcValue& result) {
    stop_requested = true;
    result = ros::xmlrpc::responseInt(1, "", 0);
  });
}

}  // namespace

int run_node(int argc, char** argv, const std::string& name, const std::function<void()>& body,
             const std::string& exclusive_topic) {
  ros::init(argc, argv, name.substr(1), ros::init_options::NoSigintHandler);
  try {
    refuse_rivals(exclusive_topic);
    // Before ROS starts its threads, so that they inherit it: they carry the messages.
    const sched_param priority{kRealTimePriority};
    const bool real_time = sched_setscheduler(0, SCHED_FIFO, &priority) == 0;
    if (!real_time) ask_for_short_turns();
    ros::start();
    defer_shutdown();
    // Only a node's first log line asks the master for a parameter. Get that over with here.
    ROS_INFO("%s runs %s real-time priority", name.c_str(), real_time ? "with" : "without");
    body();
  } catch (const std::exception& error) {
    std::cerr << ros::this_node::getName() << " cannot run: " << error.what() << std::endl;
    ros::shutdown();
    return 1;
  }
  ros::shutdown();
  return 0;
}

bool keep_running() { return !stop_requested && ros::ok(); }

std::pair<std::string, int> split_uri(const std::string& uri) {
  std::string host;
  std::uint32_t port = 0;
  ros::network::splitURI(uri, host, port);
  return {host, port};
}

std::optional<XmlRpc::XmlRpcValue> ask_node(const std::string& uri, const char* method) {
  const auto [host, port] = split_uri(uri);
  XmlRpc::XmlRpcValue request;
  XmlRpc::XmlRpcValue response;
  request[0] = ros::this_node::getName();
  XmlRpc::XmlRpcClient client(host.c_str(), port, "/");
  if (!client.execute(method, request, response) || client.isFault() ||
      response.getType() != XmlRpc::XmlRpcValue::TypeArray) {
    return std::nullopt;
  }
  return response[2];
}

double parameter(const std::string& name) {
  const bool from_study = name.rfind("arm/", 0) == 0;
  const std::string key = ros::names::resolve((from_study ? "coplay/" : "motion/") + name);
  double value = NAN;
  std::string text;
  // YAML 1.1 takes a calibration file's 1e-05 for text, as it has no dot.
  if (!ros::param::get(key, value) && ros::param::get(key, text)) {
    std::istringstream stream(text);
    if (!(stream >> value) || !stream.eof()) value = NAN;
  }
  if (!std::isfinite(value)) {
    throw std::invalid_argument("the parameter " + key + " is missing or is not a number");
  }
  return value;
}

}  // namespace coplay
