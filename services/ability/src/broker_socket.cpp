#include "broker_socket.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "ohmcp_log.h"

namespace OHOS::Ohmcp {
namespace {
constexpr sockaddr_un ADDRESS = {AF_UNIX, "/dev/unix/socket/ohmcp"};

// Non-blocking, so that a daemon with a full backlog cannot hold a binder thread.
UniqueFd Connect()
{
    UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connection.Get() < 0 ||
        connect(connection, reinterpret_cast<const sockaddr *>(&ADDRESS), sizeof ADDRESS) != 0) {
        HILOG_WARN(LOG_CORE, "The daemon is not accepting: errno %{public}d", errno);
        return UniqueFd();
    }
    return connection;
}

std::string IdentityFrame(const Caller &caller)
{
    return R"({"jsonrpc":"2.0","method":"ohmcp/identity","params":{"bundle":")" + caller.bundle + R"(","userId":)" +
           std::to_string(caller.userId) + R"(,"appIndex":)" + std::to_string(caller.appIndex) + "}}\n";
}
} // namespace

UniqueFd ConnectAs(const Caller &caller)
{
    UniqueFd connection = Connect();
    if (connection.Get() < 0) {
        return connection;
    }
    // The frame is far smaller than an empty socket buffer, so a short write can only be a failure.
    std::string frame = IdentityFrame(caller);
    bool sent = send(connection, frame.data(), frame.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(frame.size());
    // The caller shares this descriptor's flags, and expects an ordinary blocking socket.
    if (!sent || fcntl(connection, F_SETFL, 0) != 0) {
        HILOG_WARN(LOG_CORE, "The daemon did not take the identity: errno %{public}d", errno);
        return UniqueFd();
    }
    return connection;
}

bool IsDaemonAccepting()
{
    return Connect().Get() >= 0;
}
} // namespace OHOS::Ohmcp
