// A native service that uses the InnerKit, and a client that talks to the stub without the proxy.
//   native_service sessions COUNT FRAME   opens COUNT sessions, sends FRAME on each, and prints the last reply
//   native_service raw CODE TOKEN         prints what the stub returns for this code and interface token
//   native_service dump                   opens one session, then does what hidumper does
#include <cstdio>
#include <fcntl.h>
#include <filesystem>

#include "iohmcp_service.h"

using namespace OHOS;

namespace {
long OpenDescriptors()
{
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::string Exchange(int session, const std::string &frame)
{
    dprintf(session, "%s\n", frame.c_str());
    std::string reply;
    for (char byte; read(session, &byte, 1) == 1 && byte != '\n';) {
        reply += byte;
    }
    return reply;
}

void OpenSessions(int count, const std::string &frame)
{
    long before = OpenDescriptors();
    Ohmcp::Status status = Ohmcp::Status::OK;
    std::string reply = "null";
    int inheritable = 0;
    for (int opened = 0; opened < count; ++opened) {
        UniqueFd session;
        if (status = Ohmcp::OpenSession(session); status == Ohmcp::Status::OK) {
            inheritable += fcntl(session, F_GETFD) != FD_CLOEXEC;
            reply = Exchange(session, frame);
        }
    }
    printf(R"({"status":%d,"leaked":%ld,"inheritable":%d,"reply":%s})"
           "\n",
        static_cast<int>(status), OpenDescriptors() - before, inheritable, reply.c_str());
    fflush(stdout);
}
} // namespace

int main(int argc, char **argv)
{
    sptr<IRemoteObject> stub = ISystemAbilityManager().CheckSystemAbility(Ohmcp::OHMCP_SERVICE_ID);
    std::vector<std::string> words(argv + 1, argv + argc);
    if (words[0] == "sessions") {
        OpenSessions(std::stoi(words[1]), words[2]);
    } else if (words[0] == "raw") {
        MessageParcel data;
        MessageParcel reply;
        MessageOption option;
        data.WriteInterfaceToken({words[2].begin(), words[2].end()});
        printf("%d\n", stub->SendRequest(std::stoi(words[1]), data, reply, option));
    } else {
        UniqueFd session;
        Ohmcp::OpenSession(session);
        stub->Dump(STDOUT_FILENO, {});
    }
}
