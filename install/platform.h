/* This machine, as Go names it, and so providers' packages too. */
#ifndef HCLRUN_INSTALL_PLATFORM_H
#define HCLRUN_INSTALL_PLATFORM_H

#if defined(__APPLE__)
#define PROVIDER_SYSTEM "darwin"
#elif defined(__FreeBSD__)
#define PROVIDER_SYSTEM "freebsd"
#elif defined(__OpenBSD__)
#define PROVIDER_SYSTEM "openbsd"
#elif defined(__sun)
#define PROVIDER_SYSTEM "solaris"
#else
#define PROVIDER_SYSTEM "linux"
#endif

#if defined(__x86_64__)
#define PROVIDER_PROCESSOR "amd64"
#elif defined(__aarch64__)
#define PROVIDER_PROCESSOR "arm64"
#elif defined(__i386__)
#define PROVIDER_PROCESSOR "386"
#elif defined(__arm__)
#define PROVIDER_PROCESSOR "arm"
#elif defined(__s390x__)
#define PROVIDER_PROCESSOR "s390x"
#elif defined(__powerpc64__)
#define PROVIDER_PROCESSOR "ppc64le"
#elif defined(__riscv)
#define PROVIDER_PROCESSOR "riscv64"
#else
#define PROVIDER_PROCESSOR "unknown"
#endif

#define PROVIDER_PLATFORM PROVIDER_SYSTEM "_" PROVIDER_PROCESSOR

#endif
