"""The system calls that a kernel may make. They close what each version of Landlock leaves open."""

import errno
import fcntl
import os
import socket
import stat
import termios

import pyseccomp as seccomp

_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile copy_file_range
    open openat creat close close_range dup dup2 dup3 pipe pipe2 fcntl flock fsync fdatasync ftruncate
    fadvise64 stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 link linkat symlink symlinkat ioctl brk mmap munmap mremap mprotect madvise msync
    mincore membarrier mbind get_mempolicy set_mempolicy fork vfork clone execve execveat exit exit_group
    wait4 waitid futex set_robust_list set_tid_address rseq arch_prctl prctl restart_syscall getrandom uname
    sysinfo times getrusage getrlimit setrlimit prlimit64 getpid getppid gettid getuid geteuid getgid
    getegid getresuid getresgid getgroups getpgrp getpgid getsid getpriority getcpu sched_yield
    sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max sched_get_priority_min kill
    tgkill rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    pause alarm getitimer setitimer timer_create timer_settime timer_gettime timer_delete time gettimeofday
    clock_gettime clock_getres nanosleep clock_nanosleep poll ppoll select pselect6 epoll_create
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd eventfd2 socketpair sendto recvfrom recvmsg
    shutdown getsockname getpeername getsockopt
"""
# Landlock governs neither sockets of every kind nor a file's mode, owner, times and attributes, and
# governs `truncate` only from version 3. A process that left its group could outlive the kernel.
_REFUSED = """
    socket connect bind sendmsg setsid setpgid truncate chmod fchmod fchmodat chown fchown lchown fchownat
    utime utimes utimensat futimesat setxattr lsetxattr fsetxattr
"""
_IOCTLS = (
    termios.TCGETS,
    termios.TIOCGWINSZ,
    termios.FIONREAD,
    termios.FIONBIO,
    termios.FIOCLEX,
    termios.FIONCLEX,
)
_F_SETOWN_EX = 15
_PR_SET_DUMPABLE = 4
_CLONE_NEWUSER, _CLONE_PARENT = 0x10000000, 0x8000
_FILE_KIND = 0o170000
_INT = 0xFFFFFFFF


def allowed_calls() -> seccomp.SyscallFilter:
    """Any other call seems not to exist, so that the C library falls back on an older one that is listed."""
    allowed = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    for name in _ALLOWED.split():
        if name == "ioctl":
            for request in _IOCTLS:
                allowed.add_rule(seccomp.ALLOW, name, _equals(1, request))
        else:
            allowed.add_rule(seccomp.ALLOW, name)
    # Named pipes, which Landlock keeps to the kernel's own folder. No device or socket.
    for name, mode in (("mknod", 1), ("mknodat", 2)):
        allowed.add_rule(seccomp.ALLOW, name, _equals(mode, stat.S_IFIFO, mask=_FILE_KIND))
    for name in _REFUSED.split():
        allowed.add_rule(seccomp.ERRNO(errno.EPERM), name)
    return allowed


def refused_arguments(*, signals_are_scoped: bool) -> seccomp.SyscallFilter:
    """The uses of allowed calls that reach outside the sandbox. Build it in the process that loads it."""
    refused = seccomp.SyscallFilter(seccomp.ALLOW)
    deny = seccomp.ERRNO(errno.EPERM)
    refused.add_rule(deny, "socketpair", seccomp.Arg(0, seccomp.NE, socket.AF_UNIX))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # These can send to any socket that has a name.
        refused.add_rule(deny, "socketpair", _equals(1, kind, mask=0xF))
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):  # Either would empty a file without opening it to write.
            refused.add_rule(deny, name, _equals(flags, mode | os.O_TRUNC, mask=os.O_ACCMODE | os.O_TRUNC))
    for command in (fcntl.F_SETOWN, _F_SETOWN_EX, fcntl.F_SETLEASE, fcntl.F_NOTIFY):
        refused.add_rule(deny, "fcntl", _equals(1, command))
    for flag in (_CLONE_NEWUSER, _CLONE_PARENT):
        refused.add_rule(deny, "clone", _equals(0, flag, mask=flag))
    refused.add_rule(deny, "prlimit64", seccomp.Arg(0, seccomp.NE, 0))
    refused.add_rule(deny, "prctl", _equals(0, _PR_SET_DUMPABLE))  # It would hide open files from the meter.
    if not signals_are_scoped:
        for name in ("kill", "tgkill"):
            # "No such process" is the one failure that `subprocess` and `multiprocessing` carry on from.
            refused.add_rule(seccomp.ERRNO(errno.ESRCH), name, seccomp.Arg(0, seccomp.NE, os.getpid()))
    return refused


def _equals(position: int, value: int, mask: int = _INT) -> seccomp.Arg:
    """Linux ignores the upper half of these arguments, so the comparison must too."""
    return seccomp.Arg(position, seccomp.MASKED_EQ, mask, value)
