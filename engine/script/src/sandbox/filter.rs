//! The two walls that the kernel keeps: Landlock and a seccomp allow-list.

use std::collections::BTreeMap;

use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetError, RulesetStatus, Scope};
use seccompiler::SeccompCmpOp::{Eq, Lt, MaskedEq};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::process::DESCRIPTORS;

/// Calls that reach nothing outside the process, whatever their arguments.
const HARMLESS: &[libc::c_long] = &[
    libc::SYS_brk,
    libc::SYS_clock_getres,
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_futex,
    libc::SYS_getpid,
    libc::SYS_getrandom,
    libc::SYS_gettid,
    libc::SYS_gettimeofday,
    libc::SYS_madvise,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_nanosleep,
    libc::SYS_restart_syscall,
    libc::SYS_rseq,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sched_getaffinity,
    libc::SYS_sched_yield,
    libc::SYS_set_robust_list,
    libc::SYS_sigaltstack,
];

const NAMESPACES: libc::c_int = libc::CLONE_NEWCGROUP
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWNS
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWUTS;

/// Denies every path, TCP port and signal to others. False if the kernel has no Landlock.
pub fn deny_files() -> bool {
    let restrict = || -> Result<RulesetStatus, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?;
        Ok(ruleset.create()?.restrict_self()?.ruleset)
    };
    restrict().is_ok_and(|status| status != RulesetStatus::NotEnforced)
}

/// Makes every call fail that is not on the list.
pub fn allow_only_computing() -> Result<(), seccompiler::Error> {
    // A filter cannot read the flags of `clone3`, and only this error makes the C library try `clone` instead.
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(rules()?, refusal, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

fn rules() -> Result<BTreeMap<i64, Vec<SeccompRule>>, BackendError> {
    let standard_descriptor = || argument(0, Lt, DESCRIPTORS as _);
    let not_executable = || argument(2, masked(libc::PROT_EXEC), 0);
    // The limit on memory does not count shared mappings or stacks that grow.
    let counted = argument(3, masked(libc::MAP_SHARED | libc::MAP_GROWSDOWN), 0)?;
    let conditional = [
        (libc::SYS_read, vec![standard_descriptor()?]),
        (libc::SYS_readv, vec![standard_descriptor()?]),
        (libc::SYS_write, vec![standard_descriptor()?]),
        (libc::SYS_writev, vec![standard_descriptor()?]),
        (libc::SYS_mmap, vec![not_executable()?, counted, argument(4, Eq, -1)?]),
        (libc::SYS_mprotect, vec![not_executable()?]),
        (libc::SYS_clone, vec![argument(0, masked(libc::CLONE_THREAD | NAMESPACES), libc::CLONE_THREAD)?]),
        (libc::SYS_prctl, vec![argument(0, Eq, libc::PR_SET_NAME)?]),
        (libc::SYS_prlimit64, vec![argument(0, Eq, 0)?, argument(1, Eq, libc::RLIMIT_DATA as _)?]),
        // This is how `abort` ends the process.
        (libc::SYS_tgkill, vec![argument(0, Eq, std::process::id() as _)?]),
    ];
    let mut rules: BTreeMap<_, _> = HARMLESS.iter().map(|&call| (call as _, Vec::new())).collect();
    for (call, conditions) in conditional {
        rules.insert(call as _, vec![SeccompRule::new(conditions)?]);
    }
    Ok(rules)
}

fn argument(index: u8, comparison: SeccompCmpOp, value: libc::c_int) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, (value as u32).into())
}

fn masked(bits: libc::c_int) -> SeccompCmpOp {
    MaskedEq((bits as u32).into())
}
