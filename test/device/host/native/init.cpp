// Starts a service as init does: with a socket that is bound and not yet listening, named in a variable.
//   init VARIABLE SOCKET_PATH PROGRAM ARGUMENTS...
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int, char **argv)
{
    sockaddr_un address = {AF_UNIX, ""};
    std::string(argv[2]).copy(address.sun_path, sizeof address.sun_path - 1);
    unlink(address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(fd, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0) {
        setenv(argv[1], std::to_string(fd).c_str(), 1);
        execv(argv[3], argv + 3);
    }
    perror("init");
    return 1;
}
