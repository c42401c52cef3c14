#include "ohmcp_proxy.h"

#include <fcntl.h>
#include <utility>

#include "ohmcp_log.h"

namespace OHOS::Ohmcp {
Status OhmcpProxy::OpenSession(UniqueFd &session)
{
    MessageParcel data;
    MessageParcel reply;
    MessageOption option;
    if (!data.WriteInterfaceToken(GetDescriptor())) {
        return Status::UNAVAILABLE;
    }
    if (int error = Remote()->SendRequest(OPEN_SESSION, data, reply, option); error != ERR_NONE) {
        HILOG_ERROR(LOG_CORE, "OpenSession failed in binder: %{public}d", error);
        return Status::UNAVAILABLE;
    }
    int32_t status = 0;
    if (!reply.ReadInt32(status)) {
        return Status::UNAVAILABLE;
    }
    if (static_cast<Status>(status) != Status::OK) {
        return static_cast<Status>(status);
    }
    // Reading duplicates the descriptor, without close-on-exec. A child must not inherit the caller's identity.
    UniqueFd received(reply.ReadFileDescriptor());
    if (received.Get() < 0 || fcntl(received.Get(), F_SETFD, FD_CLOEXEC) != 0) {
        return Status::UNAVAILABLE;
    }
    session = std::move(received);
    return Status::OK;
}
} // namespace OHOS::Ohmcp
