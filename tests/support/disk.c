#include "tests/support/disk.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/support/suite.h"

bool disk_prepare(void) {
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        puts("skipped: this user may not mount a file system");
        return false;
    }
    MUST(mkdir("disk", 0700));
    return true;
}

static void mount_with(int kilobytes, unsigned long flags) {
    char size[32];
    snprintf(size, sizeof size, "size=%dk", kilobytes);
    MUST(mount("none", "disk", "tmpfs", flags, size));
}

void disk_mount(int kilobytes) {
    mount_with(kilobytes, 0);
}

void disk_resize(int kilobytes) {
    mount_with(kilobytes, MS_REMOUNT);
}

void disk_unmount(void) {
    MUST(umount2("disk", MNT_DETACH)); /* an aborted rank may still be on its way out */
}

#define FAIL_CALL(number, cause)                                                                   \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),                                             \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (cause))

bool disk_act_as_networked(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        FAIL_CALL(SYS_flock, ENOLCK), FAIL_CALL(SYS_fallocate, EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const struct sock_fprog filter = {COUNT_OF(rules), rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        return true;
    puts("skipped: this kernel cannot make system calls fail");
    return false;
}
