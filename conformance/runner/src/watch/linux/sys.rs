//! ptrace, behind safe functions. This is all the `unsafe` code of the crate.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use libc::{c_int, c_void, user_regs_struct};
use seccompiler::BpfProgram;

/// Has the child ask to be traced by the thread that starts it, and put itself under `filter`.
pub fn trace_on_start(command: &mut Command, filter: BpfProgram) {
    let prepare = move || {
        plain(libc::PTRACE_TRACEME as _, 0, 0)?;
        seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())
    };
    // SAFETY: between fork and exec this makes three system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(prepare) };
}

/// A request that takes a number and no address.
fn plain(request: c_int, thread: i32, data: c_int) -> io::Result<()> {
    let none = std::ptr::null_mut::<c_void>();
    // SAFETY: the callers in this file pass only requests that touch none of our memory.
    check(unsafe { libc::ptrace(request as _, thread, none, data as usize) })
}

fn check(result: libc::c_long) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Follows every thread and child of a stopped process, and has them die with the tracer.
pub fn follow_all(thread: i32) -> io::Result<()> {
    let options = libc::PTRACE_O_TRACESECCOMP
        | libc::PTRACE_O_TRACESYSGOOD
        | libc::PTRACE_O_TRACECLONE
        | libc::PTRACE_O_TRACEFORK
        | libc::PTRACE_O_TRACEVFORK
        | libc::PTRACE_O_TRACEEXEC
        | libc::PTRACE_O_EXITKILL;
    plain(libc::PTRACE_SETOPTIONS as _, thread, options)
}

/// Lets a thread run on, with a signal unless that is 0.
pub fn resume(thread: i32, signal: c_int) -> io::Result<()> {
    plain(libc::PTRACE_CONT as _, thread, signal)
}

/// Lets a thread make the call that it stands before, and stops it again afterwards.
pub fn step_over_call(thread: i32) -> io::Result<()> {
    plain(libc::PTRACE_SYSCALL as _, thread, 0)
}

/// The registers of a thread that stands at a system call.
#[derive(Clone, Copy)]
pub struct Registers(user_regs_struct);

impl Registers {
    pub fn of(thread: i32) -> io::Result<Self> {
        // SAFETY: the structure holds only integers.
        let mut registers = Self(unsafe { std::mem::zeroed() });
        registers.transfer(libc::PTRACE_GETREGSET as _, thread)?;
        Ok(registers)
    }

    pub fn store(mut self, thread: i32) -> io::Result<()> {
        self.transfer(libc::PTRACE_SETREGSET as _, thread)
    }

    fn transfer(&mut self, request: c_int, thread: i32) -> io::Result<()> {
        let mut place = libc::iovec {
            iov_base: (&raw mut self.0).cast(),
            iov_len: size_of::<user_regs_struct>(),
        };
        // SAFETY: the kernel reads or writes at most `iov_len` bytes, which are those of `self`.
        check(unsafe {
            libc::ptrace(
                request as _,
                thread,
                libc::NT_PRSTATUS as usize,
                &raw mut place,
            )
        })
    }
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    pub fn number(&self) -> i64 {
        self.0.orig_rax as i64
    }

    pub fn arguments(&mut self) -> [&mut u64; 6] {
        let all = &mut self.0;
        [
            &mut all.rdi,
            &mut all.rsi,
            &mut all.rdx,
            &mut all.r10,
            &mut all.r8,
            &mut all.r9,
        ]
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.0.rax
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    pub fn number(&self) -> i64 {
        self.0.regs[8] as i64
    }

    pub fn arguments(&mut self) -> [&mut u64; 6] {
        let [a, b, c, d, e, f, ..] = &mut self.0.regs;
        [a, b, c, d, e, f]
    }

    pub fn result(&mut self) -> &mut u64 {
        &mut self.0.regs[0]
    }
}
