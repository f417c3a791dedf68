/* The warm path of guard-hook: stdin to a running daemon, and its reply to stdout. It judges nothing.
 * Whatever else happens is handed to guard-hook-python, whose source (entry.py) describes the protocol. */
#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

/* The deadline leaves guard-hook-python the time to say what went wrong. */
enum { DEADLINE_MS = 9500, SILENCE_MS = 2000, LINGER_MS = 150, CHUNK = 1 << 18 };

static char *request; /* the header, then all of stdin that has been read */
static size_t header_size, size, capacity;
static int reading = 1;
static char reply[1 << 16], cwd[PATH_MAX];
static long long started;

static long long now_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static int write_all(int fd, const char *data, size_t count) {
    while (count) {
        ssize_t written = write(fd, data, count);
        struct pollfd room = {fd, POLLOUT, 0};
        if (written >= 0) {
            data += written;
            count -= (size_t)written;
        } else if (errno != EINTR && (errno != EAGAIN || poll(&room, 1, DEADLINE_MS) <= 0)) {
            return 0;
        }
    }
    return 1;
}

#define DENY(cause)                                                                                            \
    deny("{\"permission\":\"deny\",\"user_message\":\"" cause "\",\"agent_message\":\"" cause "\","            \
         "\"decision\":\"block\",\"reason\":\"" cause "\","                                                    \
         "\"hookSpecificOutput\":{\"hookEventName\":\"PreToolUse\",\"permissionDecision\":\"deny\","           \
         "\"permissionDecisionReason\":\"" cause "\"}}\n",                                                     \
         cause "\n")

static _Noreturn void deny(const char *verdict, const char *cause) {
    write_all(1, verdict, strlen(verdict));
    write_all(2, cause, strlen(cause));
    _exit(2);
}

static void reserve(size_t count) {
    if (size + count <= capacity) return;
    capacity = size + size / 4 + 2 * count;
    if (!(request = realloc(request, capacity))) DENY("guard: the hook ran out of memory; free some and try again");
}

static void add_field(const char *text) {
    size_t count = strlen(text ? text : "") + 1;
    reserve(count);
    memcpy(request + size, text ? text : "", count);
    size += count;
}

static void read_input(void) {
    reserve(CHUNK);
    ssize_t count = read(0, request + size, CHUNK);
    if (count > 0) size += (size_t)count;
    else if (count == 0 || (errno != EAGAIN && errno != EINTR)) reading = 0;
}

/* Put back what was read of stdin: a child feeds it, and then the rest, into a pipe that becomes stdin. */
static int restore_input(void) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (child != 0) return child > 0 && dup2(ends[0], 0) == 0 && !close(ends[0]) && !close(ends[1]);
    close(ends[0]), close(1), close(2);
    for (size_t from = header_size; write_all(ends[1], request + from, size - from) && reading; from = 0) {
        struct pollfd waits[] = {{0, POLLIN, 0}, {ends[1], 0, 0}};
        if (poll(waits, 2, DEADLINE_MS) <= 0 || waits[1].revents) break;
        size = 0;
        read_input();
    }
    _exit(0);
}

static int own_path(char path[PATH_MAX]) {
#ifdef __APPLE__
    char given[PATH_MAX];
    uint32_t room = sizeof given;
    return _NSGetExecutablePath(given, &room) == 0 && realpath(given, path);
#else
    return readlink("/proc/self/exe", path, PATH_MAX - 1) > 0;
#endif
}

static _Noreturn void hand_over(const char *name) {
    char self[PATH_MAX] = "", program[PATH_MAX + 32], used[24];
    if ((!*cwd || chdir(cwd) == 0 || chdir("/") == 0) && (size == header_size || restore_input())) {
        char *slash = own_path(self) || realpath(name, self) ? strrchr(self, '/') : NULL;
        snprintf(program, sizeof program, "%.*sguard-hook-python", slash ? (int)(slash + 1 - self) : 0, self);
        snprintf(used, sizeof used, "%lld", now_ms() - started);
        execlp(program, program, used, (char *)NULL);
    }
    DENY("guard: cannot run guard-hook-python, which starts the daemon; install hook-guard again");
}

static int is_own_daemon(int link) {
#ifdef __APPLE__
    uid_t user;
    gid_t group;
    return getpeereid(link, &user, &group) == 0 && user == geteuid();
#else
    struct ucred peer;
    socklen_t count = sizeof peer;
    return getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &count) == 0 && peer.uid == geteuid();
#endif
}

/* The socket is named from inside its folder, because its path may hold only about 100 bytes. */
static int connect_to(int link) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "daemon.sock"};
    struct stat folder;
    const char *home = getenv("HOME");
    return home && *home == '/' && chdir(home) == 0 && chdir(".local/state/guard") == 0 && stat(".", &folder) == 0 &&
           folder.st_uid == geteuid() && fcntl(link, F_SETFL, O_NONBLOCK) == 0 &&
           connect(link, (struct sockaddr *)&address, sizeof address) == 0 && is_own_daemon(link);
}

/* The start of the reply's two lines, once both are whole. */
static char *whole_reply(void) {
    char *start = reply + strspn(reply, "."), *end = strchr(start, '\n');
    return end && strchr(end + 1, '\n') ? start : NULL;
}

static char *exchange(int link) {
    size_t sent = 0, received = 0;
    int sending = 1;
    for (long long heard = started; now_ms() - heard < SILENCE_MS && now_ms() - started < DEADLINE_MS;) {
        /* A small payload is read to its end before any is sent, so that the daemon wakes only once. */
        int behind = sending && sent < size, wants_input = sending && reading && size - sent < CHUNK;
        struct pollfd waits[] = {{link, behind ? POLLIN | POLLOUT : POLLIN, 0}, {wants_input ? 0 : -1, POLLIN, 0}};
        if (poll(waits, 2, 100) < 0) continue;
        if (waits[1].revents) {
            read_input();
        } else if (waits[0].revents & POLLOUT) {
            ssize_t count = write(link, request + sent, size - sent);
            if (count >= 0) sent += (size_t)count;
            else sending = errno == EAGAIN || errno == EINTR; /* a daemon that hangs up early may have replied */
        }
        if (sending && !reading && sent == size) {
            sending = 0;
            shutdown(link, SHUT_WR);
        }
        if (waits[0].revents & ~POLLOUT) {
            ssize_t count = read(link, reply + received, sizeof reply - 1 - received);
            if (count <= 0) return NULL;
            received += (size_t)count;
            heard = now_ms();
            if (whole_reply()) return whole_reply();
        }
    }
    return NULL;
}

/* Wait until stdout has been read: Cursor is reported to lose the output of a hook that exits at once. */
static void linger(void) {
    struct stat out;
    if (fstat(1, &out) || !(S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode))) return;
    long long until = now_ms() + LINGER_MS - 5;
    int unread;
    for (int turn = 0; ioctl(1, S_ISFIFO(out.st_mode) ? FIONREAD : TIOCOUTQ, &unread) == 0 && unread > 0; turn++) {
        struct timespec pause = {0, turn < 40 ? 20000 : 2000000};
        if (now_ms() >= until) return;
        if (turn < 2) sched_yield();
        else nanosleep(&pause, NULL);
    }
}

int main(int count, char **arguments) {
    started = now_ms();
    signal(SIGPIPE, SIG_IGN);
    if (!getcwd(cwd, sizeof cwd)) *cwd = '\0';
    add_field("guard-hook/1");
    add_field(BUILD);
    add_field(cwd);
    add_field(getenv("CLAUDE_PROJECT_DIR"));
    add_field(getenv("CURSOR_PROJECT_DIR"));
    header_size = size;

    int link = socket(AF_UNIX, SOCK_STREAM, 0);
    char *verdict = link > 2 && connect_to(link) ? exchange(link) : NULL;
    close(link);
    if (!verdict) hand_over(count ? arguments[0] : "");

    char *complaint = strchr(verdict, '\n') + 1;
    int failed = *complaint != '\n';
    if (!write_all(1, verdict, (size_t)(complaint - verdict))) return 2;
    if (failed) write_all(2, complaint, strlen(complaint));
    linger();
    return failed ? 2 : 0;
}
