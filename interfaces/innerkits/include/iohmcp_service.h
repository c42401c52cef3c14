// The binder interface. It has one method, because messages bypass binder once a session is open.
#ifndef IOHMCP_SERVICE_H
#define IOHMCP_SERVICE_H

#include "iremote_broker.h"
#include "ohmcp_client.h"

namespace OHOS::Ohmcp {
constexpr int32_t OHMCP_SERVICE_ID = 70000;

class IOhmcpService : public IRemoteBroker {
public:
    DECLARE_INTERFACE_DESCRIPTOR(u"OHOS.Ohmcp.IOhmcpService");

    enum Code : uint32_t {
        // Request: the interface token. Reply: a Status, then the descriptor if that is OK.
        OPEN_SESSION = 1,
    };

    virtual Status OpenSession(UniqueFd &session) = 0;
};
} // namespace OHOS::Ohmcp

#endif // IOHMCP_SERVICE_H
