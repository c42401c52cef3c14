// The daemon's socket, which only the ability may open. The daemon believes the first frame of a connection and no
// other, so that frame is written whole before the descriptor leaves this process.
#ifndef OHMCP_BROKER_SOCKET_H
#define OHMCP_BROKER_SOCKET_H

#include "caller.h"
#include "unique_fd.h"

namespace OHOS::Ohmcp {
// A connection on which the daemon has been told who `caller` is, or an invalid descriptor if it is not accepting.
UniqueFd ConnectAs(const Caller &caller);

bool IsDaemonAccepting();
} // namespace OHOS::Ohmcp

#endif // OHMCP_BROKER_SOCKET_H
