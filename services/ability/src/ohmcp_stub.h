// The ability's side of the binder interface: parcels in, parcels out.
#ifndef OHMCP_STUB_H
#define OHMCP_STUB_H

#include "iohmcp_service.h"
#include "iremote_stub.h"

namespace OHOS::Ohmcp {
class OhmcpStub : public IRemoteStub<IOhmcpService> {
public:
    int OnRemoteRequest(uint32_t code, MessageParcel &data, MessageParcel &reply, MessageOption &option) override;
};
} // namespace OHOS::Ohmcp

#endif // OHMCP_STUB_H
