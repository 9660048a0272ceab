// Hides AVX-512 and VNNI from a process, so that its libraries choose their AVX2 code. For Linux on a processor whose
// flags include cpuid_fault:
//   cc -O2 -shared -fPIC -o /tmp/without_vnni.so tests/benchmarks/without_vnni.c
//   LD_PRELOAD=/tmp/without_vnni.so python tests/benchmarks door
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define CPUID_OPCODE 0xa20f
// The bits of leaf 7 that announce AVX-512, AMX and the VNNI instructions, by register.
#define IN_EBX (1u << 16 | 1u << 17 | 1u << 21 | 1u << 26 | 1u << 27 | 1u << 28 | 1u << 30 | 1u << 31)
#define IN_ECX (1u << 1 | 1u << 6 | 1u << 8 | 1u << 11 | 1u << 12 | 1u << 14)
#define IN_EDX (1u << 2 | 1u << 3 | 1u << 8 | 1u << 22 | 1u << 23 | 1u << 24 | 1u << 25)
#define IN_SUBLEAF_EAX (1u << 4 | 1u << 5)

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

// Each CPUID instruction faults, and is answered here.
static void answer(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (*(unsigned short *)registers[REG_RIP] != CPUID_OPCODE) {  // a real crash
        signal(SIGSEGV, SIG_DFL);
        return;
    }
    unsigned eax, ebx, ecx, edx, leaf = registers[REG_RAX], subleaf = registers[REG_RCX];
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, eax, ebx, ecx, edx);
    allow_cpuid(0);
    if (leaf == 7 && subleaf == 0) ebx &= ~IN_EBX, ecx &= ~IN_ECX, edx &= ~IN_EDX;
    if (leaf == 7 && subleaf == 1) eax &= ~IN_SUBLEAF_EAX, edx = 0;
    registers[REG_RAX] = eax, registers[REG_RBX] = ebx, registers[REG_RCX] = ecx, registers[REG_RDX] = edx;
    registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = answer, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    if (allow_cpuid(0)) abort();
}
