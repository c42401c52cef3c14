// The SystemAbility. It vouches for a caller to the daemon, hands the caller the connection, and keeps nothing.
#include <atomic>
#include <cinttypes>
#include <cstdio>

#include "broker_socket.h"
#include "caller.h"
#include "ipc_skeleton.h"
#include "ohmcp_stub.h"
#include "system_ability.h"

#include "ohmcp_log.h"

namespace OHOS::Ohmcp {
class OhmcpService final : public SystemAbility, public OhmcpStub {
    DECLARE_SYSTEM_ABILITY(OhmcpService);

public:
    OhmcpService(int32_t id, bool runOnCreate) : SystemAbility(id, runOnCreate) {}

    Status OpenSession(UniqueFd &session) override
    {
        std::optional<Caller> caller = AdmitCaller();
        if (!caller) {
            HILOG_WARN(LOG_CORE, "Refused process %{public}d", IPCSkeleton::GetCallingPid());
            ++refused_;
            return Status::PERMISSION_DENIED;
        }
        session = ConnectAs(*caller);
        if (session.Get() < 0) {
            ++failed_;
            return Status::UNAVAILABLE;
        }
        HILOG_INFO(LOG_CORE, "Opened a session for %{public}s, user %{public}d, instance %{public}d",
            caller->bundle.c_str(), caller->userId, caller->appIndex);
        ++opened_;
        return Status::OK;
    }

    // Answers `hidumper -s 70000`.
    int Dump(int fd, const std::vector<std::u16string> &) override
    {
        dprintf(fd, "daemon: %s\n", IsDaemonAccepting() ? "accepting" : "not accepting");
        dprintf(fd, "sessions opened: %" PRIu64 "\n", opened_.load());
        dprintf(fd, "callers refused: %" PRIu64 "\n", refused_.load());
        dprintf(fd, "daemon unreachable: %" PRIu64 "\n", failed_.load());
        return ERR_NONE;
    }

protected:
    void OnStart() override
    {
        if (!Publish(this)) {
            HILOG_ERROR(LOG_CORE, "samgr refused ability %{public}d: check service_contexts", OHMCP_SERVICE_ID);
        }
    }

private:
    std::atomic<uint64_t> opened_ = 0;
    std::atomic<uint64_t> refused_ = 0;
    std::atomic<uint64_t> failed_ = 0;
};

REGISTER_SYSTEM_ABILITY_BY_ID(OhmcpService, OHMCP_SERVICE_ID, true);
} // namespace OHOS::Ohmcp
