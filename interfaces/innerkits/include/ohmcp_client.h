// The InnerKit: how native code opens a session with ohmcp.
#ifndef OHMCP_CLIENT_H
#define OHMCP_CLIENT_H

#include <cstdint>

#include "unique_fd.h"

namespace OHOS::Ohmcp {
// The values are the codes of the Kit's BusinessError.
enum class Status : int32_t {
    OK = 0,
    PERMISSION_DENIED = 201,
    // The ability or the daemon is starting, restarting or stopped. Try again later.
    UNAVAILABLE = 7000001,
};

// Sets `session` to a connected stream socket that carries MCP as newline-delimited JSON-RPC, under the identity
// of the calling process. End of file on it means that the daemon stopped.
// Needs ohos.permission.ACCESS_OHMCP. Blocks for one binder call, so keep it off a UI thread.
Status OpenSession(UniqueFd &session);
} // namespace OHOS::Ohmcp

#endif // OHMCP_CLIENT_H
