#include "os/machine.h"

#include "os/posix/cgroup.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __APPLE__
#define RESIDENT_UNIT 1 // Of ru_maxrss, in bytes.

uint32_t os_core_count(void) { return (uint32_t)sysconf(_SC_NPROCESSORS_ONLN); }
#else
#define RESIDENT_UNIT 1024

uint32_t os_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}
#endif

uint64_t os_memory_limit(void) {
    uint64_t limit = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur < limit) limit = address_space.rlim_cur;
    uint64_t container = cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return container < limit ? container : limit;
}

uint64_t os_peak_memory(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * RESIDENT_UNIT : 0;
}

uint32_t os_process_id(void) { return (uint32_t)getpid(); }
