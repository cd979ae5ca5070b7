"""The Linux sandbox: kernels forked from a warm parent, then confined by Landlock, seccomp and rlimits."""
