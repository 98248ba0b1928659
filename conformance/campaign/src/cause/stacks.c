// Loaded into each fuzzer, to give it the stacks that libFuzzer cannot take by itself.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 250, SAMPLES = 200, MICROSECONDS_APART = 5000 };

static pthread_t fuzzing_thread;
static _Atomic int samples_taken;

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *context, void *count) {
    int *number = count, is_exact = 0;
    char *address = (char *)_Unwind_GetIPInfo(context, &is_exact), line[4096];
    Dl_info module;
    // A return address may belong to the statement after the call.
    if (address && dladdr(address -= !is_exact, &module)) {
        int length = snprintf(line, sizeof line, "%s    #%d (%.4000s+0x%tx)\n", *number ? "" : "\n",
                              *number, module.dli_fname, address - (char *)module.dli_fbase);
        if (write(STDERR_FILENO, line, (size_t)length) < 0) return _URC_END_OF_STACK;
    }
    return ++*number < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void print_stack(void) {
    int count = 0;
    _Unwind_Backtrace(print_frame, &count);
}

// libFuzzer calls this on a failure. A sanitizer's own takes its place.
void __sanitizer_print_stack_trace(void) { print_stack(); }

static void take_sample(int signal) {
    (void)signal;
    print_stack();
    if (++samples_taken == SAMPLES) _exit(0);
}

static void *ask_for_samples(void *nothing) {
    for (;;) {
        int taken = samples_taken;
        usleep(MICROSECONDS_APART);
        pthread_kill(fuzzing_thread, SIGPROF);
        // The target has to move on between two samples, however busy the machine is.
        while (samples_taken == taken) usleep(MICROSECONDS_APART / 10);
    }
    return nothing;
}

__attribute__((constructor)) static void start(void) {
    // Programs that the target starts are not ours to watch.
    if (!getenv("WIREPROOF_STACKS")) return;
    int is_sampling = *getenv("WIREPROOF_STACKS") == 's';
    unsetenv("WIREPROOF_STACKS");

    // libFuzzer's handler keeps this flag, and so can save the input that overflows the stack.
    static char spare[1 << 18];
    struct sigaction action;
    if (sigaction(SIGSEGV, NULL, &action) == 0 && !(action.sa_flags & SA_ONSTACK)) {
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
        action.sa_flags |= SA_ONSTACK;
        sigaction(SIGSEGV, &action, NULL);
    }

    if (is_sampling) {
        pthread_t sampler;
        fuzzing_thread = pthread_self();
        sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART}, NULL);
        pthread_create(&sampler, NULL, ask_for_samples, NULL);
    }
}
