// Who is calling, as binder and the access token service tell it. Nothing here comes from the caller's own bytes.
#ifndef OHMCP_CALLER_H
#define OHMCP_CALLER_H

#include <optional>
#include <string>

namespace OHOS::Ohmcp {
struct Caller {
    // An app's bundle name, or "native:" and a service's name. It holds nothing that JSON would escape.
    std::string bundle;
    int userId = 0;
    int appIndex = 0;
};

// The caller of the current binder request, or nothing if it may not open a session. Call it on the binder thread.
std::optional<Caller> AdmitCaller();
} // namespace OHOS::Ohmcp

#endif // OHMCP_CALLER_H
