#include "ohmcp_client.h"

#include "if_system_ability_manager.h"
#include "iohmcp_service.h"
#include "iservice_registry.h"

namespace OHOS::Ohmcp {
// The proxy is looked up for each session and never kept, so a restart of the ability needs no death recipient.
Status OpenSession(UniqueFd &session)
{
    sptr<ISystemAbilityManager> manager = SystemAbilityManagerClient::GetInstance().GetSystemAbilityManager();
    if (manager == nullptr) {
        return Status::UNAVAILABLE;
    }
    sptr<IRemoteObject> remote = manager->CheckSystemAbility(OHMCP_SERVICE_ID);
    if (remote == nullptr) {
        return Status::UNAVAILABLE;
    }
    sptr<IOhmcpService> service = iface_cast<IOhmcpService>(remote);
    return service == nullptr ? Status::UNAVAILABLE : service->OpenSession(session);
}
} // namespace OHOS::Ohmcp
