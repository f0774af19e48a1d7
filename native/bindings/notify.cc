#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>
#include <string>

#include "bindings/register.h"

namespace flawline {
namespace {

// A path that starts with @ is in the abstract namespace. Never blocks.
void SendDatagram(const Napi::CallbackInfo& info) {
  const std::string path = info[0].As<Napi::String>(), message = info[1].As<Napi::String>();
  sockaddr_un address{AF_UNIX, {}};
  if (path.size() >= sizeof address.sun_path)
    throw Napi::RangeError::New(info.Env(), "the socket's path is too long");
  path.copy(address.sun_path, path.size());
  if (address.sun_path[0] == '@') address.sun_path[0] = 0;
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool sent = descriptor >= 0 && sendto(descriptor, message.data(), message.size(), MSG_NOSIGNAL,
                                              reinterpret_cast<const sockaddr*>(&address),
                                              offsetof(sockaddr_un, sun_path) + path.size()) >= 0;
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!sent) throw Napi::Error::New(info.Env(), std::strerror(error));
}

}  // namespace

void RegisterNotify(Napi::Env env, Napi::Object exports) {
  exports["sendDatagram"] = Napi::Function::New(env, SendDatagram);
}

}  // namespace flawline
