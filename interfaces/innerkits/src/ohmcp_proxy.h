// The caller's side of the binder interface.
#ifndef OHMCP_PROXY_H
#define OHMCP_PROXY_H

#include "iohmcp_service.h"
#include "iremote_proxy.h"

namespace OHOS::Ohmcp {
class OhmcpProxy : public IRemoteProxy<IOhmcpService> {
public:
    explicit OhmcpProxy(const sptr<IRemoteObject> &remote) : IRemoteProxy<IOhmcpService>(remote) {}

    Status OpenSession(UniqueFd &session) override;

private:
    // Tells iface_cast which class stands for the interface.
    static inline BrokerDelegator<OhmcpProxy> delegator_;
};
} // namespace OHOS::Ohmcp

#endif // OHMCP_PROXY_H
