//! Which calls are failed, cut short or held.

use std::collections::BTreeMap;
use std::fmt;

use rustix::io::Errno;

use super::{Group, Kind, Nth};

/// What is done to the calls of a run. The default leaves them alone.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// A call that goes wrong.
    pub fault: Option<(Nth, Fault)>,
    /// A call before which its thread stands until it is released.
    pub hold: Option<Nth>,
    /// Whether each sync takes a while, so that a thread that does not wait for it gets ahead.
    pub slow_syncs: bool,
    /// The users that programs started from now on are told of.
    pub disguise: Option<Disguise>,
}

/// User IDs that stand in the answers of the system, in place of the real one. No right changes.
#[derive(Clone, Debug)]
pub struct Disguise {
    /// The program's own, and that of each of our files that is not listed.
    pub user: u32,
    /// The owners of files, by device and inode.
    pub owners: BTreeMap<(u64, u64), u32>,
    /// The user at the other end of a socket.
    pub peer: u32,
}

/// How a call goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Whether it is a write that takes only half. Any trouble then begins with the next.
    pub is_short: bool,
    /// The error.
    pub trouble: Option<Trouble>,
    /// Whether the later calls of its group get the error too.
    pub lasts: bool,
}

/// An error that a sound program may meet at any time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// `ENOSPC`
    NoSpace,
    /// `EIO`
    Io,
    /// `EINTR`
    Interrupted,
}

impl Trouble {
    fn befalls(self, kind: Kind) -> bool {
        use Kind::{Create, Open, Output, Read, Reserve, Sync, Write};
        match self {
            Self::NoSpace => matches!(kind, Create | Write | Reserve | Sync | Output),
            Self::Io => kind.group().is_some(),
            Self::Interrupted => matches!(kind, Open | Read | Write | Sync | Output),
        }
    }

    fn number(self) -> i32 {
        let errno = match self {
            Self::NoSpace => Errno::NOSPC,
            Self::Io => Errno::IO,
            Self::Interrupted => Errno::INTR,
        };
        errno.raw_os_error()
    }
}

impl Fault {
    /// A write that takes half, and nothing worse.
    pub const SHORT: Self = Self {
        is_short: true,
        trouble: None,
        lasts: false,
    };

    /// Every way in which a call can go wrong, the most telling first. `count` is that of a write.
    pub fn all(kind: Kind, count: Option<u64>) -> Vec<Self> {
        let fault = |is_short, trouble, lasts| Self {
            is_short,
            trouble: Some(trouble),
            lasts,
        };
        let mut all = vec![
            fault(false, Trouble::Io, false),
            fault(false, Trouble::NoSpace, true),
            Self::SHORT,
            fault(true, Trouble::NoSpace, false),
            fault(false, Trouble::Interrupted, false),
            fault(false, Trouble::Io, true),
            fault(true, Trouble::NoSpace, true),
            fault(false, Trouble::NoSpace, false),
        ];
        all.retain(|fault| {
            fault.trouble.is_none_or(|trouble| trouble.befalls(kind))
                && (!fault.is_short || count.is_some_and(|count| count >= 2))
        });
        all
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let trouble = match self.trouble {
            None => return write!(f, "a short write"),
            Some(Trouble::NoSpace) => "no space",
            Some(Trouble::Io) => "an I/O error",
            Some(Trouble::Interrupted) => "an interruption",
        };
        let first = if self.is_short {
            "a short write, then "
        } else {
            ""
        };
        let span = if self.lasts { "for good" } else { "once" };
        write!(f, "{first}{trouble}, {span}")
    }
}

/// What becomes of one call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Course {
    Run,
    Halve,
    Fail(i32),
}

/// A steering, and how far the run has got with it.
#[derive(Default)]
pub(super) struct Helm {
    pub steering: Steering,
    pub is_holding: bool,
    counts: BTreeMap<Kind, usize>,
    has_struck: bool,
    /// The error that is due to the next call of a group.
    due: Option<(Option<Group>, Trouble)>,
}

impl From<Steering> for Helm {
    fn from(steering: Steering) -> Self {
        Self {
            steering,
            ..Self::default()
        }
    }
}

impl Helm {
    pub fn has_struck(&self) -> bool {
        self.has_struck
    }

    pub fn release(&mut self) {
        (self.steering.hold, self.is_holding) = (None, false);
    }

    /// Gives a call its place.
    pub fn count(&mut self, kind: Kind) -> Nth {
        let count = self.counts.entry(kind).or_default();
        let nth = Nth {
            kind,
            index: *count,
        };
        *count += 1;
        self.is_holding |= self.steering.hold == Some(nth);
        nth
    }

    pub fn course(&mut self, nth: Nth, count: Option<u64>) -> Course {
        let Some((chosen, fault)) = self.steering.fault else {
            return Course::Run;
        };
        if nth == chosen {
            // Another run may split its writes in another way.
            if fault.is_short && count.is_none_or(|count| count < 2) {
                return Course::Run;
            }
            self.has_struck = true;
            self.due = fault.trouble.map(|trouble| (nth.kind.group(), trouble));
            if fault.is_short {
                return Course::Halve;
            }
        }
        match self.due {
            Some((group, trouble)) if group == nth.kind.group() && trouble.befalls(nth.kind) => {
                self.due = self.due.filter(|_| fault.lasts);
                Course::Fail(trouble.number())
            }
            _ => Course::Run,
        }
    }
}
