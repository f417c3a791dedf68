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
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

/* The deadline leaves guard-hook-python the time to say what went wrong. */
enum { DEADLINE_MS = 9500, SILENCE_MS = 2000, LINGER_MS = 150 };
enum { REPLY_CHUNK = 1 << 15, CHUNK = 1 << 18, HUGE_PAGE = 1 << 21, MUCH = 1 << 24 };

struct buffer {
    char *data;
    size_t size, capacity;
};

static struct buffer request; /* the header, then all of stdin that has been read */
static struct buffer reply;
static size_t header_size;
static int reading = 1;
static char cwd[PATH_MAX];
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

/* Makes room for `count` more bytes, and returns where they go. */
static char *reserve(struct buffer *buffer, size_t count) {
    if (buffer->size + count > buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + count);
        buffer->data = realloc(buffer->data, buffer->capacity);
        if (!buffer->data) DENY("guard: the hook ran out of memory; free some and try again");
    }
    return buffer->data + buffer->size;
}

static void add_text(const char *text, char end) {
    size_t count = strlen(text);
    memcpy(reserve(&request, count + 1), text, count);
    request.size += count;
    request.data[request.size++] = end;
}

static void add_field(const char *text) { add_text(text ? text : "", '\0'); }

static void add_header(void) {
    static const char *const names[] = {VARIABLES};
    reserve(&request, CHUNK);
    add_field("guard-hook/2");
    add_field(BUILD);
    add_field(cwd);
    add_field(getenv("CLAUDE_PROJECT_DIR"));
    add_field(getenv("CURSOR_PROJECT_DIR"));
    for (size_t at = 0; at < sizeof names / sizeof *names; at++) {
        const char *value = getenv(names[at]);
        if (value && *value) add_text(names[at], '='), add_field(value);
    }
    add_field("");
    header_size = request.size;
}

/* A large payload moves in larger pieces and into huge pages, where the system has them. */
static void expect_much(void) {
#if defined(F_SETPIPE_SZ) && defined(MADV_HUGEPAGE)
    void *room;
    fcntl(0, F_SETPIPE_SZ, 1 << 20);
    if (posix_memalign(&room, HUGE_PAGE, MUCH)) return;
    madvise(room, MUCH, MADV_HUGEPAGE);
    memcpy(room, request.data, request.size);
    free(request.data);
    request.data = room, request.capacity = MUCH;
#endif
}

static void read_input(void) {
    if (request.size >= CHUNK && request.capacity < MUCH) expect_much();
    ssize_t count = read(0, reserve(&request, CHUNK), CHUNK);
    if (count > 0) request.size += (size_t)count;
    else if (count == 0 || (errno != EAGAIN && errno != EINTR)) reading = 0;
}

/* Put back what was read of stdin: a child feeds it, and then the rest, into a pipe that becomes stdin. */
static int restore_input(void) {
    int ends[2];
    pid_t child = pipe(ends) ? -1 : fork();
    if (child != 0) return child > 0 && dup2(ends[0], 0) == 0 && !close(ends[0]) && !close(ends[1]);
    close(ends[0]), close(1), close(2);
    for (size_t from = header_size; write_all(ends[1], request.data + from, request.size - from) && reading;) {
        struct pollfd waits[] = {{0, POLLIN, 0}, {ends[1], 0, 0}};
        if (poll(waits, 2, DEADLINE_MS) <= 0 || waits[1].revents) break;
        from = request.size = 0;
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
    if ((!*cwd || chdir(cwd) == 0 || chdir("/") == 0) && (request.size == header_size || restore_input())) {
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
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "daemon-" BUILD ".sock"};
    struct stat folder;
    const char *home = getenv("HOME");
    return home && *home == '/' && chdir(home) == 0 && chdir(".local/state/guard") == 0 && stat(".", &folder) == 0 &&
           folder.st_uid == geteuid() && fcntl(link, F_SETFL, O_NONBLOCK) == 0 &&
           connect(link, (struct sockaddr *)&address, sizeof address) == 0 && is_own_daemon(link);
}

/* The start of the reply's two lines, once both are whole. */
static char *whole_reply(void) {
    if (reply.data[reply.size - 1] != '\n') return NULL;
    char *start = reply.data + strspn(reply.data, "."), *end = strchr(start, '\n');
    return end && strchr(end + 1, '\n') ? start : NULL;
}

static char *exchange(int link) {
    size_t sent = 0;
    int sending = 1;
    for (long long heard = started; now_ms() - heard < SILENCE_MS && now_ms() - started < DEADLINE_MS;) {
        /* A small payload is read to its end before any is sent, so that the daemon wakes only once. */
        int behind = sending && sent < request.size, wants_input = sending && reading && request.size - sent < CHUNK;
        struct pollfd waits[] = {{link, behind ? POLLIN | POLLOUT : POLLIN, 0}, {wants_input ? 0 : -1, POLLIN, 0}};
        if (poll(waits, 2, 100) < 0) continue;
        if (waits[1].revents) {
            read_input();
        } else if (waits[0].revents & POLLOUT) {
            ssize_t count = write(link, request.data + sent, request.size - sent);
            if (count >= 0) sent += (size_t)count;
            else sending = errno == EAGAIN || errno == EINTR; /* a daemon that hangs up early may have replied */
        }
        if (sending && !reading && sent == request.size) {
            sending = 0;
            shutdown(link, SHUT_WR);
        }
        if (waits[0].revents & ~POLLOUT) {
            ssize_t count = read(link, reserve(&reply, REPLY_CHUNK + 1), REPLY_CHUNK);
            if (count <= 0) return NULL;
            reply.size += (size_t)count;
            reply.data[reply.size] = '\0';
            heard = now_ms();
            if (whole_reply()) return whole_reply();
        }
    }
    return NULL;
}

/* Whether stdout is a pipe or a socket in which bytes still wait for their reader. */
static int is_unread(void) {
    struct stat out;
    int count;
    if (fstat(1, &out) || !(S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode))) return 0;
#ifdef __APPLE__
    /* A socket's buffer shrinks by what its peer has not read, and its block size does not. */
    socklen_t room = sizeof count;
    if (S_ISFIFO(out.st_mode)) return out.st_size > 0;
    return getsockopt(1, SOL_SOCKET, SO_SNDBUF, &count, &room) == 0 && count < out.st_blksize;
#else
    return ioctl(1, S_ISFIFO(out.st_mode) ? FIONREAD : TIOCOUTQ, &count) == 0 && count > 0;
#endif
}

/* Wait until stdout has been read: Cursor is reported to lose the output of a hook that exits at once. */
static void linger(void) {
    long long until = now_ms() + LINGER_MS - 5;
    for (int turn = 0; is_unread(); turn++) {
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
    add_header();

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
