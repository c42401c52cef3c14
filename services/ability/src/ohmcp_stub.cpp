#include "ohmcp_stub.h"

#include "ohmcp_log.h"

namespace OHOS::Ohmcp {
int OhmcpStub::OnRemoteRequest(uint32_t code, MessageParcel &data, MessageParcel &reply, MessageOption &option)
{
    if (code != OPEN_SESSION) {
        return IPCObjectStub::OnRemoteRequest(code, data, reply, option);
    }
    if (data.ReadInterfaceToken() != GetDescriptor()) {
        HILOG_WARN(LOG_CORE, "Refused a request with another interface's token");
        return IPC_STUB_INVALID_DATA_ERR;
    }
    // The parcel takes a duplicate. This copy closes on return, so the ability holds no end of any session.
    UniqueFd session;
    Status status = OpenSession(session);
    bool written =
        reply.WriteInt32(static_cast<int32_t>(status)) && (status != Status::OK || reply.WriteFileDescriptor(session));
    return written ? static_cast<int>(ERR_NONE) : static_cast<int>(IPC_STUB_WRITE_PARCEL_ERR);
}
} // namespace OHOS::Ohmcp
