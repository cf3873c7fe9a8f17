#include "os/machine.h"

#include "os/windows/win32.h"

#include <psapi.h>

// A mask tells of one group of up to 64 cores. A process that is not confined within it may use every group.
uint32_t os_core_count(void) {
    DWORD_PTR allowed, all;
    bool is_confined = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed && allowed != all;
    return is_confined ? (uint32_t)__builtin_popcountll(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t os_memory_limit(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    GlobalMemoryStatusEx(&memory);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    bool is_limited = QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL) &&
                      job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY;
    return is_limited && job.JobMemoryLimit < memory.ullTotalPhys ? job.JobMemoryLimit : memory.ullTotalPhys;
}

uint64_t os_peak_memory(void) {
    PROCESS_MEMORY_COUNTERS counters;
    return GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters) ? counters.PeakWorkingSetSize : 0;
}

uint32_t os_process_id(void) { return GetCurrentProcessId(); }
