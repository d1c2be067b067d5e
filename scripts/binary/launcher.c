/* The head of dist/recall. It unpacks the program that is appended to it, once, and then becomes that program. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

struct trailer { uint64_t start, size; char build[24]; };
struct entry { char kind[4]; uint32_t name_size, packed_size, size; };

static _Noreturn void fail(const char *action, const char *path) {
    fprintf(stderr, "recall: cannot %s %s (%s). Check the free space, or set XDG_CACHE_HOME to a folder "
                    "that programs may run from.\n", action, path, strerror(errno));
    exit(1);
}

static char *joined(const char *first, const char *second) {
    char *path;
    if (asprintf(&path, "%s%s", first, second) < 0) fail("allocate", first);
    return path;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Code is run from the folder, so nobody else may be able to write there. */
static int is_own(char *folder) {
    struct stat status;
    if (lstat(folder, &status)) make_parents(joined(folder, "/"));
    return !lstat(folder, &status) && S_ISDIR(status.st_mode) && status.st_uid == getuid() && !(status.st_mode & 022);
}

static char *unpacked_folder(const char *build) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!home || *home != '/') {
        struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : "/nonexistent";
    }
    char *preferred = cache && *cache == '/' ? joined(cache, "/recall/bin") : joined(home, "/.cache/recall/bin");
    char *folder = joined(joined(preferred, "/"), build), spare[64];
    if (is_own(preferred) && (!access(folder, X_OK) || !access(preferred, W_OK))) return folder;
    snprintf(spare, sizeof spare, "/tmp/recall-bin-%u", (unsigned)getuid());
    if (!is_own(spare)) fail("write", preferred);
    return joined(joined(spare, "/"), build);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

static void remove_tree(const char *path) { nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS); }

static void extract(FILE *self, const char *draft) {
    struct entry entry;
    errno = EILSEQ;
    if (fread(&entry, sizeof entry, 1, self) != 1) fail("read", "its own file");
    char *name = calloc(entry.name_size + 1, 1);
    unsigned char *packed = malloc(entry.packed_size), *content = calloc((size_t)entry.size + 1, 1);
    uLongf size = entry.size;
    if (!name || !packed || !content || fread(name, entry.name_size, 1, self) != 1 ||
        fread(packed, entry.packed_size, 1, self) != 1 || uncompress(content, &size, packed, entry.packed_size) != Z_OK)
        fail("read", "its own file");
    char *path = joined(draft, name);
    make_parents(path);
    if (entry.kind[0] == 'l') {
        if (symlink((char *)content, path)) fail("write", path);
    } else {
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(content, 1, size, file) != size || fclose(file) || chmod(path, 0700)) fail("write", path);
    }
    free(name), free(packed), free(content), free(path);
}

/* The folder appears whole or not at all, and a second start waits for the first. */
static void unpack(FILE *self, const struct trailer *trailer, const char *folder, const char *program) {
    int lock = open(joined(folder, ".lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || flock(lock, LOCK_EX)) fail("lock", folder);
    if (access(program, X_OK)) {
        char *draft = joined(folder, ".part");
        remove_tree(draft);
        fseeko(self, trailer->start, SEEK_SET);
        while ((uint64_t)ftello(self) < trailer->start + trailer->size) extract(self, joined(draft, "/"));
        remove_tree(folder);
        if (rename(draft, folder)) fail("write", folder);
    }
    close(lock);
}

int main(int count, char **arguments) {
    char own_path[PATH_MAX];
    struct trailer trailer;
    FILE *self = fopen("/proc/self/exe", "rbe");
    if (!self || fseeko(self, -(off_t)sizeof trailer, SEEK_END) || fread(&trailer, sizeof trailer, 1, self) != 1 ||
        trailer.start + trailer.size + sizeof trailer != (uint64_t)ftello(self)) {
        fputs("recall: this file is cut short, or /proc is not mounted. Copy the binary again.\n", stderr);
        return 1;
    }
    char *folder = unpacked_folder(trailer.build), *program = joined(folder, "/recall");
    if (access(program, X_OK)) unpack(self, &trailer, folder, program);
    if (realpath("/proc/self/exe", own_path)) setenv("RECALL_BINARY", own_path, 1); /* for the line that init prints */
    execv(program, arguments);
    fail("run", program);
}
