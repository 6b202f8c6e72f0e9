// roscpp's XML-RPC server listens on every interface whatever ROS_IP says, and lets any caller
// shut the node down or give it new publishers. This replaces libc's bind() to keep it on loopback.
// The C++ nodes have it built in. Other programs get it by LD_PRELOAD=libcoplay_ros_loopback.so.
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace {

bool graph_is_local() {
  const char* host = std::getenv("ROS_HOSTNAME");  // It wins over ROS_IP, as in ROS.
  if (!host) host = std::getenv("ROS_IP");
  return host && (std::strcmp(host, "localhost") == 0 || std::strncmp(host, "127.", 4) == 0);
}

bool is_tcp(int socket) {
  int type = 0;
  socklen_t size = sizeof type;
  return getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

}  // namespace

extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  sockaddr_in local{};
  if (size >= sizeof local && address->sa_family == AF_INET) {
    std::memcpy(&local, address, sizeof local);
    // A fixed port is left alone: the robot must reach the driver's.
    if (local.sin_addr.s_addr == htonl(INADDR_ANY) && local.sin_port == 0 && is_tcp(socket) &&
        graph_is_local()) {
      local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
      return static_cast<int>(syscall(SYS_bind, socket, &local, sizeof local));
    }
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, size));
}
